"""The commands that read the whole record: `term` and `log`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..files import as_argument
from .options import FOLDER, GRADED, course_option, given_root, next_step, student_in

if TYPE_CHECKING:
    from ..services.totals import Totals

_MOST_ROWS = 60


@click.command()
@click.argument("folder", metavar="TERM", type=GRADED)
@course_option
def term(folder: Path, root: Path | None) -> None:
    """Total the term. TERM is a folder with one output folder for each assignment."""
    from ..services.opening import open_term
    from ..services.totals import write_term

    totals = write_term(open_term(folder, given_root(root)))
    print_term(folder, totals)
    if any((row.held or row.flagged) and not row.has_left for row in totals.rows):
        next_step(f"the page says what each total waits for. Then: mlcourse serve {as_argument(folder)}")
    else:
        next_step(f"mlcourse export LMS {as_argument(folder)} SHEET --column TITLE")


def print_term(folder: Path, totals: "Totals") -> None:
    """Prints the totals of a small class, and for any class the counts and the files."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from ..checkkit.authoring.display import tidy

    rows = totals.rows
    if len(rows) <= _MOST_ROWS:
        table = Table("student", "name", "slip days", "total", "letter", box=box.SIMPLE_HEAD)
        for column in table.columns[2:4]:
            column.justify = "right"
        for row in rows:
            letter = "left" if row.has_left else "held" if row.held else row.letter
            total = "" if row.provisional else totals.shown(row.total)
            cells = (row.student, row.name, str(row.slip_days_used), total, letter)
            table.add_row(*(Text(tidy(cell, 40)) for cell in cells))
        Console().print(table)
    click.echo(f"Totalled {', '.join(name for name in totals.columns if name not in totals.not_graded)}.")
    if totals.not_graded:
        click.echo(f"Not graded yet, so in no total: {', '.join(totals.not_graded)}.")
    if provisional := sum(row.held and not row.has_left for row in rows):
        click.echo(f"Totals that wait for a mark or a decision, and are not exported: {provisional}")
    if flagged := sum(bool(row.flagged) and not row.has_left for row in rows):
        click.echo(f"Totals that an open flag may yet change: {flagged}")
    if behind := sum(bool(row.behind) for row in rows):
        click.echo(f"Students who are falling behind: {behind}")
    click.echo(f"Totals: {folder / 'term.csv'}\nPage: {folder / 'term.html'}")


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
@click.argument("student", required=False)
@click.option("--save-files", "target", type=FOLDER, help="Write every attempt's files to this folder.")
@course_option
def log(folder: Path, student: str | None, target: Path | None, root: Path | None) -> None:
    """List the decisions in an output folder, or one STUDENT's attempts and decisions."""
    from ..services.log import attempt_lines, decision_lines, save_files
    from ..services.opening import open_gradebook
    from ..text import printable

    book = open_gradebook(folder, given_root(root))
    student = student and student_in(book, student)
    lines = list(attempt_lines(book, student)) if student else []
    for line in lines + (list(decision_lines(book, student)) or ["No decisions yet."]):
        click.echo(printable(line))
    if target:
        save_files(book, student, target)
        click.echo(f"The files are in {target}")
    next_step(f"to decide or undo something, mlcourse serve {as_argument(folder)}")


COMMANDS = (term, log)
