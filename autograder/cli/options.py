"""Options that several commands share."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..text import printable

if TYPE_CHECKING:
    from ..course import Course
    from ..services.gradebook import Gradebook

FOLDER = click.Path(file_okay=False, path_type=Path)
GRADED = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

course_option = click.option(
    "--course", "root", type=FOLDER, metavar="DIR", help="The folder with grading.yml. [default: the nearest]"
)
overwrite_option = click.option(
    "--overwrite",
    multiple=True,
    metavar="ID",
    help="Replace this student's grade in the LMS, whoever set it. May be repeated, or be 'all'.",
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
    try:
        return book.directory().require(typed)
    except ValueError as fault:
        raise click.BadParameter(str(fault), param_hint="STUDENT") from None


class Warnings(logging.Handler):
    """Holds what a command logs until it has printed its results, so that no table scrolls a warning away."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._texts: dict[str, bool] = {}  # each with whether it has been printed
        self.at_once = False

    def emit(self, record: logging.LogRecord) -> None:
        """Notes a warning, once however often it is logged."""
        if self.at_once:
            warn(self.format(record))
        else:
            self._texts.setdefault(record.getMessage(), False)

    def flush(self) -> None:
        """Prints the warnings that are waiting."""
        for text in [text for text, is_printed in self._texts.items() if not is_printed]:
            self._texts[text] = True
            warn(text)


def warnings() -> Warnings:
    """Returns the running command's warnings."""
    handler: Warnings = click.get_current_context().meta["warnings"]
    return handler


def next_step(text: str, err: bool = False) -> None:
    """Ends a command: prints its warnings, then what to do next."""
    warnings().flush()
    click.echo(f"Next: {text}", err=err)


def warn(text: str) -> None:
    """Prints a warning on standard error."""
    click.secho("Warning: " + "\n".join(map(printable, text.split("\n"))), fg="yellow", err=True)
