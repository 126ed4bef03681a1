"""Finding the module among one student's files."""

import ast
import sys

import pytest

from autograder.checkkit.protocol.rules import Code
from autograder.course import Course
from autograder.submissions import read_work


@pytest.fixture
def score(graders):
    return lambda work: graders["best"].grade(work).score


@pytest.mark.parametrize(
    "name",
    ["toy.py", "toy (1).py", "toy-2.py", "TOY.PY", "hw2_final.py", "toy.py.txt", "作业.py", "test_user.py"],
)
def test_a_module_is_found_under_any_name(read, right, name):
    work = read({name: right, "report.pdf": b"%PDF"})
    assert (work.code, work.flags, work.problem) == (Code(name, right), [], "")


@pytest.mark.parametrize("packing", ["folder", "zip", "zip in a zip", "backslashes"])
def test_the_real_module_is_found_in_a_clone_of_the_whole_handout(
    read, zipped, toy, right, wrong, stub, packing
):
    decoys = [
        *("check.py", "conftest.py", "test_public.py", "explore.py", "toy_tools.py", "checkkit/toy.py"),
        *(".git/toy.py", ".venv/toy.py", "myenv/lib/toy.py", "conda/lib/toy.py", "__pycache__/toy.py"),
        *("toy.py~", "#toy.py#", ".#toy.py", "toy.py.bak", ".ipynb_checkpoints/toy-checkpoint.py"),
    ]
    source = f"import toy_tools, check, conftest\n{right}"
    files = {f"hw/{name}": wrong for name in decoys} | {
        "hw/myenv/pyvenv.cfg": "",
        "hw/conda/conda-meta/history": "",
        "hw/toy.py": source,
        "hw/toy_tools.py": toy.given_paths[0].read_text(),
        "hw/answers.md": "## why\nBecause.\n",
        "hw/original/toy.py": stub,
        "__MACOSX/hw/._toy.py": b"\0\5\26\7",
    }
    if packing == "backslashes":
        files = {name.replace("/", "\\"): content for name, content in files.items()}
    if packing != "folder":
        files = {"work.zip": zipped(files)}
    if packing == "zip in a zip":
        files = {"outer.ZIP": zipped(files)}
    work = read(files)
    assert (work.code, work.flags, work.written) == (Code("toy.py", source), [], "## why\nBecause.\n")
    assert work.notes[0].endswith("hw.")


def test_an_environment_made_in_the_folder_itself_is_ignored(read, right, wrong):
    work = read({"pyvenv.cfg": "", "bin/tool.py": wrong, "hw.py": right})
    assert (work.code.source, work.flags) == (right, [])


def test_a_stub_or_an_empty_file_loses_to_real_work(read, right, stub):
    for loser in (stub, "", stub.replace("The mean", "Edited: the mean") + "# a comment\n"):
        work = read({"toy.py": loser, "mine.py": right})
        assert (work.code.filename, work.flags) == ("mine.py", [])


def test_a_stub_or_an_empty_file_alone_is_still_code(read, stub):
    assert read({"toy.py": stub, "copy.py": stub}).code == Code("toy.py", stub)
    assert read({"hw.py": ""}).code == Code("hw.py", "")


def test_work_in_the_handouts_notebook_is_pointed_out(read, notebook, right, stub):
    assert "explore.ipynb" in read({"toy.py": stub, "explore.ipynb": notebook(right)}).problem
    assert read({"toy.py": stub, "explore.ipynb": notebook("import toy")}).code.source == stub


def test_only_imported_helpers_are_used(read, right, score):
    helpers = {
        "helpers.py": "from util.sums import total\n",
        "util/__init__.py": "",
        "util/sums.py": "def total(X):\n    return X.sum(0)\n",
    }
    source = "import os, helpers as h\n" + right.replace("np.sum(X, axis=0)", "h.total(X)")
    work = read({"toy.py": source, "unused.py": "x = 1", "numpy.py": "", **helpers})
    assert (work.code.helpers, work.flags, score(work)) == (helpers, [], 100)


@pytest.mark.parametrize("name", ["helpers-1.py", "helpers (2).py", "Helpers.PY", "extra/helpers.py"])
def test_a_renamed_helper_keeps_its_module_name(read, right, name):
    assert read({"toy-1.py": f"import helpers\n{right}", name: "x = 1"}).code.helpers == {
        "helpers.py": "x = 1"
    }


def test_two_versions_of_a_helper_are_flagged(read, right):
    work = read({"toy.py": f"import helpers\n{right}", "helpers-1.py": "x = 1", "helpers-2.py": "x = 2"})
    assert work.code.helpers == {} and "module helpers" in work.flags[0]


@pytest.mark.parametrize("line", ["from impl import *", "from impl import (\n  mean,\n  variance, walk)"])
def test_a_module_may_take_its_functions_from_a_helper(read, right, line):
    work = read({"toy.py": line, "impl.py": right})
    assert (work.code, work.flags) == (Code("toy.py", line, {"impl.py": right}), [])


def test_a_script_that_imports_the_module_is_not_taken_for_it(read, right):
    work = read({"hw.py": right, "main.py": "import hw\ndef mean(X):\n    return hw.mean(X)\n"})
    assert work.code.filename == "hw.py" and "main.py" in work.flags[0]


def test_a_messy_notebook_scores_as_the_module_does(read, notebook, right, wrong, score):
    cells = [
        "%matplotlib inline\n!pip install numpy \\\n   scipy\nfiles = !ls\nnp.sum?",
        wrong,
        'this is scratch """',
        "%%bash\nmean() { echo; }",
        f"%%time\n{right}",
        "mean = mean(np.ones((2, 2)))\nprint(undefined)",
    ]
    work = read({"Untitled3.ipynb": notebook(*cells)})
    assert "# %% cell 6\n" in work.code.source and "echo" not in work.code.source
    assert (score(work), work.flags) == (100, [])


@pytest.mark.parametrize(
    ("cell", "meaning"),
    [
        ("x = (7\n     % 2\n     != 0)", "x = (7 % 2 != 0)"),
        ("x = 7 \\\n  % 2", "x = 7 % 2"),
        ("x = '''\n%time\n!a'''\n!ls", "x = '\\n%time\\n!a'"),
        ("x = '(' # it's [\n%pwd\ny = \"\\\"(\"\n%pwd", "x = '('\ny = '\"('"),
        ("if x:\n    !ls\ny = 1", "if x: pass\ny = 1"),
        ("%time x = 1\ny = %time f()", "x = 1\ny = f()"),
        ("# slow\n%%capture out\nx = 1", "x = 1"),
        ("  x = 1\r\n  y = 2\r\n", "x = 1\ny = 2"),
        ("%%writefile toy.py\nx = 1", "x = 1"),
    ],
)
def test_magics_go_and_python_stays(read, notebook, cell, meaning):
    assert ast.dump(ast.parse(read({"toy.ipynb": notebook(cell)}).code.source)) == ast.dump(
        ast.parse(meaning)
    )


def test_a_helper_written_by_the_notebook_is_used(read, notebook, right):
    work = read({"hw.ipynb": notebook("%%writefile helpers.py\nx = 1", f"import helpers\n{right}")})
    assert work.code.helpers == {"helpers.py": "x = 1\n"}


@pytest.mark.parametrize(
    "text", ['{"cells": [', "[]", '{"cells": [{"cell_type": "code", "source": 1}]}', "[" * 9999]
)
def test_a_damaged_notebook_is_named(read, text):
    work = read({"hw.ipynb": text})
    assert work.code is None and "hw.ipynb is" in work.problem and "notebook" in work.problem


@pytest.mark.parametrize(
    ("head", "encoding", "newline"),
    [
        ("# Café 数据\nσ = 1\n", "utf-8-sig", "\r\n"),
        ("# -*- coding: latin-1 -*-\n# Café\n", "latin-1", "\n"),
        ("# coding=gbk\n# 数据\n", "gbk", "\r\n"),
        ("", "utf-8", "\r"),
    ],
)
def test_text_is_read_as_python_reads_it(read, right, head, encoding, newline):
    source = read({"toy.py": (head + right).replace("\n", newline).encode(encoding)}).code.source
    assert source.removesuffix("\n") == (head + right).removesuffix("\n")  # Python drops a final lone CR


@pytest.mark.parametrize(
    ("head", "encoding", "cause"),
    [
        ("# Café\n", "latin-1", "0xe9"),
        ("\n\n\n# Café\n", "latin-1", "0xe9"),
        ("", "utf-16", "null bytes" if sys.version_info >= (3, 14) else "0xff"),
        ("", "utf-16-le", "null bytes"),
        ("# coding: klingon\n", "utf-8", "klingon"),
        ("# coding: rot13\n", "utf-8", "rot13"),
        ("# coding: punycode\n", "utf-8", "punycode"),
    ],
)
def test_what_python_cannot_read_is_explained_and_nothing_else_graded(
    read, right, wrong, head, encoding, cause
):
    work = read({"toy.py": (head + right).encode(encoding), "old.py": wrong})
    assert work.code is None and cause in work.problem and "UTF-8" in work.problem


def test_a_syntax_error_costs_one_function(read, right, stub, graders):
    broken = right.replace("for _ in range(steps))", "for _ in range(steps)")
    line = broken[: broken.index("range(steps)")].count("\n") + 1
    result = graders["best"].grade(read({"final.py": broken, "toy.py": stub}))
    assert result.score == 80 and f"final.py, line {line}" in result.notes[0]


@pytest.mark.parametrize("pair", [("a.py", "b.py"), ("v1/toy.py", "v2/toy.py"), ("toy (1).py", "toy (2).py")])
def test_two_different_modules_are_left_to_the_ta(read, right, wrong, pair):
    work = read(dict(zip(pair, (right, wrong))))
    assert work.code is None and all(name in work.problem for name in pair)


@pytest.mark.parametrize("other", ["toy_old.py", "toy (1).py", "backup/toy.py"])
def test_the_expected_name_wins_with_a_flag(read, right, wrong, other):
    work = read({"toy.py": right, other: wrong})
    assert work.code.source == right and other in work.flags[0] and work.flags[0] in work.notes


def test_copies_of_the_same_code_are_no_conflict(read, notebook, right):
    work = read(
        {"a.py": right, "b.py": f"# copy\n{right}\nprint(1)", "a.ipynb": notebook("!ls", right, "1 +")}
    )
    assert (work.code.filename, work.flags) == ("a.py", [])


def test_copies_with_different_helpers_are_a_conflict(read, right):
    source = f"import helpers\n{right}"
    assert not read(
        {"a/toy.py": source, "a/helpers.py": "n = 1", "b/toy.py": source, "b/helpers.py": "n = 2"}
    ).code


@pytest.mark.parametrize("name", ["other.py", "toy.py"])
def test_another_assignments_file_is_named(read, toy_root, name):
    config = toy_root / "grading.yml"
    other = (
        "{title: Other, points: 1, questions: {fit: {title: Fit, points: 1, functions: [mean, fit, loss]}}}"
    )
    config.write_text(f"{config.read_text()}  other: {other}\n")
    source = "def mean(X): return 0\ndef fit(X): return 0\ndef loss(X): return 0\n"
    work = read({name: source}, Course.open(toy_root).assignment("toy"))
    assert work.code is None and "another assignment, other" in work.problem


def test_a_doubtful_module_is_graded_with_a_flag(read):
    assert "0 of the 3" in read({"toy.py": "def fit(X): return 0"}).flags[0]
    assert "1 of the 3" in read({"hw.py": "def mean(X): return 0"}).flags[0]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"report.pdf": b"%PDF"}, "report.pdf"),
        ({"hw.py": "def fit(X): return 0"}, "hw.py"),
        ({"hw.rar": b"Rar!"}, "Only zip"),
        ({"toy_tools.py": "def mean(X): return 0"}, "toy_tools.py"),
        ({}, "No files"),
    ],
)
def test_without_a_module_the_reason_is_given(read, files, reason):
    work = read(files)
    assert work.code is None and reason in work.problem


def test_written_answers_are_kept_even_without_code(read):
    work = read({"Answers-1.MD": "\ufeff## a\r\nCafé\r\n".encode(), "handout/answers.md": "## a\n"})
    assert (work.written, work.flags) == ("## a\nCafé\n", [])


def test_doubtful_written_answers_are_flagged(read):
    assert "answers.md" in read({"answers.md": "One", "old/answers.md": "Another"}).flags[0]
    assert "UTF-8" in read({"answers.md": "Café".encode("latin-1")}).flags[0]


def test_nothing_is_run_or_written(folder, zipped, right, toy):
    top = folder({})
    source = f"open({str(top / 'ran')!r}, 'w')\n{right}"
    (top / "a.zip").write_bytes(zipped({"a.py": source, "b.py": source}))
    assert read_work({"a.zip": top / "a.zip"}, toy).code.source == source
    assert list(top.iterdir()) == [top / "a.zip"]


@pytest.mark.parametrize("other", ["mine.rar", "mine.txt", "Solution.PDF"])
def test_a_stub_beside_a_file_that_is_not_read_is_no_silent_zero(read, right, stub, other):
    for idle in (stub, ""):
        work = read({"toy.py": idle, other: right})
        assert work.code is None and other in work.problem
    assert read({"toy.py": right, other: ""}).flags == []


def test_the_untouched_handout_is_a_stub(read, stub):
    others = ("handout.pdf", "handout.html", "requirements.txt", "README.md", "answers.md")
    assert read({"toy.py": stub, **dict.fromkeys(others, "")}).code == Code("toy.py", stub)


def test_their_own_test_files_are_theirs(read, right, stub):
    work = read(
        {"toy.py": f"import test_utils, test_public\n{right}", "test_utils.py": "", "test_public.py": ""}
    )
    assert (work.code.helpers, work.flags) == ({"test_utils.py": ""}, [])
    assert read({"toy.py": stub, "test_toy.py": right}).code.source == right


def test_rich_text_is_named(read, right):
    work = read({"toy.py": "{\\rtf1\\ansi " + right.replace("\n", "\\\n") + "}"})
    assert work.code is None and "plain text" in work.problem


def test_a_notebook_with_the_modules_name_is_read_as_a_notebook(read, notebook, right, score):
    work = read({"toy.py": notebook("%matplotlib inline", right)})
    assert (score(work), work.flags) == (100, [])
