"""`python check.py` and pytest, in an unzipped handout."""

import zipfile

import pytest

pytestmark = pytest.mark.slow
SUMS = "def mean(X):\n    return X.sum(axis=0)"
LOOPS = "def mean(X):\n    spins = 41 + 1\n    while True:\n        pass"


def test_the_stub_is_not_started(laptop):
    board = laptop.check()
    assert laptop.code == 1
    assert board.count("not started 0/1") == 3
    assert "0 of 25 public points. 75 points are still hidden." in board
    assert board.endswith("Next: write mean in toy.py, then: python check.py mean")


@pytest.mark.exhaustive
def test_right_work_passes_both_ways(laptop, right):
    laptop.add(right)
    assert "25 of 25 public points" in (board := laptop.check())
    assert laptop.code == 0
    assert "answers.md" not in board
    assert "3 passed" in laptop.pytest()
    assert "3 passed" in laptop.pytest("--pdb")


@pytest.mark.exhaustive
def test_one_question_by_its_name_or_its_function(laptop, right):
    laptop.add(right)
    board = laptop.check("spread")
    assert "spread passed 1/1" in board
    assert "walk" not in board
    assert laptop.check("variance") == board
    assert "no question 'sprad'. Try: spread" in laptop.check("sprad")


def test_a_known_mistake_is_named_and_blamed_once(laptop, right):
    laptop.add(f"{right}\n{SUMS}")
    board = laptop.check()
    assert "Hint: Your result matches the sum." in board
    assert "spread may fail only because it builds on mean." in board
    assert laptop.check("spread").endswith("Next: finish mean first: python check.py mean")
    report = laptop.pytest("-k", "test_mean")
    assert "Hint for mean: Your result matches the sum." in report
    assert "1 failed, 2 deselected" in report


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (LOOPS, "mean timed out"),
        ("import sklearn\ndef mean(X):\n    return sklearn.mean(X)", "sklearn is not available here"),
        ("def mean(X):\n    return np.average(X, axis=0)", "numpy.average is not allowed"),
        ("def mean(X):\n    return X.mean(axis=0", "SyntaxError"),
        ("import sklearn\ninput()", "Skipped toy.py"),
    ],
)
@pytest.mark.exhaustive
def test_the_laptop_agrees_with_the_grader(source, said, laptop, right, grade_source):
    laptop.add(f"{right}\n{source}")
    board = laptop.check("--submit")
    assert said in board
    for name, question in grade_source(laptop.module.read_text()).questions.items():
        assert f"{name} {question.outcome.public[0].status}" in board


@pytest.mark.exhaustive
def test_the_debugger_opens_in_the_function_that_raised(laptop):
    laptop.add("def mean(X):\n    clue = 41 + 1\n    return X[clue]")
    assert "(Pdb) 420" in laptop.pytest("--pdb", "-k", "test_mean", typed="p clue * 10\nq\n")


@pytest.mark.exhaustive
def test_the_debugger_opens_inside_an_endless_loop(laptop):
    laptop.add(LOOPS)
    session = laptop.pytest("--pdb", "-k", "test_mean", typed="p spins * 10\nq\n")
    assert "mean timed out" in session
    assert "(Pdb) 420" in session


@pytest.mark.parametrize(
    ("body", "said"), [("np.ones(10**8)", "ran out of memory"), ("os._exit(0)", "ended the Python process")]
)
@pytest.mark.exhaustive
def test_the_debugger_never_runs_what_could_harm_it(body, said, laptop):
    laptop.add(f"import os\ndef mean(X):\n    {body}\n    return X.mean(axis=0)")
    session = laptop.pytest("--pdb", "-k", "test_mean", typed="c\n")
    assert said in session
    assert "1 failed" in session


@pytest.mark.exhaustive
def test_the_debugger_never_loads_a_line_that_exhausts_memory(laptop):
    laptop.add("table = np.empty(10**15)")
    assert "Remove that line before debugging" in laptop.pytest("--pdb")


def test_a_missing_or_unreadable_module_is_named(laptop):
    laptop.module.write_text("def mean(X): ...", encoding="utf-16")
    assert "Save it as UTF-8" in laptop.check()
    laptop.module.unlink()
    assert "There is no toy.py" in laptop.check("--submit")
    assert not list(laptop.folder.glob("*.zip"))


def test_submit_warns_and_packs_the_work_with_its_helpers(unzip, started_zip):
    laptop = unzip(started_zip)
    (laptop.folder / "mine.py").write_text("def column_means(X):\n    return X.mean(axis=0)\n")
    (laptop.folder / "scratch.py").write_text("print(1)\n")
    laptop.add("from mine import column_means")
    said = laptop.check("--submit")
    assert "not yet passing their public checks: variance." in said
    assert "no answer to: best_guess." in said
    with zipfile.ZipFile(laptop.folder / "stats-submission.zip") as archive:
        assert archive.namelist() == ["stats.py", "mine.py", "answers.md"]
    answers = laptop.folder / "answers.md"
    answers.write_text(answers.read_text() + "## Part one\nDifferentiate.", encoding="utf-16")
    said = laptop.check("--submit")
    assert "no answer" not in said
    assert "answers.md is not UTF-8" in said
