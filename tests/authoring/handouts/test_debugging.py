"""`python check.py CHECK`, and what `--submit` packs."""

import zipfile

import pytest

RAISES = """from lib.pick import pick
def mean(X):
    clue = 41 + 1
    print("shape", X.shape, "x" * 3000, "end")
    breakpoint()
    return pick(X, clue)"""


@pytest.fixture
def buggy(laptop):
    (laptop.folder / "lib").mkdir()
    (laptop.folder / "lib" / "pick.py").write_text("def pick(X, row):\n    row += 1\n    return X[row]\n")
    laptop.add(RAISES)
    return laptop


def test_one_check_shows_prints_stops_at_a_breakpoint_and_gives_the_traceback(buggy):
    assert "To debug it: python check.py test_mean__by_hand" in buggy.check("mean")
    said = buggy.run("check.py", "test_mean__by_hand", typed="p clue * 10\nc\n")
    assert "shape (3, 2) xxx" in said and "xxx end" in said and "(Pdb) 420" in said
    traceback = said.partition("Traceback")[2]
    assert str(buggy.folder / "lib" / "pick.py") in traceback and "checkkit" not in traceback
    assert buggy.code == 1 and said.endswith("then: python check.py test_mean__by_hand")


@pytest.mark.exhaustive
def test_a_debugger_finds_a_breakpoint_by_its_file_and_line(buggy, edit):
    edit(buggy.module, "    breakpoint()\n", "")
    typed = "break lib/pick.py:3\nc\np row * 10\nq\n"
    assert "(Pdb) 430" in buggy.run("-m", "pdb", "check.py", "mean__by_hand", typed=typed)


@pytest.mark.exhaustive
def test_a_loop_is_shown_where_it_spins_and_a_wrong_name_gets_a_suggestion(laptop):
    laptop.add("def mean(X):\n    while True: X = +X")
    assert "in mean while True: X = +X" in laptop.check("test_mean__by_hand")
    assert "Try: test_mean__by_hand" in laptop.check("test_mean__byhand")


@pytest.mark.exhaustive
def test_submit_packs_the_pictures_that_the_answers_show(laptop):
    (laptop.folder / "my plot.png").write_bytes(b"png")
    (laptop.folder / "unused.png").write_bytes(b"png")
    (laptop.folder / "answers.md").write_text("![](./my%20plot.png) ![lost](../elsewhere.png)")
    said = laptop.check("--submit")
    assert "not in this folder: ../elsewhere.png." in said and "not graded: unused.png." in said
    with zipfile.ZipFile(laptop.folder / "toy-submission.zip") as archive:
        assert archive.namelist() == ["toy.py", "answers.md", "my plot.png"]
