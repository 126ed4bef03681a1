"""The TA's commands: `grade`, `export`, `pack` and `replay`, and `demo`, which shows them at work."""

from pathlib import Path

import click

from ..files import as_argument
from .options import (
    FILE,
    FOLDER,
    GRADED,
    course_option,
    given_root,
    jobs_option,
    next_step,
    open_course,
    overwrite_option,
    student_in,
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
    help=(
        "A sheet of extensions, overrides and marks, beside OUT/adjustments.csv, to read now. May be "
        "repeated."
    ),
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
    from ..services.grade import Options, grade_class
    from .tables import print_summary, progress_bar

    options = Options(
        jobs=jobs,
        roster=roster,
        adjustments=adjustments,
        release=release,
        scheduler=scheduler,
        force=force,
        students=students,
        search=search,
        course=given_root(root),
    )
    with progress_bar(f"Grading {id}") as progress:
        summary = grade_class(id, path, out, options, progress)
    print_summary(summary, out)


@click.command()
@click.argument("lms", type=_LMS)
@click.argument("folder", metavar="DIR", type=GRADED)
@click.argument("sheet", type=FILE)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. [default: DIR/<lms>-import.csv]",
)
@click.option("--column", help="The column to fill, when the sheet has several that could be meant.")
@overwrite_option
@course_option
def export(
    lms: str,
    folder: Path,
    sheet: Path,
    out: Path | None,
    column: str | None,
    overwrite: tuple[str, ...],
    root: Path | None,
) -> None:
    """Fill in the grade SHEET downloaded from the LMS with the grades in DIR."""
    from ..services.export import bring_files_up_to_date, export_sheet
    from ..services.opening import open_folder
    from .tables import print_export

    term, book = open_folder(folder, given_root(root))
    target = out or folder / f"{lms}-import.csv"
    print_export(export_sheet(term, book, lms, sheet, target, column, overwrite), target)
    bring_files_up_to_date(term, book)
    if lms == "moodle":
        next_step("on the assignment's page in Moodle, give that file to 'Upload grading worksheet'.")
    else:
        next_step(f"import that file in {lms.capitalize()}'s gradebook, and read its preview first.")


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. [default: DIR/feedback.zip]",
)
@click.option(
    "--lms", type=click.Choice(["canvas", "moodle"], False), help="Name the pages for its bulk upload."
)
@course_option
def pack(folder: Path, out: Path | None, lms: str | None, root: Path | None) -> None:
    """Zip the feedback pages in DIR, to return to students."""
    from ..services.export import bring_files_up_to_date, pack_feedback
    from ..services.opening import open_gradebook

    book, target = open_gradebook(folder, given_root(root)), out or folder / "feedback.zip"
    click.echo(f"Packed {pack_feedback(book, target, lms)[0]} pages in {target}")
    bring_files_up_to_date(book.term, book)
    uploads = {"canvas": "Re-Upload Submissions", "moodle": "Upload multiple feedback files in a zip"}
    next_step(f"give it to '{uploads[lms]}'." if lms else "send each student their page.")


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
@click.argument("student")
@click.argument("check", required=False)
@course_option
def replay(folder: Path, student: str, check: str | None, root: Path | None) -> None:
    """Run a student's failed checks again, or one CHECK or question, with inputs and answers in full."""
    from ..services.opening import open_gradebook
    from ..services.replay import replay_checks

    book = open_gradebook(folder, given_root(root))
    for text in replay_checks(book, student_in(book, student), check):
        click.echo(text)
    next_step(f"to comment or change a score, mlcourse serve {as_argument(folder)}", err=True)


@click.command()
@click.option("--out", type=FOLDER, default="demo", show_default=True, help="Where to write.")
@click.option("--assignment", "id", help="The one that the large sample class takes. [default: the first]")
@jobs_option
@course_option
def demo(out: Path, id: str | None, jobs: int, root: Path | None) -> None:
    """Build a handout, grade a synthetic class from a Canvas zip to the gradebook, and total a small term."""
    from ..demo.run import Demo
    from ..demo.term import DemoTerm
    from ..services.opening import open_term
    from ..services.totals import write_term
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
    links = list(term.invite())
    print_term(term.folder, write_term(open_term(term.folder)))
    click.echo("\nOpen these:")
    click.echo(f"  a student's feedback  {show.best_feedback()}")
    click.echo(f"  the class report      {show.graded / 'report.html'}")
    click.echo(f"  the handout           {handout / 'handout.html'}")
    click.echo(f"  the term              {term.folder / 'term.html'}")
    click.echo(
        f"Written answers are left to mark. Start the site with: mlcourse serve {as_argument(term.folder)}"
    )
    click.echo("Each of these then signs you in once:")
    for title, link in links:
        click.echo(f"  as {title:19}{link}")


COMMANDS = (demo, grade, export, pack, replay)
