"""The commands for keeping a course of one's own: `init`, `reschedule` and `updates`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..files import as_argument
from .options import FOLDER, course_option, given_root, open_course, warn

if TYPE_CHECKING:
    from ..authoring.scaffold.updates import Update
    from ..course import Course


@click.command()
@click.argument("folder", type=FOLDER)
@click.argument("ids", nargs=-1)
def init(folder: Path, ids: tuple[str, ...]) -> None:
    """Start a course of your own in FOLDER, with the shipped assignments IDS, or all of them.

    It gets a fresh secret seed. If FOLDER is a course already, the assignments are added to it.
    """
    from ..authoring.scaffold.start import start_course
    from ..course import Course

    added = start_course(folder, ids, Course.shipped())
    click.echo(f"Put {', '.join(added)} in {folder}. Keep it private: it holds the solutions and the seed.")
    click.echo(
        "Next, in that folder: put it under version control, set the name and time zone in grading.yml, and "
        "run: mlcourse reschedule FIRST_DUE_DATE"
    )


@click.command()
@click.argument("first_due", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD")
@click.option("--new-seed", is_flag=True, help="Also draw a new seed, and so new hidden inputs.")
@course_option
def reschedule(first_due: datetime, new_seed: bool, root: Path | None) -> None:
    """Start a new offering: move the first due date to this day, and every other by as many days."""
    from ..authoring.scaffold.dates import reschedule

    course = _own_course(root)
    moves = reschedule(course, first_due.date(), new_seed)
    width = max(len(move.assignment) for move in moves)
    for move in moves:
        note = "  (hidden checks are hidden again)" if move.was_released else ""
        days = f"{move.before:%a %Y-%m-%d} -> {move.after:%a %Y-%m-%d %H:%M}"
        click.echo(f"{move.assignment:{width}}  {days}{note}")
    if moves[0].before.weekday() != moves[0].after.weekday():
        warn("The days of the week have changed.")
    if new_seed:
        click.echo("The seed in grading.yml is new.")
        if variable := course.config.seed_env:
            click.echo(f"Where {variable} is set it replaces that seed, so change it too.")
    click.echo("Terms that are graded already keep their dates and seed. Grade this one into a new folder.")
    click.echo("Next: look for holidays in grading.yml, then run mlcourse verify and mlcourse handout.")


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--diff", is_flag=True, help="Show the release's changes line by line.")
@click.option("--take", is_flag=True, help="Copy in the changed files that you have not edited.")
@click.option("--merged", is_flag=True, help="Stop listing changes to files that you have edited.")
@course_option
def updates(ids: tuple[str, ...], diff: bool, take: bool, merged: bool, root: Path | None) -> None:
    """Show what the installed release changed in the shipped assignments. Your edits are never replaced."""
    from ..authoring.scaffold.updates import find_updates, mark_merged, take_updates
    from ..course import Course

    course, shipped = _own_course(root), Course.shipped()
    left = []
    for name in [assignment.id for assignment in course.assignments(ids)]:
        if not (found := find_updates(Course.open(course.root).assignment(name), shipped)):
            continue
        click.secho(name, bold=True)
        for update in found:
            click.echo(f"  {update.verb:8} {update.name}: {_state(update, take, merged)}")
            if diff:
                click.echo(update.diff())
        if take:
            take_updates(course.assignment(name), shipped, found)
            found = [update for update in found if update.edited]
        if merged:
            mark_merged(course.assignment(name), shipped, found)
            found = [update for update in found if not update.edited]
        left += found
    if others := [name for name in shipped.config.assignments if name not in course.config.assignments]:
        add = f"mlcourse init {as_argument(course.root)} ID"
        click.echo(f"The release also has {', '.join(others)}. To add one: {add}")
    click.echo(_next_step(left, take or merged))


def _state(update: "Update", take: bool, merged: bool) -> str:
    if update.edited:
        return "marked as merged" if merged else "yours differs, and is kept"
    return "taken" if take else "you have not edited it"


def _next_step(left: "list[Update]", changed: bool) -> str:
    if any(not update.edited for update in left):
        return (
            "Next: mlcourse updates --diff to read the changes, and --take for the files you have not edited."
        )
    if left:
        return "Next: merge by hand what mlcourse updates --diff shows, then run mlcourse updates --merged."
    return "Next: mlcourse verify, then mlcourse handout." if changed else "Your assignments are up to date."


def _own_course(root: Path | None) -> "Course":
    """Opens the course, but never falls back on the installed copy, which these commands would change."""
    from ..course.model import nearest_course

    if not (given_root(root) or nearest_course()):
        raise click.ClickException(
            "There is no grading.yml here or above. Start a course: mlcourse init FOLDER"
        )
    return open_course(root)


COMMANDS = (init, reschedule, updates)
