"""An assignment's checks, validated, with what each is worth."""

import ast
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

from ..checkkit.trusted.runner import Check, read_checks
from ..errors import CourseError
from .model import CONFIG_NAME, Assignment
from .reading import Problem, located, suggest
from .stubs import make_stub


@dataclass(frozen=True)
class Suite:
    checks: dict[str, list[Check]]  # by question, public first
    points: dict[str, float]  # by check
    parameters: dict[str, list[str]]  # by function


def read_suite(assignment: Assignment) -> Suite:
    definitions = [
        node for node in ast.parse(make_stub(assignment)).body if isinstance(node, ast.FunctionDef)
    ]
    found: dict[str, Check] = {}
    for path, hidden in zip(assignment.check_paths, (False, True)):
        for check in _read_valid_checks(assignment, path, hidden):
            while check.name in found:  # the two files may use one name
                check = replace(check, name=f"{check.name}_hidden")
            found[check.name] = check
    checks = {name: [c for c in found.values() if c.question == name] for name in assignment.questions}
    share, points = assignment.rules.hidden_share, dict[str, float]()
    place = ("assignments", assignment.id)
    problems: list[Problem] = [
        ((*place, "data"), f"{path} is missing. Add the file, or remove its name.")
        for path in assignment.data_paths
        if not path.is_file()
    ]
    for name, question in assignment.questions.items():
        for path, hidden in zip(assignment.check_paths, (False, True)):
            group = [check.name for check in checks[name] if check.hidden == hidden]
            if group:
                points |= dict.fromkeys(
                    group, question.points * (share if hidden else 1 - share) / len(group)
                )
            else:
                kind = "hidden" if hidden else "public"
                fix = f"Add a function named test_{name}__<what> to {path.name}."
                problems.append(((*place, "questions", name), f"this question has no {kind} checks. {fix}"))
    if problems:
        raise located(assignment.course.root / CONFIG_NAME, problems)
    return Suite(checks, points, {node.name: [arg.arg for arg in node.args.args] for node in definitions})


def _read_valid_checks(assignment: Assignment, path: Path, hidden: bool) -> list[Check]:
    if not path.is_file():
        return []
    try:
        checks = read_checks(path, hidden)
    except Exception:
        raise CourseError(f"{path} cannot be imported:\n{traceback.format_exc(-2)}") from None
    names = [node.name for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.FunctionDef)]
    fixtures = ["student", "rng", *["reference"] * hidden]
    questions = assignment.config.questions
    for check in checks:
        place = f"{path}:{check.body.__code__.co_firstlineno}: {check.name}"
        if names.count(check.name) > 1:
            raise CourseError(f"{place} is defined twice, so the first would never run. Rename one.")
        if check.question not in questions:
            advice = suggest(check.question, questions)
            raise CourseError(f"{place} names no question. Call it test_<question>__<what>. {advice}")
        if unknown := [name for name in check.parameters if name not in fixtures]:
            raise CourseError(f"{place} asks for '{unknown[0]}'. It can take only {', '.join(fixtures)}.")
    return checks
