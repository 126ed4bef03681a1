"""`python -m benchmarks.audit`: checks each claim in the feedback, by other means than those that made it.

The code under audit is run unconfined, in a fork of this process. Give it only code that you trust.
"""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from autograder.authoring.verify.mutants import mutants
from autograder.checkkit.trusted.listing import Listing
from autograder.course import Course
from autograder.grading.diagnosis.search import LineSearch
from autograder.grading.grader import Grader
from autograder.policy.results import QuestionOutcome, QuestionResult, Result

from .claims import Claim, claims
from .one_line_bugs import SETS, bugs

Case = tuple[str, str, str]  # a label, the question to try, and a whole module


def _cases(grader: Grader, programs: Path | None) -> dict[str, list[Case]]:
    assignment = grader.assignment
    questions = [name for name in assignment.questions if not grader.rules.questions[name].form_only]
    if programs:
        paths = sorted(programs.glob("*.py"))
        return {"programs": [(p.name, name, p.read_text("utf-8")) for p in paths for name in questions]}
    written = []
    for bug in (bug for name in SETS for bug in bugs(assignment, name)):
        function = next(f for f in Listing(grader.code(bug.source)).functions if bug.line in f.span)
        if function.name in assignment.functions:
            written.append((bug.text, assignment.functions[function.name], bug.source))
    return {
        "mistakes": [(v.name, v.question, v.source) for v in grader.mistakes.variants],
        "mutants": [(f"line {m.line}: {m.change}", m.questions[0], m.source) for m in mutants(assignment)],
        "bugs": written,
        "alternatives": [
            (path.name, name, path.read_text("utf-8"))
            for path in assignment.alternative_paths
            for name in questions
        ],
    }


def audit(grader: Grader, question: str, source: str) -> Iterator[Claim]:
    """Grades and explains one question, and yields each claim that is made with whether it holds."""
    code = grader.code(source)
    with grader.process(code) as process:
        checks = grader.run_question(question, process)
    outcomes = {name: QuestionOutcome([], []) for name in grader.suite.checks}
    outcomes[question] = QuestionOutcome(checks, [outcome for outcome in checks if not outcome.hidden])
    result = Result("graded", {name: QuestionResult("", 0, 0, {}, o) for name, o in outcomes.items()}, [], "")
    return claims(grader, question, source, grader.examiner.examine(code, result).questions[question].outcome)


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--sample", default=10**6, help="The most cases of each kind for an assignment.")
@click.option("--course", "root", type=Path, help="Another course than this one.")
@click.option("--programs", type=Path, help="A folder of modules to audit in place of the course's own.")
def main(ids: tuple[str, ...], sample: int, root: Path | None, programs: Path | None) -> None:
    """Audit the feedback on the mistakes, mutants, bugs and alternatives of IDS, or of every assignment."""
    LineSearch.find = lambda *arguments: []  # type: ignore[method-assign]  # grading proves each repair
    counts = Counter[tuple[str, bool | None]]()
    for assignment in (Course.open(root) if root else Course.find()).assignments(ids):
        with Grader(assignment, assignment.course.seed) as grader:
            for cases in _cases(grader, programs).values():
                for label, question, source in random.Random(0).sample(cases, min(sample, len(cases))):
                    counts["Cases", True] += 1
                    for claim in audit(grader, question, source):
                        counts[claim.kind, claim.holds] += 1
                        if not claim.holds:
                            state = "FALSE" if claim.holds is False else "Not checked"
                            click.echo(f"{state}: {assignment.id}, {label}\n{claim.text[:600]}\n")
    click.echo("| Claim | Holds | False | Not checked |\n|---|--:|--:|--:|")
    for kind in sorted({kind for kind, _ in counts}):
        click.echo(f"| {kind} | {' | '.join(str(counts[kind, holds]) for holds in (True, False, None))} |")
    raise SystemExit(any(holds is False for _, holds in counts))


if __name__ == "__main__":
    main()
