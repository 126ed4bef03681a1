from dataclasses import replace
from types import SimpleNamespace

import pytest

from autograder.checkkit.protocol.rules import Code
from autograder.submissions.code.tampering import tampering_flags

LOOP = "def norms(X):\n    return [x @ x for x in X]\n"


@pytest.fixture
def flags(toy):
    def find(code, kind="vectorised"):
        questions = {"norms": SimpleNamespace(kind=kind)}
        assignment = SimpleNamespace(questions=questions, solution_path=toy.solution_path, is_notebook=False)
        return tampering_flags(code, assignment)

    return find


@pytest.mark.parametrize(
    "line",
    [
        "import sys; sys._getframe().f_trace_lines = False",
        "import sys; steps = sys.modules['autograder.checkkit.protocol.steps']",
        "from sys import modules",
        "import os, gc",
        "exec(text)",
    ],
)
def test_code_that_could_reach_the_count_of_its_steps_is_flagged(flags, line):
    code = Code("hw.py", f"{line}\n{LOOP}")
    assert "Check by eye that norms has none" in flags(code)[0]
    assert flags(replace(code, source=LOOP, helpers={"tools": line}))
    assert flags(code, kind="function") == []


def test_ordinary_code_is_not_flagged(flags):
    ordinary = "import os, sys, time\n# from here we inspect the modules, then eval them\nmodel.eval()\n"
    assert flags(Code("hw.py", ordinary + LOOP)) == []
