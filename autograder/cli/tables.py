"""What `grade`, `export` and `demo` print."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from ..checkkit.authoring.display import tidy
from ..checkkit.trusted.wording import points
from ..files import as_argument
from ..services import grade as run
from ..services.release import still_working
from .options import next_step, warn

if TYPE_CHECKING:
    from ..demo.run import Stop
    from ..lms.sheets.export import Exported

_MOST_ROWS = 60


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[run.Progress]:
    """Redrawn from this thread, as workers are forked while it is up."""
    console = Console(stderr=True)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as bar:
        task, drawn = bar.add_task(label, total=None), 0.0

        def advance(done: int, total: int) -> None:
            nonlocal drawn
            if time.monotonic() - drawn > 0.1:
                bar.update(task, completed=done, total=total, refresh=True)
                drawn = time.monotonic()

        yield advance


def print_summary(summary: run.Summary, out: Path) -> None:
    """Prints a run's grades, or for a large class the unusual ones, then what to do next."""
    rows = summary.rows
    shown = (
        rows
        if len(rows) <= _MOST_ROWS
        else [row for row in rows if row.status != "graded" or row.in_review][:_MOST_ROWS]
    )
    table = Table("student", "name", "raw", "penalty", "score", "status", box=box.SIMPLE_HEAD)
    for column in table.columns[2:5]:
        column.justify = "right"
    for row in shown:
        numbers = [
            None if value is None else points(value)
            for value in (row.raw_score, row.penalty or None, row.final_score)
        ]
        table.add_row(
            *(
                Text(tidy(cell or "", 40))
                for cell in (row.student, row.name, *numbers, row.status + ", held" * row.held)
            )
        )
    if shown:
        Console().print(table)
    for move in sorted(summary.moves, key=lambda move: move.student):
        change = f"{points(move.before)} -> {points(move.after)}"
        click.echo(f"Moved: {tidy(move.student)} {change} (changed: {', '.join(move.because)})")
    statuses = ", ".join(
        f"{count} {status}" for status, count in Counter(row.status for row in rows).most_common()
    )
    click.echo(f"{summary.graded} graded now, {summary.unchanged} unchanged. In all: {statuses}.")
    if flagged := sum(bool(row.attention) for row in rows):
        click.echo(f"Students who need a human, listed first in the report: {flagged}")
    if held := sum(row.held for row in rows):
        causes = Counter(kind for row in rows for kind in {flag.kind for flag in row.flags if flag.holds})
        causes["unmarked"] = sum(bool(row.unmarked) for row in rows)
        listed = ", ".join(f"{cause}: {count}" for cause, count in causes.most_common() if count)
        click.echo(
            f"Grades that are held, and blank in every export, until that is settled: {held} ({listed})"
        )
    if unmarked := sum(len(row.unmarked) for row in rows if not row.shares):
        click.echo(f"Written answers to mark: {unmarked}")
    if summary.matches:
        click.echo(f"Matches between similar work, which change no score: {summary.matches}")
    if summary.set_aside:
        click.echo(f"Files set aside, with the reasons in the report: {summary.set_aside}")
    click.echo(f"Grades: {out / 'grades.csv'}\nReport: {out / 'report.html'}")
    if not summary.book.released:
        click.echo("Feedback shows public checks only. Run again with --release to show the rest.")
    elif waiting := still_working(summary.book):
        click.echo(f"Pages that show public checks only until an extension ends: {len(waiting)}")
    if flagged or unmarked:
        next_step(f"mlcourse serve {as_argument(out)}")
    else:
        next_step(f"mlcourse export LMS {as_argument(out)} SHEET")


def print_export(exported: "Exported", target: Path) -> None:
    """Prints what an export filled in, and who did not match."""
    column = f"'{tidy(exported.column)}', out of {points(exported.maximum)}"
    click.echo(f"Filled in {exported.filled} grades under {column}, in {target}")
    for names, problem in [
        (exported.unmatched_in_sheet, "In the sheet but not graded, so left as they were"),
        (exported.unmatched_in_grades, "Graded but not in the sheet, so not exported"),
    ]:
        if names:
            warn(f"{problem}: {', '.join(map(tidy, names))}")


def print_tour(stops: list["Stop"]) -> None:
    """Prints the demo's scores on the other assignments."""
    kinds = ("reference", "stub", "mistake")
    table = Table("assignment", *kinds, "diagnosed as", box=box.SIMPLE_HEAD)
    for column in table.columns[1:4]:
        column.justify = "right"
    for stop in stops:
        scores = ("" if (score := stop.scores.get(kind)) is None else points(score) for kind in kinds)
        table.add_row(*map(Text, (stop.id, *scores, stop.diagnosis)))
    Console().print(table)
