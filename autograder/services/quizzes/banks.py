"""Keeps each assignment's problems loaded, for as long as their files stay the same."""

import threading
from pathlib import Path

from ...course import Assignment, Course
from ...quizzes.bank import Bank, generator
from ...quizzes.items import Item

_banks: dict[Path, tuple[object, Bank]] = {}
_lock = threading.Lock()


def bank_of(assignment: Assignment) -> Bank:
    """Returns an assignment's problems. Raises `CourseError` for a fault in them."""
    paths = (assignment.problems_path, assignment.solution_path, assignment.mistakes_path)
    stamp = [
        assignment.config,
        *((s.st_mtime_ns, s.st_size) for p in paths if p.exists() and (s := p.stat())),
    ]
    with _lock:
        if _banks.get(paths[0], (None,))[0] != stamp:
            _banks[paths[0]] = stamp, Bank(assignment)
        return _banks[paths[0]][1]


def draw(course: Course, problem: str, *lot: object) -> Item:
    """Draws the problem "assignment/name", with numbers that depend on the lot."""
    assignment, _, name = problem.partition("/")
    return bank_of(course.assignment(assignment)).draw(name, generator(problem, *lot))
