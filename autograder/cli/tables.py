"""What `grade` and `demo` print."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from ..batch import run
from ..checkkit.display import tidy
from ..checkkit.wording import points
from .options import warn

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
    rows = summary.rows
    shown = rows if len(rows) <= _MOST_ROWS else [row for row in rows if row.status != "graded"][:_MOST_ROWS]
    table = Table("student", "name", "raw", "penalty", "score", "status", box=box.SIMPLE_HEAD)
    for column in table.columns[2:5]:
        column.justify = "right"
    for row in shown:
        numbers = [
            None if value is None else points(value)
            for value in (row.raw_score, row.penalty or None, row.score)
        ]
        table.add_row(*(Text(tidy(cell or "", 40)) for cell in (row.student, row.name, *numbers, row.status)))
    if shown:
        Console().print(table)
    for move in sorted(summary.moves, key=lambda move: move.student):
        change = f"{points(move.before)} -> {points(move.after)}"
        click.echo(f"Moved: {tidy(move.student)} {change} (changed: {', '.join(move.because)})")
    statuses = ", ".join(
        f"{count} {status}" for status, count in Counter(row.status for row in rows).most_common()
    )
    click.echo(f"{summary.graded} graded now, {summary.unchanged} unchanged. In all: {statuses}.")
    click.echo(f"Grades: {out / 'grades.csv'}\nReport: {out / 'report.html'}")
    if not summary.released:
        click.echo("Feedback shows public checks only. Run again with --release to show the rest.")
    for warning in summary.warnings:
        warn(warning)
