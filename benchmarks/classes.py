"""Synthetic classes in which no two files are the same, and `mlcourse grade` to run on them."""

import ast
import random
import sys
from pathlib import Path

from autograder.checkkit.trusted.student_process import RUNAWAY
from autograder.course import Assignment
from autograder.course.stubs import solution_source
from autograder.course.work import Work
from autograder.files import write_atomic
from autograder.grading.grader import Grader

# Of every twenty students.
_MIX = ["right"] * 11 + ["mistake"] * 7 + ["unfinished"] * 2
_ROUNDINGS = 64  # distinct answers that each function has in a class
# Only what a check gets back is changed, so that the student's inner loops cost no more.
_ROUNDING = """

import functools as _functools
import numpy as _numpy

def _moved(value, factor):
    if type(value) is tuple:
        return tuple(_moved(item, factor) for item in value)
    if isinstance(value, (float, _numpy.ndarray)) and _numpy.result_type(value) == float:
        return value * factor if not isinstance(value, _numpy.ndarray) or value.ndim else value
    return value

def _rounded(name, steps):
    plain = _plain[name] = globals()[name]

    @_functools.wraps(plain)
    def outermost(*args, **kwargs):
        wrapped = {other: globals()[other] for other in _plain}
        globals().update(_plain)
        try:
            return _moved(plain(*args, **kwargs), 1 + steps * 2.0**-52)
        finally:
            globals().update(wrapped)

    return outermost

_plain = {}
"""


def write_class(assignment: Assignment, size: int, folder: Path) -> list[Path]:
    """Right answers take turns among the reference and the alternatives, plain loops included."""
    draw = random.Random(assignment.id)
    right = [solution_source(assignment), *(p.read_text("utf-8") for p in assignment.alternative_paths)]
    with Grader(assignment, assignment.course.seed) as grader:
        mistakes = _bounded_mistakes(grader)
        inexact = {source: _inexact_functions(grader, source) for source in right}
    kinds = [kind for _ in range(0, size, len(_MIX)) for kind in draw.sample(_MIX, len(_MIX))]
    paths: list[Path] = []
    turn = 0
    for number, kind in enumerate(kinds[:size]):
        if kind == "mistake":
            source = draw.choice(mistakes)
        else:
            source, turn = right[turn % len(right)], turn + 1
        steps = {function: draw.randrange(_ROUNDINGS) for function in inexact.get(source, [])}
        source = _made_distinct(source, number) + (_rounding(steps) if kind != "mistake" else "")
        if kind == "unfinished":
            for function in draw.sample(list(assignment.functions), 2):
                source += _unwritten(function)
        paths.append(folder / f"sample{number:05}" / f"{assignment.id}.py")
        write_atomic(paths[-1], source)
    return paths


def _unwritten(function: str) -> str:
    """Writes code that puts a stub in place of a function or of a `Class.method`."""
    name = function.rpartition(".")[2]
    stub = f"\n\ndef {name}(*args, **kwargs):\n    raise NotImplementedError\n"
    return stub if name == function else f"{stub}\n\n{function} = {name}\n"


def _rounding(steps: dict[str, int]) -> str:
    """Writes code that moves each function's results by some units in the last place."""
    return _ROUNDING + "".join(f"{name} = _rounded({name!r}, {count})\n" for name, count in steps.items())


def _inexact_functions(grader: Grader, source: str) -> list[str]:
    """Lists a right answer's functions whose last digits may differ, and not those that copy a value."""
    plain = {node.name for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}
    names = [name for name in grader.assignment.functions if name in plain]
    while True:
        result = grader.grade(Work(grader.code(source + _rounding(dict.fromkeys(names, _ROUNDINGS)))))
        failed = [
            o for question in result.questions.values() for o in question.outcome.checks if not o.passed
        ]
        if not (exact := {name for outcome in failed for name in outcome.functions}.intersection(names)):
            return names
        names = [name for name in names if name not in exact]


def _bounded_mistakes(grader: Grader) -> list[str]:
    """Leaves out those that loop for ever or exhaust memory, as nothing would stop them in the baselines."""
    endless = {
        known.hint.mistake
        for question in grader.assignment.questions
        for known in grader.mistakes.work_out(question)
        if any(evidence and RUNAWAY in evidence.form for evidence in known.answers.values())
    }
    return [variant.source for variant in grader.mistakes.variants if variant.name not in endless]


def _made_distinct(source: str, number: int) -> str:
    """Gives every function a line of this student's own, so that neither text nor bytecode repeats."""
    tree = ast.parse(source)
    methods = [member for node in tree.body if isinstance(node, ast.ClassDef) for member in node.body]
    for node in [*tree.body, *methods]:
        if isinstance(node, ast.FunctionDef):
            node.body.insert(bool(ast.get_docstring(node)), ast.parse(f"_mine = {number}").body[0])
    return ast.unparse(tree) + "\n"


def grade_command(assignment: Assignment, submissions: Path, out: Path, jobs: int) -> list[str]:
    """Returns the command that grades a class."""
    arguments = ["--course", assignment.course.root, "grade", assignment.id, submissions, "--out", out]
    return [sys.executable, "-m", "autograder", *map(str, arguments), "--jobs", str(jobs)]
