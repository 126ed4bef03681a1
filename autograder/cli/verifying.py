"""`mlcourse verify`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .authoring import up_to_date
from .options import course_option, jobs_option, open_course

if TYPE_CHECKING:
    from ..course import Assignment

_COLUMNS = {
    "reference": "Reference full",
    "stub": "Stub zero",
    "alternatives": "Alternatives full",
    "mistakes": "Mistakes named",
    "public": "Fail in public",
    "cost once": "Cost once",
    "fakes": "Fakes zero",
    "guards": "Guards full",
    "problems": "Problems sound",
    "mutants": "Mutants caught",
}


@click.command()
@click.argument("ids", nargs=-1)
@click.option("-q", "--question", "questions", multiple=True, help="Verify only this question. Repeatable.")
@click.option("--seeds", type=click.IntRange(1), default=1, help="Seeds to try, the course's own first.")
@click.option("--right-only", is_flag=True, help="On the other seeds, grade only the right answers.")
@click.option("--no-mutants", is_flag=True, help="Leave out the mutants, which take longest.")
@click.option("--only-mutants", is_flag=True, help="Try only the mutants.")
@jobs_option
@course_option
def verify(
    ids: tuple[str, ...],
    questions: tuple[str, ...],
    seeds: int,
    right_only: bool,
    no_mutants: bool,
    only_mutants: bool,
    jobs: int,
    root: Path | None,
) -> None:
    """Prove that the checks pass right answers and fail wrong ones."""
    from ..authoring.verify.run import verify

    if no_mutants and only_mutants:
        raise click.UsageError("Give --no-mutants or --only-mutants, not both.")
    assignments = up_to_date(open_course(root).assignments(ids))
    if questions:
        if len(assignments) > 1:
            raise click.UsageError(f"Name the assignment too, as in: mlcourse verify ID -q {questions[0]}")
        assignments = [assignment.with_practice().narrowed(*questions) for assignment in assignments]
    rows = [["Assignment", *_COLUMNS.values(), "Wrong hints", "Result"]]
    for assignment, found in verify(
        assignments, seeds, jobs, not only_mutants, not no_mutants, not right_only
    ):
        click.secho(f"{assignment.id}: {len(found.problems) or 'nothing'} to fix", bold=True)
        for survivor in found.survivors:
            click.echo(f"  survived: {survivor}")
        if found.survivors:
            click.echo(
                "  No check notices these changes. Add an input on which each matters. If there is none, "
                f'put harmless("FUNCTION", "OLD -> NEW", "why") in solutions/mistakes/{assignment.id}.py.'
            )
        for waived in found.waived:
            click.echo(f"  waived: {waived}")
        for problem in found.problems:
            click.secho(f"- {problem}", fg="red")
        for advice in [*found.advice, *([] if questions else _gaps_for_markers(assignment))]:
            click.secho(f"Advice: {advice}", fg="yellow")
        cells = [
            f"{found.held[claim]}/{found.tried[claim]}" if found.tried[claim] else "-" for claim in _COLUMNS
        ]
        if found.tried["mutants"]:
            cells[-1] += f" ({found.held['mutants'] / found.tried['mutants']:.1%})"
        rows.append([assignment.id, *cells, str(found.wrong_hints), "FAILED" if found.problems else "ok"])
    widths = [max(map(len, column)) for column in zip(*rows)]
    click.echo()
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        click.echo("| " + " | ".join(map(str.ljust, row, widths)) + " |")
    if any(row[-1] == "FAILED" for row in rows):
        click.echo("\nNext: fix what is listed. To try one question quickly: mlcourse verify ID -q QUESTION")
        raise SystemExit(1)
    step = "verify" if questions else "handout"
    click.echo(f"\nNext: mlcourse {' '.join([step, *ids])}")


def _gaps_for_markers(assignment: "Assignment") -> Iterator[str]:
    """Yields a sentence for each thing that the marking app would not find for a written question."""
    if not assignment.config.written:
        return
    from ..course.guides import read_guides

    answers = f"solutions/written/{assignment.id}.md"
    for name, guide in read_guides(assignment).items():
        heading = f"## {assignment.heading(name)}"
        if not guide.question:
            yield f"The README does not ask '{name}' under its own heading. Add \"{heading}\"."
        if guide.fault:
            yield f"The rubric of '{name}' in {answers} cannot be read. {guide.fault}"
        elif not guide.model_answer and not guide.rubric:
            yield f"'{name}' has no model answer or rubric. Write them in {answers}, under \"{heading}\"."
