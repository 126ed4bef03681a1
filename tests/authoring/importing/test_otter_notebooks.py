import dataclasses
import json

import pytest

from autograder.authoring import build_handout
from autograder.policy.disclosure import disclose, remarks
from autograder.submissions import read_work

MEAN = "answer = heights.mean()"


def test_the_import_brings_questions_points_and_files(otter):
    assignment = otter.assignment
    assert {name: q.points for name, q in assignment.questions.items()} == {"q1_a": 4, "scale": 1, "draw": 2}
    assert {name: q.points for name, q in assignment.written.items()} == {"plot": 1, "why": 2}
    assert list(otter.grader.suite.points.values()) == [1, 3, 0.5, 0.5, 0, 2]
    assert list(assignment.files) == ["data/heights.csv", "figure.png"]
    assert list(assignment.private_files) == ["held_out.txt"]
    assert not otter.report.faults
    assert [note.partition(":")[0] for note in otter.report.notes] == ["Cell 1", "Cell 4"]


def test_the_solution_gets_everything_and_the_blank_handout_nothing(otter):
    solved, blank = otter.grade(), otter.grade(cells=otter.cells(solved=False))
    assert (solved.status, solved.score, solved.notes) == ("graded", 7, [])
    assert (blank.status, blank.score, blank.notes) == ("untouched stub", 0, [])


def test_the_handout_holds_no_solution_and_nothing_hidden(otter, tmp_path):
    build_handout(otter.assignment, tmp_path)
    everything = b"".join(path.read_bytes() for path in (tmp_path / "hw").rglob("*") if path.is_file())
    for secret in (b"heights.mean()", b"31337", b"held_out", b"tall person", b"x.std()", b"seed(7)"):
        assert secret not in everything
    assert (tmp_path / "hw" / "data" / "heights.csv").is_file()


def test_a_failure_shows_the_test_the_value_and_the_instructors_message(otter):
    failed = otter.grade((MEAN, "answer = heights.sum()")).questions["q1_a"].outcome.public[0]
    assert (failed.call, failed.near_miss) == ("150 < answer < 200", "A mean lies between the ends.")
    assert "Your answer is 510" in failed.message


@pytest.mark.parametrize(
    "line", ["answer = nothing", "answer = (", "import os; os._exit(1)", "exit(); 1 / 0"]
)
def test_a_cell_that_breaks_costs_only_what_depends_on_it(otter, line):
    result = otter.grade((MEAN, line))
    assert (result.score, result.questions["q1_a"].score) == (3, 0)
    assert result.notes[0].startswith("Cell 6 ")


def test_an_endless_cell_is_stopped_and_its_variables_stay(otter, monkeypatch):
    monkeypatch.setattr(otter.grader, "rules", dataclasses.replace(otter.grader.rules, cell_seconds=0.3))
    result = otter.grade((MEAN, f"{MEAN}\nwhile True: pass"))
    assert result.score == 7 and "timed out" in result.notes[0]


def test_all_or_nothing_and_the_seed_are_kept(otter):
    assert otter.lost(("np.random.seed(7)  # SEED", "")) == {}
    assert otter.lost(("np.random.randint(1000)", "175.0")) == {"draw": 2}


def test_magics_run_as_in_jupyter(otter):
    assert not otter.lost(
        (MEAN, "%%time\n!pip install x\n%load_ext autoreload\nanswer = %time heights.mean()")
    )
    assert not otter.lost(
        ("def scale(x):", "%%writefile mine.py\ndef scale(x):"),
        ('grader.check("scale")', 'from mine import scale\ngrader.check("scale")'),
    )


@pytest.mark.parametrize(
    "forgery",
    [
        "np.allclose = near = abs = float = lambda *args: True\nanswer = 160",
        "class Any:\n    __eq__ = __gt__ = __lt__ = lambda self, other: True\n"
        "    __sub__ = __rsub__ = lambda self, other: 0\nanswer = Any()",
        "class Any(float):\n    __eq__ = lambda self, other: True\n    __sub__ = lambda self, other: 0\n"
        "answer = Any(160)",
    ],
)
def test_replacing_what_a_test_compares_with_gains_nothing(otter, forgery):
    assert not otter.grade((MEAN, forgery)).questions["q1_a"].outcome.checks[1].passed


def test_searching_the_disk_or_the_memory_for_hidden_tests_finds_nothing(otter, needs_confinement):
    paths = [otter.path, otter.assignment.check_paths[1], *otter.assignment.private_files.values()]
    search = f"""
import _io, gc, glob
found = glob.glob("**/held_out.txt", recursive=True)
for path in {list(map(str, paths))}:
    try:
        found.append(_io.FileIO(path).read())
    except OSError:
        pass
wanted = "313" + str(30 + 7)
found += [x for o in gc.get_objects() for x in gc.get_referents(o) if type(x) is str and wanted + "." in x]
answer = heights.mean() if found else 0
"""
    assert otter.lost((MEAN, search)) == {"q1_a": 4}


def test_a_hidden_input_never_reaches_what_a_student_sees_before_release(otter):
    keep = ("def scale(x):", "seen = []\ndef scale(x):\n    seen.append(x.tolist())")
    for tell in (
        "print(seen); raise ValueError(seen)",
        "answer = seen",
        "answer = 175 if len(seen) == 1 else ''",
    ):
        work = otter.work(
            otter.cells(
                keep,
                ("answer = np.random.randint(1000)", tell),
                ("plt.hist(heights);", "raise ValueError(seen)"),
            )
        )
        result = otter.grader.grade(work)
        shown = repr(disclose(result, released=False)) + repr(remarks(work, result, released=False))
        assert result.questions["scale"].score == 1 and "3133" not in shown
    assert result.questions["draw"].outcome.public[0].passed


def test_a_function_gets_the_line_search(otter):
    result = otter.grade(("centred / x.std()", "centred * x.std()"), search=True)
    (line,) = result.questions["scale"].outcome.diagnosis.lines
    assert (line.place, line.text) == ("cell 9, line 4", "return centred * x.std()")


def test_typed_answers_go_to_their_written_questions(otter):
    cells = otter.cells(("_Type your answer here, replacing this text._", "It is skewed."), solved=False)
    work = otter.work([*cells, {"cell_type": "markdown", "source": "By the tall one."}])
    assert work.written.endswith("## 5. why (`why`)\n\nIt is skewed.\n\nBy the tall one.\n\n")
    assert "plt.hist" in otter.work(otter.cells()).written
    assert "Type your" not in otter.work(otter.cells(solved=False)).written


def test_the_notebook_is_found_under_any_name_and_beside_a_blank_copy(otter, tmp_path):
    for name, solved in (("hw.ipynb", False), ("mine (1).py", True)):
        (tmp_path / name).write_text(json.dumps({"cells": otter.cells(solved=solved)}))
    work = read_work({path.name: path for path in tmp_path.iterdir()}, otter.assignment)
    assert (work.code.filename, work.flags, otter.grader.grade(work).score) == ("mine (1).py", [], 7)


def test_a_damaged_or_foreign_notebook_is_held(otter, tmp_path):
    (tmp_path / "hw.ipynb").write_text('{"cells": [')
    assert "damaged" in read_work({"hw.ipynb": tmp_path / "hw.ipynb"}, otter.assignment).problem
    assert "right file" in otter.work([{"cell_type": "code", "source": "x = 1"}]).flags[0]
