"""The commands on whose work a submission is: `similar` and `viva`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import CourseError
from .options import course_option, given_root, warn

if TYPE_CHECKING:
    from ..gradebook import Gradebook

_GRADED = click.Path(exists=True, file_okay=False, path_type=Path)
_MOST_LEADS = 20
_MOST_NAMES = 6


def _open(folder: Path, root: Path | None) -> "Gradebook":
    from ..batch.outputs import remembered_course
    from ..gradebook import open_gradebook
    from ..store.migration import assignment_of

    if (id := assignment_of(folder)) is None:
        raise CourseError(f"{folder} is not an output folder of `mlcourse grade`. Give one assignment's.")
    return open_gradebook(remembered_course(folder, given_root(root)).assignment(id), folder)


@click.command()
@click.argument("folder", metavar="DIR", type=_GRADED)
@click.option(
    "--known",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="An earlier term's output, or a folder of answers, to compare with. Remembered. May be repeated.",
)
@click.option("--forget", type=click.Path(path_type=Path), multiple=True, help="Take back a --known.")
@course_option
def similar(folder: Path, known: tuple[Path, ...], forget: tuple[Path, ...], root: Path | None) -> None:
    """List the leads on similar work in DIR, and add known sources. No lead changes a score."""
    from ..batch.outputs import write_outputs
    from ..checkkit.authoring.display import tidy
    from ..gradebook.late import count_of
    from ..integrity.leads import ClassLeads, saved_leads
    from ..integrity.reviews import ReviewedLeads, similar_path
    from ..integrity.sources import remember

    book, warnings = _open(folder, root), list[str]()
    for place in remember(book, known, forget):
        click.echo(f"Added source: {place}")
    write_outputs(book, warnings)
    leads = ReviewedLeads.of(found := saved_leads(book.store) or ClassLeads(), book)
    click.echo(
        f"Compared {count_of(found.compared, 'submission')} with each other and with "
        f"{count_of(found.known, 'known source')}: {count_of(len(found.leads), 'lead')}."
    )
    for number, lead in enumerate(found.leads[:_MOST_LEADS], 1):
        members = [f"{match.student} ({match.share:.0%})" for match in lead.closest.values()]
        if len(members) > _MOST_NAMES:
            members[_MOST_NAMES:] = [f"and {len(members) - _MOST_NAMES} more"]
        what = f"{lead.medium} like {lead.source or 'each other'}, {leads.status(lead)}"
        click.echo(tidy(f"  {number}. {what}: {', '.join(members)}"))
    for warning in warnings:
        warn(tidy(warning))
    if found.leads:
        click.echo(f"These are leads, not verdicts. {similar_path(book.store)} lists every student in them.")
        click.echo(f"Next: read them side by side with `mlcourse serve {folder}`.")
    else:
        click.echo(f"Next: `mlcourse viva {folder} --sample 5` asks a few students about their own code.")


@click.command()
@click.argument("folder", metavar="DIR", type=_GRADED)
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Draw N students at random.")
@click.option("--student", "students", metavar="ID", multiple=True, help="Ask them. May be repeated.")
@click.option("--seed", default="", metavar="TEXT", help="Any text gives another sample and other questions.")
@course_option
def viva(folder: Path, sample: int | None, students: tuple[str, ...], seed: str, root: Path | None) -> None:
    """Write a page of questions on each student's own code, and a key for staff."""
    from ..checkkit.authoring.display import tidy
    from ..gradebook.late import count_of
    from ..integrity.viva.run import make_viva
    from ..reports.viva_pages import write_viva_pages
    from .tables import progress_bar

    book, warnings = _open(folder, root), list[str]()
    with progress_bar("Running their code") as progress:
        made = make_viva(book, sample or 0, students, seed, progress, warnings)
    sheets, key = write_viva_pages(book.assignment, book.store, made)
    notes = [sheet for sheet in made.sheets if sheet.note]
    click.echo(f"Wrote questions for {count_of(len(made.sheets) - len(notes), 'student')}.")
    for note in dict.fromkeys(sheet.note for sheet in notes):
        ids = [sheet.student for sheet in notes if sheet.note == note]
        more = f" and {len(ids) - _MOST_NAMES} more" if len(ids) > _MOST_NAMES else ""
        click.echo(tidy(f"No questions for {', '.join(ids[:_MOST_NAMES])}{more}: {note}"))
    for warning in warnings:
        warn(warning)
    click.echo(f"  every sheet, to print  {sheets}")
    click.echo(f"  one file each          {sheets.parent / 'sheets'}")
    click.echo(f"  the key, for staff     {key}")
    click.echo(f"Next: hold the conversations, and enter how they went with `mlcourse serve {folder}`.")


COMMANDS = (similar, viva)
