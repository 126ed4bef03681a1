"""Damage is repaired where the meaning is certain, flagged where it is not, and never stops the class."""

import ast
import json

import pytest

from autograder.checkkit.protocol.statements import BrokenStatement, split_statements
from autograder.checkkit.source.repair import repair
from autograder.course.stubs import make_stub
from autograder.submissions import read_work


@pytest.fixture
def read(tmp_path, toy):
    def run(text, name="toy.py"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_work({name: tmp_path / name}, toy)

    return run


def notebook(*cells):
    kinds = [("markdown", c[5:]) if c.startswith("TEXT ") else ("code", c) for c in cells]
    return json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in kinds]})


def conflict(ours, theirs):
    return f"def f():\n<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> main\n"


@pytest.mark.parametrize(
    ("damaged", "meant"),
    [
        ("if x:\n\xa0 \xa0 y = 'a\xa0b'  # \xa0", "if x:\n    y = 'a\xa0b'"),
        ('print(f"a\xa0{x +\xa01:\xa0>9}")', 'print(f"a\xa0{x + 1:\xa0>9}")'),
        ("x\u200b = 1 \u2212 2\nprint（“it’s”，x）", 'x = 1 - 2\nprint("it’s", x)'),
        ("if x:\n\ty = 1\n    z = 2", "if x:\n    y = 1\n    z = 2"),
        ("  def f():\n      pass", "def f(): pass"),
        (conflict("    return 1  # mine", "    return 1"), "def f(): return 1"),
        (conflict("    raise NotImplementedError('f')", "    return 2"), "def f(): return 2"),
        (conflict("    return 1\n||||||| base\n    return 0", "    return 1"), "def f(): return 1"),
        ("def f():\n    return 1\n>>>>>>> main\n", "def f(): return 1"),
    ],
)
def test_certain_damage_is_repaired_line_for_line(damaged, meant):
    result = repair("a.py", damaged)
    assert ast.dump(ast.parse(result.text)) == ast.dump(ast.parse(meant))
    assert result.text.count("\n") == damaged.count("\n")
    assert result.notes and not result.doubts


@pytest.mark.parametrize(
    "source", ['"""\nResults\n=======\n“a”\xa0− b\n"""\nσ = "\t"', "if x:\n\ty = '\\'\xa0'  # it’s"]
)
def test_valid_code_is_never_changed(source):
    assert (repair("a.py", source).text, repair("a.py", source).notes) == (source, [])


@pytest.mark.parametrize(
    ("old", "new", "flag"),
    [
        (
            "    return mean(",
            "<<<<<<< a\n    X = X * 1\n=======\n>>>>>>> b\n    return mean(",
            "merge conflict",
        ),
        ("    return mean(", "    X = X * 1\n=======\n    return mean(", "merge conflict"),
        ("    return mean(", "\xa0return mean(", "variance is still damaged"),
        ("\n    ", "\n", "hardly parses"),
        ("\n", " ", "mean is not defined"),
        ("\ndef walk", "\n    def walk", "walk is not defined. At toy.py, line 20"),
        ("def walk", "def walk[T]", "cannot read type parameters"),
    ],
)
def test_other_damage_is_flagged_and_the_student_is_told(read, right, old, new, flag):
    work = read(right.replace(old, new).replace('grader.""" ', 'grader."""\n# '))
    assert flag in " ".join(work.flags) and set(work.flags) <= set(work.notes)


def test_one_plain_syntax_error_or_a_stub_is_no_flag(read, right, toy):
    assert read(right.replace("len(X)", "len(X")).flags == read(make_stub(toy)).flags == []


def test_lines_at_the_margin_may_lie_inside_brackets_or_a_string():
    source = "A = [\n" + "[1, 2],\n" * 50 + "]\nB = '''\n" + "text (\n" * 50 + "'''\nprint 1\nC = 3"
    assert [isinstance(s, BrokenStatement) for s in split_statements(source)] == [False, False, True, False]


def test_a_syntax_error_in_a_method_costs_only_that_method():
    source = "class A:\n    def bad(self):\n        x = 1\n        return (x +\n\n"
    source += "    def good(self):\n        return 2\n"
    definition, broken = split_statements(source)
    assert isinstance(broken, BrokenStatement) and (broken.defines, broken.error_line) == ("A.bad", 4)
    exec(compile(ast.Module([definition], []), "a.py", "exec"), namespace := {})
    assert namespace["A"]().good() == 2
    with pytest.raises(SyntaxError, match="never closed"):
        namespace["A"]().bad()


@pytest.mark.parametrize(
    ("form", "score", "flagged"),
    [
        ("{}", 100, False),
        ("# {}", 100, False),
        ("Mine:\n```python\n{}\n```", 100, True),
        ("See {}", 80, True),
    ],
)
def test_a_function_in_a_text_cell(read, right, graders, form, score, flagged):
    start = right.index("def walk")
    work = read(notebook(right[:start], "TEXT " + form.format(right[start:])), "toy.ipynb")
    assert (graders["best"].grade(work).score, bool(work.flags)) == (score, flagged)
    assert "toy.ipynb, cell 2, is a text cell" in work.notes[0]


def test_a_text_cell_is_run_only_for_what_the_code_lacks(read, right):
    source = right.replace("import numpy as np", "")
    work = read(
        notebook("TEXT import numpy as np", source, "TEXT def mean(X): return 0", "TEXT X = 1"), "a.ipynb"
    )
    assert [line for line in work.code.source.split("\n") if "%%" in line] == ["# %% cell 1", "# %% cell 2"]


def test_a_notebooks_lines_are_named_by_cell(read, right, graders):
    cells = ["TEXT # Title", right, "# slow\n%%time\ndef mean(X):\n    return X[99]", "!ls\nprint(unknown)"]
    result = graders["best"].grade(read(notebook(*cells), "hw.ipynb"))
    assert "hw.ipynb, cell 3, line 4, in mean" in result.questions["mean"].outcome.public[0].message
    assert "hw.ipynb, cell 4, line 2 (print(unknown))" in result.notes[0]


HARD_TO_READ = {
    "chain": 'text = "a"' + ".strip()" * 400,
    "longer_chain": "x = np" + ".a" * 50_000,
    "sum": "x = " + "+".join(["1"] * 100_000),
    "brackets": "x = " + "(" * 5000 + ")" * 5000,
    "signs": "x = " + "-" * 100_000 + "1",
    "branches": "def f(x):\n    if x: pass\n" + "    elif x: pass\n" * 5000,
    "lambdas": "f = " + "lambda: " * 900 + "1",
    "quotes": "é = " + '"\\' * 100_000,
    "open_brackets": "x = [\n" * 300,
}


@pytest.mark.exhaustive
def test_no_file_stops_the_class(tmp_path, toy, right, mlcourse, grades):
    wrong = right.replace("np.sum(X, axis=0) / len(X)", "X" + ".copy()" * 300)
    sources = {name: f"{text}\n{right}" for name, text in HARD_TO_READ.items()} | {"deep_and_wrong": wrong}
    (tmp_path / "in").mkdir()
    for name, source in sources.items():
        (tmp_path / "in" / f"{name}.py").write_text(source, encoding="utf-8")
    mlcourse("grade", "toy", tmp_path / "in", "--out", tmp_path / "out", "--jobs", 1, cwd=toy.course.root)
    scores = {name: float(row["score"]) for name, row in grades(tmp_path / "out").items()}
    assert scores == dict.fromkeys(HARD_TO_READ, 100) | {"deep_and_wrong": 60}
