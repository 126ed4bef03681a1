"""Digests of all that a result depends on, so that only what changed is graded again."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from ..checkkit.protocol.rules import Code
from ..course import Assignment
from ..text import digest

# Raise this in a release that can give the same work another score. The next `grade` then regrades.
GRADER_VERSION = "3"
WRITTEN = "written questions"
_CHANGE_SCORES = ("checks", "reference", "data", "seed", "limits", "questions")


def course_inputs(assignment: Assignment, seed: str) -> dict[str, str]:
    """Digests each part of the course that a result depends on, by the name that staff are told."""
    questions = [
        [name, question.model_dump(exclude={"title", "points"}, exclude_defaults=True)]
        for name, question in assignment.config.questions.items()
    ]
    points = {name: float(question.points) for name, question in assignment.questions.items()}
    files = assignment.files | assignment.private_files
    return {
        "checks": _files([*assignment.check_paths, *assignment.given_paths]),
        "reference": _files([assignment.solution_path]),
        "known mistakes": _files([assignment.mistakes_path]),
        "data": _files([*assignment.data_paths, *assignment.private_data_paths, *files.values()]),
        "seed": digest(seed),
        "limits": digest([assignment.limits.model_dump(exclude_defaults=True), assignment.libraries]),
        "questions": digest([questions, points, assignment.hidden_share, assignment.carry_forward]),
        WRITTEN: digest({name: question.title for name, question in assignment.written.items()}),
        "mlcourse version": GRADER_VERSION,
    }


def version_of(inputs: dict[str, str]) -> str:
    """Returns the version of the checks. A result from another version does not count."""
    return digest([inputs.get(name) for name in _CHANGE_SCORES])


def code_digest(code: Code | None) -> str:
    """Digests the code that is graded, whatever its file is called."""
    return digest(code and [code.source, sorted(code.helpers.items()), sorted(code.files.items())])


def differences(old: dict[str, str], new: dict[str, str]) -> list[str]:
    """Names the inputs in `new` that are not as in `old`."""
    return [name for name in new if old.get(name) != new[name]]


def _files(paths: Iterable[Path]) -> str:
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()])
