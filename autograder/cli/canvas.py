"""`canvas pull` and `canvas push`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..files import as_argument
from .options import FOLDER, course_option, given_root, overwrite_option, warn, warnings

if TYPE_CHECKING:
    from ..lms.canvas.plan import PushPlan


@click.group()
def canvas() -> None:
    """Fetch submissions from Canvas, and return grades and feedback, through its API.

    ADDRESS is that of the assignment's page in Canvas. The access token is read from CANVAS_TOKEN.
    """


@canvas.command()
@click.argument("address")
@click.option("--out", type=FOLDER, required=True, help="Where to write. Give the same one to update it.")
def pull(address: str, out: Path) -> None:
    """Fetch the roster, groups, due dates and every attempt of the assignment whose page is at ADDRESS."""
    from ..checkkit.authoring.display import tidy
    from ..lms.canvas.client import CanvasClient
    from ..lms.canvas.pull import pull
    from ..lms.downloads.pulled import ROSTER
    from .tables import progress_bar

    with contextlib.closing(CanvasClient(address)) as client, progress_bar("Pulling") as progress:
        found = pull(client, out, progress)
    click.echo(f"'{tidy(found.title)}': {found.submitters} of {found.students} students have handed in work.")
    click.echo(f"Attempts: {found.attempts}. Groups: {found.groups}. Files fetched now: {found.downloaded}.")
    due = f"{found.due.astimezone():%Y-%m-%d %H:%M %Z}" if found.due else "none"
    click.echo(f"Due date in Canvas: {due}. Students with their own: {found.own_dates}.")
    click.echo("If grading.yml has another due date, the grades that depend on which is right will be held.")
    for warning in found.warnings:
        warn(tidy(warning, 1000))
    folder, roster = as_argument(out), as_argument(out / ROSTER)
    click.echo(f"Next: mlcourse grade ID {folder} --roster {roster} --out DIR")


@canvas.command()
@click.argument("address")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Post without asking.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--feedback/--no-feedback", default=True, help="Attach each student's page. [default: on]")
@overwrite_option
@course_option
def push(
    address: str,
    folder: Path,
    yes: bool,
    dry_run: bool,
    feedback: bool,
    overwrite: tuple[str, ...],
    root: Path | None,
) -> None:
    """Show how the grades in DIR would change the assignment at ADDRESS, then post them with feedback."""
    from ..checkkit.authoring.display import tidy
    from ..lms.canvas.client import CanvasClient
    from ..services.export import CanvasPush, bring_files_up_to_date
    from ..services.opening import open_folder
    from .tables import progress_bar

    with contextlib.closing(CanvasClient(address)) as client:
        term, book = open_folder(folder, given_root(root))
        push = CanvasPush(client, term, book, overwrite, feedback)
        plan = push.plan
        bring_files_up_to_date(term, book)
        _print_plan(plan)
        if not plan.changes:
            click.echo("There is nothing to post. Push again after the next regrade or decision.")
            return
        if dry_run:
            click.echo("Nothing was posted. Run it without --dry-run to post.")
            return
        if not yes:
            click.confirm("Post these to Canvas? Students may see them at once", abort=True)
        with progress_bar("Posting") as progress:
            done = push.post(progress)
    click.echo(f"Grades posted: {done.grades}. Feedback pages attached: {done.pages}.")
    for failure in done.failures:
        warn(tidy(failure, 1000))
    if done.failures:
        raise click.ClickException(f"Not posted: {len(done.failures)}. Put those right, and push again.")
    click.echo("Next: check Canvas's gradebook. If its grades are hidden until posted, post them there.")


def _print_plan(plan: "PushPlan") -> None:
    from ..checkkit.authoring.display import tidy

    click.echo(f"'{tidy(plan.title)}' in Canvas, out of {plan.maximum:g}")
    sections: dict[str, list[str]] = {}
    for item in plan.changes:
        grade = f"{item.old or 'none'} -> {item.new}" if item.old != item.new else f"stays {item.old}"
        line = f"{tidy(item.label)}: {grade}{', with feedback' if item.page_name else ''}"
        sections.setdefault("To post", []).append(line)
    left = [item for item in plan.items if item.left]
    for item in left:
        line = f"{tidy(item.label)}: {item.old or 'none'} in Canvas, {item.new or 'none'} here"
        sections.setdefault(f"Left alone. {item.left}", []).append(line)
    for title, lines in sections.items():
        click.echo("\n  ".join([f"{title}:", *lines]))
    same = len(plan.items) - len(plan.changes) - len(left)
    click.echo(f"{len(plan.changes)} to post, {len(left)} left alone, {same} already up to date.")
    warnings().flush()
