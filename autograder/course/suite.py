"""An assignment's checks, validated, with what each is worth."""

import ast
from dataclasses import dataclass, replace
from pathlib import Path

from ..checkkit.trusted.runner import Check, fault_report, read_checks
from ..errors import CourseError
from .imported import import_command, staleness
from .model import CONFIG_NAME, Assignment
from .private_data import refuse_private_data_in_public
from .reading import Problem, located, suggest
from .reference import among_files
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
        try:
            shares = _shares(assignment, name, checks[name])
            points |= {check: question.points * share for check, share in shares.items()}
        except CourseError as fault:
            problems.append(((*place, "questions", name), str(fault)))
    if problems:
        raise located(assignment.course.root / CONFIG_NAME, problems)
    return Suite(checks, points, parameters)


def _notebook_suite(assignment: Assignment) -> Suite:
    """Shares each question's points among its tests as the notebook does."""
    again = f"Run: {import_command(assignment)}"
    if fault := staleness(assignment):
        raise CourseError(fault)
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


def _shares(assignment: Assignment, name: str, checks: list[Check]) -> dict[str, float]:
    """Gives each check its share of the question: as its `@points` say, or else of what those leave."""
    rules, total = assignment.rules.questions[name], assignment.config.questions[name].points
    public, hidden = ([check for check in checks if check.hidden == side] for side in (False, True))
    for group, kind in [(public, "public"), *[(hidden, "hidden")] * bool(rules.measure)]:
        if not group:
            raise CourseError(
                f"this question has no {kind} checks. Add a function named test_{name}__<what> "
                f"to test_{kind}.py."
            )
    if rules.measure and len(hidden) > 1:
        raise CourseError(
            f"a question with a measure has one hidden check, which returns it. "
            f"test_hidden.py has {len(hidden)}."
        )
    fixed = {check.name: check.points for check in checks if check.points is not None}
    left = round(total - sum(fixed.values()), 6)
    if left < 0 or (left and len(fixed) == len(checks)):
        raise CourseError(
            f"its checks' @points add up to {total - left:g}, not {total:g}. Change one or the other."
        )
    shares = {check: worth / (total or 1) for check, worth in fixed.items()}
    public, hidden = ([check for check in group if check.name not in fixed] for group in (public, hidden))
    hidden_share = 1 if rules.form_only else assignment.hidden_share
    hidden_share = hidden_share if public and hidden else bool(hidden)
    for group, kind, share in ((public, "public", 1 - hidden_share), (hidden, "hidden", hidden_share)):
        weights = sum(check.weight for check in group)
        if group and share and not weights and (left or not fixed):
            raise CourseError(
                f"all of this question's {kind} checks have weight 0. Give one a weight in test_{kind}.py."
            )
        rest = left / total if fixed and total else 1
        shares |= {check.name: rest * share * check.weight / (weights or 1) for check in group}
    return shares


def _read_valid_checks(assignment: Assignment, path: Path, hidden: bool) -> list[Check]:
    if not path.is_file():
        return []
    try:
        with among_files(assignment):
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
