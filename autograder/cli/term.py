"""The commands that read the ledger: `term` and `log`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..files import as_argument
from .options import FOLDER, GRADED, course_option, given_root, student_in, warn

if TYPE_CHECKING:
    from ..gradebook.term import Term
    from ..policy.totals import TermRow

_MOST_ROWS = 60


@click.command()
@click.argument("folder", metavar="TERM", type=GRADED)
@course_option
def term(folder: Path, root: Path | None) -> None:
    """Total the term. TERM is a folder with one output folder for each assignment."""
    from ..batch.current import course_of_term
    from ..batch.term import write_term

    opened, rows = write_term(course_of_term(folder, given_root(root)), folder)
    print_term(opened, rows)
    if any((row.held or row.flagged) and not row.has_left for row in rows):
        click.echo(
            f"Next: the page says what each total waits for. Then: mlcourse serve {as_argument(folder)}"
        )
    else:
        click.echo(f"Next: mlcourse export LMS {as_argument(folder)} SHEET --column TITLE")


def print_term(opened: "Term", rows: list["TermRow"]) -> None:
    """Prints the totals of a small class, and for any class the counts, the files and the warnings."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from ..checkkit.authoring.display import tidy
    from ..lms.sheets.cells import decimal

    if len(rows) <= _MOST_ROWS:
        table = Table("student", "name", "slip days", "total", "letter", box=box.SIMPLE_HEAD)
        for column in table.columns[2:4]:
            column.justify = "right"
        for row in rows:
            letter = "left" if row.has_left else "provisional" if row.held else row.letter
            cells = (row.student, row.name, str(row.slip_days_used), decimal(row.total, 2), letter)
            table.add_row(*(Text(tidy(cell, 40)) for cell in cells))
        Console().print(table)
    click.echo(f"Totalled {', '.join(name for name in opened.columns if name not in opened.not_graded)}.")
    if opened.not_graded:
        click.echo(f"Not graded yet, so in no total: {', '.join(opened.not_graded)}.")
    if provisional := sum(row.held and not row.has_left for row in rows):
        click.echo(f"Totals that wait for a mark or a decision, and are not exported: {provisional}")
    if flagged := sum(bool(row.flagged) and not row.has_left for row in rows):
        click.echo(f"Totals that an open flag may yet change: {flagged}")
    if behind := sum(bool(row.behind) for row in rows):
        click.echo(f"Students who are falling behind: {behind}")
    click.echo(f"Totals: {opened.folder / 'term.csv'}\nPage: {opened.folder / 'term.html'}")
    for warning in opened.warnings:
        warn(warning)


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
@click.argument("student", required=False)
@click.option("--save-files", "target", type=FOLDER, help="Write every attempt's files to this folder.")
@course_option
def log(folder: Path, student: str | None, target: Path | None, root: Path | None) -> None:
    """List the decisions in an output folder, or one STUDENT's attempts and decisions."""
    from ..batch.current import open_folder
    from ..gradebook import journal
    from ..gradebook.grades import printable

    book = open_folder(folder, given_root(root))
    lines, decisions, students = [], book.log(), list(book.ledger.attempts)
    if student:
        students = [student_in(book, student)]
        lines = list(journal.attempt_lines(book, students[0]))
        about = (students[0], book.seats[students[0]].shares or students[0])
        decisions = [decision for decision in decisions if decision.student in about]
    zone = book.assignment.course.config.timezone
    for line in lines + ([journal.decision_line(d, zone) for d in decisions] or ["No decisions yet."]):
        click.echo(printable(line))
    if target:
        for id in students:
            for attempt in book.attempts(id):
                journal.save_files(book, id, attempt, target)
        click.echo(f"The files are in {target}")
    click.echo(f"Next: to decide or undo something, mlcourse serve {as_argument(folder)}")


COMMANDS = (term, log)
