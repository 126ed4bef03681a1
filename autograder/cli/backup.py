"""`mlcourse backup` and `restore`."""

from pathlib import Path

import click

from ..files import as_argument
from ..text import count_of
from .options import FILE, FOLDER, GRADED, course_option, given_root, next_step


@click.command()
@click.argument("folder", metavar="TERM", type=GRADED)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The file to write."
)
@course_option
def backup(folder: Path, out: Path, root: Path | None) -> None:
    """Write a term to one file: its database, every hand-in, its sheets and its course. The site may run."""
    from ..services.backup import back_up
    from ..services.opening import open_term

    attempts = back_up(open_term(folder, given_root(root)), out)
    click.echo(f"Wrote {out}, with {count_of(attempts, 'attempt')}. It holds grades and solutions.")
    next_step("keep it somewhere private, on another machine.")


@click.command()
@click.argument("file", type=FILE)
@click.argument("folder", metavar="TERM", type=FOLDER)
@course_option
def restore(file: Path, folder: Path, root: Path | None) -> None:
    """Make a term in a new folder from a backup. With MLCOURSE_DATABASE_URL set, it goes into PostgreSQL."""
    from ..services import backup

    term = backup.restore(file, folder, given_root(root))
    click.echo(f"Restored {term.course.config.course}, with {count_of(len(term.books), 'assignment')}.")
    next_step(f"mlcourse serve {as_argument(folder)}")


COMMANDS = [backup, restore]
