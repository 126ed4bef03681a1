"""The instructor's commands: `handout`, `bundle` and `new`."""

from pathlib import Path

import click

from .options import FOLDER, course_option, given_root, open_course, warn


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--out", type=FOLDER, default="handouts", show_default=True, help="Where to build.")
@click.option("--check", is_flag=True, help="Build nothing. Fail if a stub, task table or figure is stale.")
@click.option("--solutions", is_flag=True, help="Build the edition for after the deadline.")
@course_option
def handout(ids: tuple[str, ...], out: Path, check: bool, solutions: bool, root: Path | None) -> None:
    """Build what students get: a folder and a zip for each assignment."""
    from ..authoring import build_handout, refresh, stale

    assignments = open_course(root).assignments(ids)
    if check:
        if problems := [problem for assignment in assignments for problem in stale(assignment)]:
            raise click.ClickException("\n".join([*problems, "Run `mlcourse handout` to regenerate."]))
        click.echo("Stubs, task tables and figures are up to date.")
        return
    for assignment in assignments:
        for path in refresh(assignment):
            click.echo(f"Regenerated {path}")
        click.echo(f"Built {build_handout(assignment, out, solutions)}")
    if solutions:
        click.echo("Next: keep the zip from students until all work is in, as it holds the solutions.")
    else:
        click.echo("Next: give students the zip. When their work is in: mlcourse grade ID DOWNLOAD --out DIR")


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--out", type=FOLDER, default="bundles", show_default=True, help="Where to build.")
@course_option
def bundle(ids: tuple[str, ...], out: Path, root: Path | None) -> None:
    """Build autograder zips for otter and Gradescope. They hold the solutions and the seed."""
    from ..bundle.build import build_bundle

    course = open_course(root)
    for warning in course.seed_warnings():
        warn(warning)
    for assignment in course.assignments(ids):
        click.echo(f"Built {build_bundle(assignment, out)}")
    click.echo("Next: upload the zip as a Gradescope assignment's autograder, and test it on the reference.")


@click.command()
@click.argument("id")
@course_option
def new(id: str, root: Path | None) -> None:
    """Start an assignment that already passes verify, and a course if there is none here."""
    from ..authoring.new import new_assignment
    from ..course.model import nearest_course

    for path in new_assignment(given_root(root) or nearest_course() or Path.cwd(), id):
        click.echo(f"Wrote {path}")
    click.echo(f"Next: mlcourse verify {id}")


COMMANDS = (handout, bundle, new)
