"""`mlcourse quiz`."""

from pathlib import Path

import click

from .options import course_option, next_step, open_course


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option(
    "--copies",
    type=click.IntRange(1, 1000),
    default=1,
    metavar="N",
    help="How many copies to print, each with its own numbers.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="Where to write.",
)
@click.option("--seed", default="", metavar="TEXT", help="Any text gives other numbers.")
@course_option
def quiz(ids: tuple[str, ...], copies: int, out: Path, seed: str, root: Path | None) -> None:
    """Put every hand problem of these assignments on paper, with a key."""
    from ..course.model import SHIPPED_SEED
    from ..services.quizzes.printing import write_quiz
    from ..text import count_of

    course = open_course(root)
    count = write_quiz(course.assignments(tuple(dict.fromkeys(ids))), copies, out, seed)
    click.echo(f"Wrote {copies} {'copy' if copies == 1 else 'copies'} of {count_of(count, 'problem')}.")
    click.echo(f"  to print             {out / 'print.html'}")
    click.echo(f"  the answers          {out / 'key.csv'}")
    click.echo(f"  worked, for markers  {out / 'key.html'}")
    if course.seed == SHIPPED_SEED and not seed:
        click.echo("The course's seed is public, so anyone can make this key. For a real quiz, give --seed.")
    next_step("open print.html in a browser, and print it")
