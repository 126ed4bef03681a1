"""Options that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ..course import Course
    from ..gradebook import Gradebook

FOLDER = click.Path(file_okay=False, path_type=Path)
GRADED = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

course_option = click.option(
    "--course", "root", type=FOLDER, metavar="DIR", help="The folder with grading.yml. [default: the nearest]"
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1),
    default=lambda: len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
    help="Processes to use. [default: one for each core]",
)


def given_root(root: Path | None) -> Path | None:
    """--course may stand before or after the command's name."""
    return root or click.get_current_context().find_root().obj


def open_course(root: Path | None) -> "Course":
    """Opens the course that --course names, or else the nearest."""
    from ..course import Course

    return Course.find(given_root(root))


def student_in(book: "Gradebook", typed: str) -> str:
    """Returns the id in grades.csv of the student with any id that was typed."""
    from ..gradebook.adjustments import Directory

    try:
        return Directory(book.seats.values()).require(typed)
    except ValueError as fault:
        raise click.BadParameter(str(fault), param_hint="STUDENT") from None


def warn(text: str) -> None:
    """Prints a warning on standard error."""
    click.secho(f"Warning: {text}", fg="yellow", err=True)
