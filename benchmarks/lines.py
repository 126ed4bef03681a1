"""`python -m benchmarks.lines`: how often a one-line bug is pointed to, and how often another line is."""

import re
from collections import Counter
from collections.abc import Iterator

import click

from autograder.course import Course
from autograder.course.work import Work
from autograder.grading.grader import Grader
from autograder.policy.results import Result

from .one_line_bugs import SETS, Bug, bugs


def verdict(bug: Bug, result: Result) -> str:
    """Says whether the lines shown after release are the "true" one, "astray", or "none"."""
    if all(o.status != "failed" for question in result.questions.values() for o in question.outcome.checks):
        return "not caught"
    shown = {line.line for q in result.questions.values() for line in q.outcome.diagnosis.lines}
    if shown:
        return "true" if shown == {bug.line} else "astray"
    return "true" if set(_lines_in_messages(result)) == {bug.line} else "none"


def _lines_in_messages(result: Result) -> Iterator[int]:
    for question in result.questions.values():
        outcome = question.outcome
        for text in [*outcome.diagnosis.full.remarks, *(check.message for check in outcome.checks)]:
            yield from map(int, re.findall(r"\bline (\d+)", text))


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--set", "name", type=click.Choice(SETS), default=SETS[-1], show_default=True)
def main(ids: tuple[str, ...], name: str) -> None:
    """Grade and search one set's bugs in the assignments IDS, or in all."""
    counts = Counter[str]()
    for assignment in Course.find().assignments(ids):
        with Grader(assignment, assignment.course.seed) as grader:
            grader.warm_up()
            for bug in bugs(assignment, name):
                result = grader.grade(Work(grader.code(bug.source)), search=True)
                counts[said := verdict(bug, result)] += 1
                click.echo(f"{said:10} {assignment.id}:{bug.line}: {bug.text}")
                for question in result.questions.values():
                    diagnosis = question.outcome.diagnosis
                    for line in diagnosis.lines if said == "astray" else []:
                        click.echo(f"{'':10} {line.proof}, line {line.line}: {line.text} -> {line.repair}")
                    click.echo(diagnosis.fault, nl=False)
    click.echo(", ".join(f"{count} {said}" for said, count in counts.most_common()))


if __name__ == "__main__":
    main()
