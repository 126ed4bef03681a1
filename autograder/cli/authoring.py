"""The instructor's commands: `handout`, `bundle`, `new` and `import`."""

from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import click

from .options import FILE, FOLDER, course_option, given_root, open_course, warn

if TYPE_CHECKING:
    from ..course import Assignment


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--out", type=FOLDER, default="handouts", show_default=True, help="Where to build.")
@click.option(
    "--check", is_flag=True, help="Build nothing. Fail if starter code, a task table or a figure is stale."
)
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
    for assignment in up_to_date(assignments):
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
    for assignment in up_to_date(course.assignments(ids)):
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


@click.command("import")
@click.argument("notebook", type=FILE)
@click.option("--id", required=True, help="The assignment's id in the course, such as hw1.")
@course_option
def import_(notebook: Path, id: str, root: Path | None) -> None:
    """Add an otter-assign or nbgrader notebook to the course, and start a course if there is none here."""
    from ..course.model import nearest_course

    _import(given_root(root) or nearest_course() or Path.cwd(), notebook, id)
    click.echo(f"Next: mlcourse verify {id}, for advice on the tests, or: mlcourse handout {id}")


def _import(root: Path, notebook: Path, id: str) -> "Assignment":
    from ..authoring.importing.run import import_notebook

    report = import_notebook(root, notebook, id)
    assignment, tests = report.assignment, report.assignment.plan.tests
    click.echo(
        f"Imported {notebook.name} as {id}, worth {assignment.max_score:g} points, "
        f"into {assignment.course.root}"
    )
    facts = {
        "Tested questions": f"{len(assignment.config.questions)}, with {len(tests)} tests, "
        f"{sum(test.hidden for test in tests)} of them hidden",
        "Written questions": ", ".join(assignment.written),
        "Libraries": ", ".join(assignment.libraries),
        "Files for students": _some(list(assignment.files)),
        "Files for hidden tests alone": _some(list(assignment.private_files)),
    }
    click.echo("".join(f"  {name}: {text}\n" for name, text in facts.items() if text), nl=False)
    for note in report.notes:
        click.secho(note, fg="yellow")
    for fault in report.faults:
        click.secho(indent(fault, "    ").lstrip(), fg="red")
    if report.faults:
        warn(
            f"The solution passes {len(tests) - len(report.faults)} of {len(tests)} tests. If the others "
            "pass in Jupyter here, they cannot cross the trust boundary. Work that fails one is held "
            "for staff. Change the test, or give its question 'dropped: true' in grading.yml."
        )
    elif tests:
        click.echo("The solution passes every test.")
    return assignment


def _some(names: list[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")


def up_to_date(assignments: list["Assignment"]) -> list["Assignment"]:
    """Imports again each assignment whose notebook has changed."""
    from ..course.imported import is_stale

    return [
        _import(a.course.root, a.notebook_path, a.id) if a.is_notebook and is_stale(a) else a
        for a in assignments
    ]


COMMANDS = (handout, bundle, new, import_)
