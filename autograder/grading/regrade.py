"""Works out which questions of an earlier result still stand after the checks have been edited."""

import ast
from collections import defaultdict

from ..checkkit.protocol.rules import Rules
from ..checkkit.trusted.runner import question_of
from ..course import Assignment
from ..policy.results import QuestionResult, Result
from ..text import digest


def check_versions(assignment: Assignment) -> dict[str, str]:
    """Digests each question's own checks, with all the code that any check could use."""
    if assignment.is_notebook:  # its tests run in one namespace, in order
        return {}
    shared, own = [path.read_bytes().hex() for path in assignment.given_paths], defaultdict(list)
    for path in assignment.check_paths:
        tree = ast.parse(path.read_bytes() if path.is_file() else "")
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test_") and node.name not in used:
                own[question_of(node.name)].append([path.name, ast.unparse(node)])
            else:
                shared.append(f"{path.name} {ast.unparse(node)}")
    return {name: digest([shared, own[name]]) for name in assignment.questions}


def still_standing(earlier: Result, versions: dict[str, str], rules: Rules) -> dict[str, QuestionResult]:
    """Returns the questions whose checks are unchanged, as are those of all that they depend on."""
    same = {
        name: question
        for name, question in earlier.questions.items()
        if question.version == versions.get(name)
        and all(outcome.status != "error" for outcome in question.outcome.checks)
    }
    changed = versions.keys() - same.keys()
    return {name: same[name] for name in same if changed.isdisjoint(rules.questions[name].needs)}


def public_checks_agree(earlier: Result, later: Result) -> bool:
    """Says whether the public checks went as before. They may not if code relies on an earlier call."""

    def statuses(result: Result) -> dict[str, str]:
        return {o.check: o.status for question in result.questions.values() for o in question.outcome.public}

    before = statuses(earlier)
    return all(before.get(check, status) == status for check, status in statuses(later).items())
