"""An assignment's checks, validated, with what each is worth."""

import ast
from dataclasses import dataclass, replace
from pathlib import Path

from ..checkkit.trusted.runner import Check, fault_report, read_checks
from ..errors import CourseError
from .imported import import_command, is_stale
from .model import CONFIG_NAME, Assignment
from .private_data import refuse_private_data_in_public
from .reading import Problem, located, suggest
from .stubs import make_stub, parameter_names


@dataclass(frozen=True)
class Suite:
    """The checks of every question that is graded."""

    checks: dict[str, list[Check]]  # by question, public first
    points: dict[str, float]  # by check
    parameters: dict[str, list[str]]  # by function


def read_suite(assignment: Assignment) -> Suite:
    """Imports the checks and shares out the points, or raises `CourseError` with each fault's place."""
    if assignment.is_notebook:
        return _notebook_suite(assignment)
    parameters = parameter_names(make_stub(assignment))
    place = ("assignments", assignment.id)
    problems: list[Problem] = [
        ((*place, key), f"{path} is missing. Add the file, or remove its name.")
        for key, paths in (("data", assignment.data_paths), ("private_data", assignment.private_data_paths))
        for path in paths
        if not path.is_file()
    ]
    if problems:
        raise located(assignment.course.root / CONFIG_NAME, problems)
    refuse_private_data_in_public(assignment)
    found: dict[str, Check] = {}
    for path, hidden in zip(assignment.check_paths, (False, True)):
        for check in _read_valid_checks(assignment, path, hidden):
            while check.name in found:  # the two files may use one name
                check = replace(check, name=f"{check.name}_hidden")
            found[check.name] = check
    checks = {name: [c for c in found.values() if c.question == name] for name in assignment.questions}
    points: dict[str, float] = {}
    for name, question in assignment.questions.items():
        hidden_share = assignment.rules.hidden_share_of(name)
        for hidden, share in ((False, 1 - hidden_share), (True, hidden_share)):
            group = [check for check in checks[name] if check.hidden == hidden]
            if problem := _fault_in_group(assignment, name, group, hidden, share):
                problems.append(((*place, "questions", name), problem))
            total = sum(check.weight for check in group) or 1
            points |= {check.name: question.points * share * check.weight / total for check in group}
    if problems:
        raise located(assignment.course.root / CONFIG_NAME, problems)
    return Suite(checks, points, parameters)


def _notebook_suite(assignment: Assignment) -> Suite:
    """Shares each question's points among its tests as the notebook does."""
    again = f"Run: {import_command(assignment)}"
    if is_stale(assignment):
        raise CourseError(f"{assignment.notebook_path} has changed since it was imported. {again}")
    checks: dict[str, list[Check]] = {}
    points: dict[str, float] = {}
    for name, question in assignment.questions.items():
        tests = sorted((t for t in assignment.plan.tests if t.question == name), key=lambda test: test.hidden)
        if not tests:
            problem = (
                ("assignments", assignment.id, "questions", name),
                f"the notebook has no such question. {again}",
            )
            raise located(assignment.course.root / CONFIG_NAME, [problem])
        weights = (
            [test.points for test in tests] if any(test.points for test in tests) else [1.0] * len(tests)
        )
        points |= {test.name: question.points * weight / sum(weights) for test, weight in zip(tests, weights)}
        checks[name] = [
            Check(test.name, test.title, test.hidden, lambda: None, [], test=test) for test in tests
        ]
    return Suite(checks, points, parameter_names(make_stub(assignment)))


def _fault_in_group(assignment: Assignment, name: str, group: list[Check], hidden: bool, share: float) -> str:
    """Says what is wrong with a question's public or hidden checks, which carry `share` of its points."""
    kind, file = "hidden" if hidden else "public", assignment.check_paths[hidden].name
    if not group and (share or not hidden):
        return f"this question has no {kind} checks. Add a function named test_{name}__<what> to {file}."
    if share and not any(check.weight for check in group):
        return f"all of this question's {kind} checks have weight 0. Give one a weight in {file}."
    if hidden and assignment.questions[name].measure and len(group) > 1:
        return f"a question with a measure has one hidden check, which returns it. {file} has {len(group)}."
    return ""


def _read_valid_checks(assignment: Assignment, path: Path, hidden: bool) -> list[Check]:
    if not path.is_file():
        return []
    try:
        checks = read_checks(path, hidden)
    except Exception as error:
        raise CourseError(f"The checks cannot be imported.\n{fault_report(error, str(path))}") from None
    names = [node.name for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.FunctionDef)]
    fixtures = ["student", "rng", "reference"] if hidden else ["student", "rng"]
    questions = assignment.config.questions
    for check in checks:
        place = f"{path}:{check.body.__code__.co_firstlineno}: {check.function_name}"
        if names.count(check.function_name) > 1:
            raise CourseError(f"{place} is defined twice, so the first would never run. Rename one.")
        if check.question not in questions:
            advice = suggest(check.question, questions)
            raise CourseError(f"{place} names no question. Call it test_<question>__<what>. {advice}")
        if unknown := [name for name in check.parameters if name not in fixtures]:
            raise CourseError(
                f"{place} asks for '{unknown[0]}'. It can take only {', '.join(fixtures)}, "
                "and what pytest.mark.parametrize gives it."
            )
    return checks
