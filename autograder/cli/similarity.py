"""The commands on whose work a submission is: `similar` and `viva`."""

from pathlib import Path

import click

from ..files import as_argument
from .options import GRADED, course_option, given_root, student_in, warn

_MOST_LEADS = 20
_MOST_NAMES = 6


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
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
    from ..batch.current import open_folder
    from ..batch.outputs import write_outputs
    from ..checkkit.authoring.display import tidy
    from ..policy.late import count_of
    from ..similarity.leads import ClassLeads, saved_leads
    from ..similarity.reviews import ReviewedLeads, similar_path
    from ..similarity.sources import remember

    book, warnings = open_folder(folder, given_root(root)), list[str]()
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
        click.echo(f"Next: read them side by side with mlcourse serve {as_argument(folder)}")
    else:
        click.echo(f"Next: to ask a few about their own code, mlcourse viva {as_argument(folder)} --sample 5")


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Draw N students at random.")
@click.option("--student", "students", metavar="ID", multiple=True, help="Ask them. May be repeated.")
@click.option("--seed", default="", metavar="TEXT", help="Any text gives another sample and other questions.")
@course_option
def viva(folder: Path, sample: int | None, students: tuple[str, ...], seed: str, root: Path | None) -> None:
    """Write a page of questions on each student's own code, and a key for staff."""
    from ..batch.current import open_folder
    from ..checkkit.authoring.display import tidy
    from ..policy.late import count_of
    from ..quizzes.viva.run import make_viva
    from ..reports.viva_pages import write_viva_pages
    from .tables import progress_bar

    book, warnings = open_folder(folder, given_root(root)), list[str]()
    named = [student_in(book, student) for student in students]
    with progress_bar("Running their code") as progress:
        made = make_viva(book, sample or 0, named, seed, progress, warnings)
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
    click.echo(f"Next: hold the vivas, and enter how they went with mlcourse serve {as_argument(folder)}")


COMMANDS = (similar, viva)
