"""Advice on what an assignment may leave out while it is being written."""

import ast
from collections.abc import Iterator

from ...checkkit.trusted.outcome import Outcome
from ...course.stubs import definitions, solution_blocks
from ...grading.check_runner import CheckRunner

RELATES = (
    "Such a check holds two of the student's functions against each other, and two wrong ones can agree. "
    "Compare one of them with a known value there too."
)


def only_relates(outcomes: list[Outcome]) -> bool:
    """Tells whether a question's checks refuse an answer, apart from some that call two or more functions."""
    passed = [outcome for outcome in outcomes if outcome.share]
    return 0 < len(passed) < len(outcomes) and all(len(outcome.functions) > 1 for outcome in passed)


def gaps(runner: CheckRunner) -> Iterator[str]:
    """Names the questions with no hidden check, and the marked solutions that no question grades."""
    assignment = runner.assignment
    for name, checks in runner.suite.checks.items():
        if not any(check.hidden for check in checks):
            yield (
                f"'{name}' has only public checks, so code that repeats their answers earns all of it. "
                f"To prevent that, add test_{name}__<what> to test_hidden.py."
            )
    tree, blocks = ast.parse(runner.solution.source), solution_blocks(assignment)
    used = {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    for name, node in definitions(tree).items():
        if assignment.only or name in used | assignment.functions.keys() or not name.isidentifier():
            continue
        lines = set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
        if not isinstance(node, ast.ClassDef) and any(map(lines.intersection, blocks)):
            yield (
                f"solutions/{assignment.id}.py:{node.lineno}: {name} is marked as a solution, but no "
                "question lists it and nothing uses it. To grade it, list it under a question's functions."
            )
