"""The TA's commands: `grade`, `export`, `pack` and `replay`, and `demo`, which shows them at work."""

from pathlib import Path

import click

from ..errors import CourseError
from ..files import as_argument
from .options import (
    FILE,
    FOLDER,
    GRADED,
    course_option,
    given_root,
    jobs_option,
    open_course,
    student_in,
    warn,
)

_LMS = click.Choice(["canvas", "moodle", "blackboard", "brightspace"], case_sensitive=False)


@click.command()
@click.argument("id")
@click.argument("path", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--out", type=FOLDER, required=True, help="The output folder. Give the same one to regrade.")
@click.option("--roster", type=FILE, help="A class list, so that those who submitted nothing get a row.")
@click.option(
    "--adjustments",
    type=FILE,
    multiple=True,
    help="A sheet of extensions, overrides and marks, beside OUT/adjustments.csv. May be repeated.",
)
@click.option("--force", is_flag=True, help="Grade everyone again, although nothing has changed.")
@click.option("--student", "students", metavar="ID", multiple=True, help="Grade only them. May be repeated.")
@click.option("--release/--no-release", default=None, help="Show hidden checks in feedback. Remembered.")
@click.option(
    "--search/--no-search",
    default=True,
    help="In each failed question, look for the line to change and a small case. Changes no score.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@jobs_option
@course_option
def grade(
    id: str,
    path: Path | None,
    out: Path,
    roster: Path | None,
    adjustments: tuple[Path, ...],
    force: bool,
    students: tuple[str, ...],
    release: bool | None,
    search: bool,
    scheduler: str | None,
    jobs: int,
    root: Path | None,
) -> None:
    """Grade one submission, a folder of them, or an LMS download. With no PATH, grade what OUT keeps."""
    from ..batch.run import Options, grade_class
    from .tables import print_summary, progress_bar

    assignment = open_course(root).assignment(id)
    options = Options(
        jobs=jobs,
        roster=roster,
        adjustments=adjustments,
        release=release,
        scheduler=scheduler,
        force=force,
        students=students,
        search=search,
    )
    with progress_bar(f"Grading {id}") as progress:
        summary = grade_class(assignment, path, out, options, progress)
    print_summary(summary, out)


@click.command()
@click.argument("lms", type=_LMS)
@click.argument("folder", metavar="DIR", type=GRADED)
@click.argument("sheet", type=FILE)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: DIR/<lms>-import.csv]"
)
@click.option("--column", help="The column to fill, when the sheet has several that could be meant.")
@course_option
def export(
    lms: str, folder: Path, sheet: Path, out: Path | None, column: str | None, root: Path | None
) -> None:
    """Fill in the grade SHEET downloaded from the LMS with the grades in DIR."""
    from .. import gradebook
    from ..batch.current import bring_up_to_date
    from .tables import print_export

    bring_up_to_date(folder, given_root(root))
    target = out or folder / f"{lms}-import.csv"
    print_export(gradebook.export(lms, folder, sheet, target, column), target)
    click.echo(f"Next: import that file in {lms.capitalize()}'s gradebook, and read its preview first.")


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: DIR/feedback.zip]")
@click.option(
    "--lms", type=click.Choice(["canvas", "moodle"], False), help="Name the pages for its bulk upload."
)
@course_option
def pack(folder: Path, out: Path | None, lms: str | None, root: Path | None) -> None:
    """Zip the feedback pages in DIR, to return to students."""
    from ..batch.current import bring_up_to_date
    from ..checkkit.authoring.display import tidy
    from ..gradebook import pack_feedback

    bring_up_to_date(folder, given_root(root))
    target = out or folder / "feedback.zip"
    warnings: list[str] = []
    click.echo(f"Packed {pack_feedback(folder, target, lms, warnings)} pages in {target}")
    for warning in warnings:
        warn(tidy(warning))
    uploads = {"canvas": "Re-Upload Submissions", "moodle": "Upload multiple feedback files in a zip"}
    click.echo(f"Next: give it to '{uploads[lms]}'." if lms else "Next: send each student their page.")


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
@click.argument("student")
@click.argument("check", required=False)
@course_option
def replay(folder: Path, student: str, check: str | None, root: Path | None) -> None:
    """Run a student's failed checks again, or one CHECK or question, with inputs and answers in full."""
    from ..batch.current import open_folder
    from ..batch.outputs import remembered_course
    from ..grading.diagnosis.replay import replay
    from ..store.folder import Store
    from ..store.ledger import ledger_path

    submission = student
    if ledger_path(folder).exists():  # a folder of the first release is only read
        book = open_folder(folder, given_root(root))
        if not (submission := book.grade(student_in(book, student)).submission):
            raise CourseError(f"{student} has handed in nothing, so there is nothing to run.")
    for text in replay(remembered_course(folder, given_root(root)), Store(folder), submission, check):
        click.echo(text)
    step = f"to comment or change a score, mlcourse serve {as_argument(folder)}"
    click.echo(f"Next: {step}", err=True)  # the app shows standard output as a page


@click.command()
@click.option("--out", type=FOLDER, default="demo", show_default=True, help="Where to write.")
@click.option("--assignment", "id", help="The one that the large sample class takes. [default: the first]")
@jobs_option
@course_option
def demo(out: Path, id: str | None, jobs: int, root: Path | None) -> None:
    """Build a handout, grade a synthetic class from a Canvas zip to the gradebook, and total a small term."""
    from ..batch.term import write_term
    from ..demo.run import Demo
    from ..demo.term import DemoTerm
    from .tables import print_export, print_summary, print_tour, progress_bar
    from .term import print_term

    course = open_course(root)
    show = Demo(course.assignment(id or next(iter(course.config.assignments), "")), out, jobs)
    click.echo(
        f"Building the {show.assignment.id} handout, and grading a synthetic class's Canvas download..."
    )
    handout = show.handout()
    with progress_bar("Grading") as progress:
        summary = show.grade(progress)
    print_summary(summary, show.graded)
    print_export(show.export(), show.gradebook)
    click.echo("\nThe rest of the course, each on its reference, its stub and one known mistake...")
    print_tour(list(show.tour()))
    click.echo("A small term, in which code, reasoning, a challenge and written answers all count...")
    term = DemoTerm(show.assignment, out, jobs)
    for event in term.play():
        click.echo(event)
    print_term(*write_term(term.course, term.folder))
    click.echo("\nOpen these:")
    click.echo(f"  a student's feedback  {show.best_feedback()}")
    click.echo(f"  the class report      {show.graded / 'report.html'}")
    click.echo(f"  the handout           {handout / 'handout.html'}")
    click.echo(f"  the term              {term.folder / 'term.html'}")
    click.echo(
        f"Written answers are left to mark. Open the app with: mlcourse serve {as_argument(term.folder)}"
    )


COMMANDS = (demo, grade, export, pack, replay)
