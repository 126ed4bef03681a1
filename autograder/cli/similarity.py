"""The commands on whose work a submission is: `similar` and `viva`."""

from pathlib import Path

import click

from ..files import as_argument
from .options import GRADED, course_option, given_root, next_step, student_in

_MOST_LEADS = 20
_MOST_NAMES = 6


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
@click.option(
    "--known",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help=(
        "An earlier term's output, or a folder of answers, to compare with. It is read now, and kept. May "
        "be repeated."
    ),
)
@click.option("--forget", type=click.Path(path_type=Path), multiple=True, help="Take back a --known.")
@course_option
def similar(folder: Path, known: tuple[Path, ...], forget: tuple[Path, ...], root: Path | None) -> None:
    """List the matches between similar work in DIR, and add known sources. No match changes a score."""
    from ..checkkit.authoring.display import tidy
    from ..services.opening import open_gradebook
    from ..services.outputs import write_outputs
    from ..services.similarity import change_known_sources, reviewed, search_class
    from ..text import count_of

    book = open_gradebook(folder, given_root(root))
    for place in change_known_sources(book, known, forget):
        click.echo(f"Added source: {place}")
    found, leads = search_class(book), reviewed(book)
    write_outputs(book, report=True)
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
    if found.leads:
        click.echo(
            f"These are leads, not verdicts. {folder / 'staff' / 'similar.csv'} lists every student in them."
        )
        next_step(f"read them side by side with mlcourse serve {as_argument(folder)}")
    else:
        next_step(f"to ask a few about their own code, mlcourse viva {as_argument(folder)} --sample 5")


@click.command()
@click.argument("folder", metavar="DIR", type=GRADED)
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Draw N students at random.")
@click.option("--student", "students", metavar="ID", multiple=True, help="Ask them. May be repeated.")
@click.option("--seed", default="", metavar="TEXT", help="Any text gives another sample and other questions.")
@course_option
def viva(folder: Path, sample: int | None, students: tuple[str, ...], seed: str, root: Path | None) -> None:
    """Write a page of questions on each student's own code, and a key for staff."""
    from ..checkkit.authoring.display import tidy
    from ..services.opening import open_gradebook
    from ..services.viva import make_viva, write_viva_pages
    from ..text import count_of
    from .tables import progress_bar

    book = open_gradebook(folder, given_root(root))
    named = [student_in(book, student) for student in students]
    with progress_bar("Running their code") as progress:
        made = make_viva(book, sample or 0, named, seed, progress)
    sheets, key = write_viva_pages(book, made)
    notes = [sheet for sheet in made if sheet.note]
    click.echo(f"Wrote questions for {count_of(len(made) - len(notes), 'student')}.")
    for note in dict.fromkeys(sheet.note for sheet in notes):
        ids = [sheet.student for sheet in notes if sheet.note == note]
        more = f" and {len(ids) - _MOST_NAMES} more" if len(ids) > _MOST_NAMES else ""
        click.echo(tidy(f"No questions for {', '.join(ids[:_MOST_NAMES])}{more}: {note}"))
    click.echo(f"  every sheet, to print  {sheets}")
    click.echo(f"  one file each          {sheets.parent / 'sheets'}")
    click.echo(f"  the key, for staff     {key}")
    next_step(f"hold the vivas, and enter how they went with mlcourse serve {as_argument(folder)}")


COMMANDS = (similar, viva)
