"""`mlcourse reschedule`: moves every due date to a new term."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import count

from ...course import Course
from ...course.model import CONFIG_NAME
from ...errors import CourseError
from ...files import write_atomic
from ..readme import current_readme, readme_path
from .config_text import Edit, assignment_nodes, entries, is_valid, replaced, with_new_seed, with_offering

_DAY = re.compile(r"\d{4}-\d\d?-\d\d?")


@dataclass(frozen=True)
class DateMove:
    """One assignment's due date, before and after."""

    assignment: str
    before: datetime
    after: datetime
    was_released: bool


def reschedule(course: Course, first_due: date, new_seed: bool) -> list[DateMove]:
    """Moves the earliest due date to `first_due`, and the rest by as many days. Times of day stay.

    It starts a new offering, and keeps the old one's grading.yml for its term. Hidden checks are hidden
    again, and the handouts' task tables follow.
    """
    path = course.root / CONFIG_NAME
    due = {a.id: a.due for a in course.assignments() if a.due}
    if not due:
        raise CourseError(f"No assignment in {path} has a date. Add 'due:' to each.")
    shift = first_due - min(due.values()).date()
    try:
        text = path.read_bytes().decode("utf-8-sig")  # with its own line ends
    except UnicodeError:
        raise CourseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    text = replaced(text, _edits(text, shift, course))
    if not is_valid(text):
        raise CourseError(f"The dates in {path} could not be moved. Write each like 'due: 2027-03-14 23:59'.")
    write_atomic(course.past_config(course.config.offering), path.read_bytes())
    names = (f"{first_due}{f'.{number}' * (number > 1)}" for number in count(1))
    text = with_offering(text, next(name for name in names if not course.past_config(name).exists()))
    write_atomic(path, with_new_seed(text) if new_seed else text)
    moves = []
    for assignment in Course.open(course.root).assignments():
        if readme_path(assignment).is_file():
            write_atomic(readme_path(assignment), current_readme(assignment))
        if assignment.due:
            was_released = course.config.assignments[assignment.id].released
            moves.append(DateMove(assignment.id, due[assignment.id], assignment.due, was_released))
    return moves


def _edits(text: str, shift: timedelta, course: Course) -> list[Edit]:
    edits: list[Edit] = []
    for name, assignment in assignment_nodes(text).items():
        keys, config = entries(assignment), course.config.assignments[name]
        for key, when in (("opens", config.opens), ("due", config.due)):
            if when and key not in keys:
                raise CourseError(
                    f"'{name}' takes its date from another assignment. Give it a '{key}:' of its own."
                )
            if when:
                quote = keys[key].style or ""
                moved = _DAY.sub((when + shift).date().isoformat(), keys[key].value, count=1)
                edits.append((keys[key], f"{quote}{moved}{quote}"))
        if config.released and "released" in keys:
            edits.append((keys["released"], "false"))
    return edits
