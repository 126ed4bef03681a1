"""Which course a term uses, its seed, and the copy of the course that the term keeps."""

import contextlib
import logging
import os
import secrets
from dataclasses import replace
from pathlib import Path

from ..course import Assignment, Course
from ..course.model import CONFIG_NAME, SHIPPED_SEED
from ..course.reading import read_config
from ..db import models
from ..errors import CourseError
from ..files import write_atomic

KEPT = "course"  # the copy's folder, among the staff's files
log = logging.getLogger(__name__)


def new_term(course: Course, folder: Path, seed: str = "") -> models.Term:
    """Returns the row for a term of this course. One with the published seed gets a secret one."""
    seed = seed or (secrets.token_hex(16) if course.seed == SHIPPED_SEED else course.seed)
    config = course.config
    row = models.Term(
        course_name=config.course, offering=config.offering, seed=seed, course_seed=config.seed or ""
    )
    _point_at(row, course, folder)
    return row


def find_course(row: models.Term, folder: Path, staff: Path, given: Path | None) -> tuple[Course, bool]:
    """Returns the term's course with the term's seed, and whether that offering is over.

    It brings `row` and the copy of grading.yml up to date. The current folder plays no part.
    """
    kept = staff / KEPT
    if given and given.resolve() == kept.resolve():
        return _with_seed(Course.open(kept), row.seed), False
    live = _live_course(row, folder, given)
    if live and live.config.offering != row.offering and _is_unused_site(row):
        row.offering = live.config.offering
    if live and live.config.offering == row.offering:
        _point_at(row, live, folder)
        _follow_seed(row, live)
        write_atomic(kept / CONFIG_NAME, (live.root / CONFIG_NAME).read_bytes())
        return _with_seed(live, row.seed), False
    if live is None:
        log.warning(
            "The course is no longer in %s, so the term's own copy is used. If it has moved, give --course.",
            row.course_path,
        )
    elif (last := live.past_config(row.offering)).is_file():
        write_atomic(kept / CONFIG_NAME, last.read_bytes())
    return _with_seed(Course.open(kept), row.seed), live is not None


def _is_unused_site(row: models.Term) -> bool:
    """Says whether a site has been set up, but holds no work or score that new dates could change."""
    is_set_up = row.site_url or models.Enrolment.objects.filter(user__isnull=False).exists()
    is_used = models.Attempt.objects.exists() or models.Paper.objects.exists()
    return bool(is_set_up) and not is_used and not models.Import.objects.filter(kind="scores").exists()


def _live_course(row: models.Term, folder: Path, given: Path | None) -> Course | None:
    if given:
        course = Course.open(given)
        if course.config.course != row.course_name and str(course.root) != row.course_path:
            raise CourseError(
                f"{folder} is a term of '{row.course_name}', and {given} is '{course.config.course}'. Leave "
                "out --course, or grade into another term's folder."
            )
        return course
    # A course and its term that were copied or moved together stay together.
    beside = (folder / row.course_relative_path).resolve()
    if row.course_relative_path and str(beside) != row.course_path and (beside / CONFIG_NAME).is_file():
        course = Course.open(beside)
        if course.config.course == row.course_name or folder.is_relative_to(beside):
            return course
    return Course.open(Path(row.course_path)) if Path(row.course_path, CONFIG_NAME).is_file() else None


def _point_at(row: models.Term, course: Course, folder: Path) -> None:
    row.course_name, row.course_path, row.course_relative_path = course.config.course, str(course.root), ""
    with contextlib.suppress(ValueError):  # on another drive
        row.course_relative_path = Path(os.path.relpath(course.root, folder)).as_posix()


def _follow_seed(row: models.Term, course: Course) -> None:
    """Takes a seed that staff have newly set. A variable that is merely not set this time changes nothing."""
    config = course.config
    from_variable = os.environ.get(config.seed_env, "") if config.seed_env else ""
    edited = config.seed if config.seed != row.course_seed else ""
    if (given := from_variable or edited) and given != SHIPPED_SEED:
        row.seed = given
    row.course_seed = config.seed or ""


def _with_seed(course: Course, seed: str) -> Course:
    return replace(course, config=course.config.model_copy(update={"seed": seed, "seed_env": None}))


def assignment_of(course: Course, row: models.Assignment) -> Assignment:
    """Returns an assignment with the seed that the term grades it with."""
    return (_with_seed(course, row.seed) if row.seed else course).assignment(row.name)


def as_offered(course: Course, offering: str) -> Course:
    """Returns the course with the settings that an earlier offering ended with, if it has moved on."""
    past = course.past_config(offering)
    is_over = course.config.offering != offering and past.is_file()
    return replace(course, config=read_config(past)) if is_over else course


def course_files(assignment: Assignment) -> list[Path]:
    """Lists the files that grading, marking and quizzes read."""
    own = [path for path in sorted(assignment.folder.rglob("*")) if "__pycache__" not in path.parts]
    solutions = sorted(assignment.solution_path.parent.glob(f"{assignment.id}.*"))
    others = [assignment.solution_path, assignment.mistakes_path, assignment.written_path]
    others.append(assignment.problems_path)
    others += [*assignment.alternative_paths, *assignment.data_paths, *assignment.private_data_paths]
    return [path for path in dict.fromkeys([*own, *solutions, *others]) if path.is_file()]


def keep_files(assignment: Assignment, staff: Path) -> None:
    """Copies an assignment's files into the term, to grade it again whatever the course becomes."""
    root, kept = assignment.course.root, staff / KEPT
    if root == kept.resolve():
        return
    copies = {kept / path.relative_to(root): path for path in course_files(assignment)}
    for copy, path in copies.items():
        write_atomic(copy, path.read_bytes())
    for gone in set(course_files(Assignment(replace(assignment.course, root=kept), assignment.id))) - set(
        copies
    ):
        gone.unlink(missing_ok=True)
