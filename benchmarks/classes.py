"""Synthetic classes in which no two files are the same, and `mlcourse grade` to run on them."""

import ast
import random
import sys
from pathlib import Path

from autograder.checkkit.trusted.student_process import RUNAWAY
from autograder.course import Assignment
from autograder.course.stubs import solution_source
from autograder.files import write_atomic
from autograder.grading.grader import Grader

# Of every twenty students.
_MIX = ["right"] * 11 + ["mistake"] * 7 + ["unfinished"] * 2


def write_class(assignment: Assignment, size: int, folder: Path) -> list[Path]:
    """Right answers take turns among the reference and the alternatives, plain loops included."""
    draw = random.Random(assignment.id)
    right = [solution_source(assignment), *(p.read_text("utf-8") for p in assignment.alternative_paths)]
    mistakes = _bounded_mistakes(assignment)
    kinds = [kind for _ in range(0, size, len(_MIX)) for kind in draw.sample(_MIX, len(_MIX))]
    paths: list[Path] = []
    turn = 0
    for number, kind in enumerate(kinds[:size]):
        if kind == "mistake":
            source = draw.choice(mistakes)
        else:
            source, turn = right[turn % len(right)], turn + 1
        if kind == "unfinished":
            for function in draw.sample(list(assignment.functions), 2):
                source += _unwritten(function)
        paths.append(folder / f"sample{number:05}" / f"{assignment.id}.py")
        write_atomic(paths[-1], _made_distinct(source, number))
    return paths


def _unwritten(function: str) -> str:
    """Spells code that puts a stub in place of a function or of a `Class.method`."""
    name = function.rpartition(".")[2]
    stub = f"\n\ndef {name}(*args, **kwargs):\n    raise NotImplementedError\n"
    return stub if name == function else f"{stub}\n\n{function} = {name}\n"


def _bounded_mistakes(assignment: Assignment) -> list[str]:
    """Leaves out those that loop for ever or exhaust memory, as nothing would stop them in the baselines."""
    with Grader(assignment, assignment.course.seed) as grader:
        endless = {
            known.hint.mistake
            for question in assignment.questions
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
    """Spells the command that grades a class."""
    arguments = ["--course", assignment.course.root, "grade", assignment.id, submissions, "--out", out]
    return [sys.executable, "-m", "autograder", *map(str, arguments), "--jobs", str(jobs)]
