"""Digests of all that a result depends on, so that a run grades only what changed."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from ..course import Assignment
from ..course.work import Work

_PACKAGE = Path(__file__).parents[1]
_GRADING_CODE = ("checkkit", "course", "grading", "sandbox")


def course_inputs(assignment: Assignment, seed: str) -> dict[str, str]:
    """Digests each part of the course that a result depends on, by the name that staff are told."""
    rules = assignment.rules
    questions = {name: asdict(question) for name, question in rules.questions.items()}
    files = assignment.files | assignment.private_files
    return {
        "checks": _files([*assignment.check_paths, *assignment.given_paths]),
        "reference": _files([assignment.solution_path]),
        "known mistakes": _files([assignment.mistakes_path]),
        "data": _files([*assignment.data_paths, *assignment.private_data_paths, *files.values()]),
        "seed": _digest(seed),
        "limits": _digest([assignment.limits.model_dump(), rules.libraries]),
        "questions": _digest([questions, rules.hidden_share, assignment.carry_forward]),
        "mlcourse version": _files(
            p for name in _GRADING_CODE for p in sorted((_PACKAGE / name).rglob("*.py"))
        ),
    }


def submission_input(work: Work) -> dict[str, str]:
    """Digests the code that is graded."""
    return {"submission": _digest(work.code and asdict(work.code))}


def differences(old: dict[str, str], new: dict[str, str]) -> list[str]:
    """Names the inputs in `new` that are not as in `old`."""
    return [name for name in new if old.get(name) != new[name]]


def _files(paths: Iterable[Path]) -> str:
    return _digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]
