"""`python -m benchmarks.fit_weights`: fits the weights that order the search for the line, and writes them.

The cases are the sets of one-line bugs that are named `fit`. Each gives the evidence on all its lines, of
which one is wrong, on all edits of that line, and on the repairs that are found. The search runs with the
weights that it has, so after a large change to the evidence, fit twice.
"""

import ast
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from multiprocessing import Pool
from unittest.mock import patch

import click
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from autograder.checkkit.trusted.small_case import CaseFinder
from autograder.course import Course
from autograder.course.work import Work
from autograder.grading.diagnosis import weights
from autograder.grading.diagnosis.candidates import Budget, Candidate
from autograder.grading.diagnosis.edit_facts import EditFacts
from autograder.grading.diagnosis.phrases import tokens
from autograder.grading.diagnosis.ranking import Ranking
from autograder.grading.diagnosis.repair_facts import options
from autograder.grading.diagnosis.rivals import Rivals
from autograder.grading.diagnosis.search import STEPS, LineSearch
from autograder.grading.diagnosis.suspects import Suspects
from autograder.grading.diagnosis.watch import FailedQuestion, Watch
from autograder.grading.grader import Grader
from autograder.policy.diagnoses import SuspectLine
from autograder.policy.results import Result

from .one_line_bugs import SETS, Bug, bugs

_SHRINKAGE = 2.0
_HEADER = "# Written by `python -m benchmarks.fit_weights`.\n"


@dataclass
class Choice:
    """The facts of some lines or edits, a row for each, and which of them are right."""

    names: list[str]
    facts: NDArray[np.float32]
    right: list[int]


def _choice(facts: list[dict[str, float]], right: list[int]) -> Choice:
    return Choice(list(facts[0]), np.array([list(row.values()) for row in facts], np.float32), right)


def _line_and_edit(bug: Bug, suspects: Suspects, passing: list[Candidate]) -> Iterator[tuple[str, Choice]]:
    """Yields a bug's choice of line, and its choice of edit if a repair is known."""
    ranked = [suspect for _, suspect in suspects.ranked]
    wrong = [number for number, suspect in enumerate(ranked) if suspect.place.node.lineno == bug.line]
    if not wrong:
        return
    yield "line", _choice([suspect.facts for suspect in ranked], wrong)
    draft = ranked[wrong[0]].material.draft
    edits, facts = EditFacts(suspects, ranked[wrong[0]]).take()
    meant, passed = draft.text.replace(bug.text, bug.right), {candidate.edit for candidate in passing}
    words = sorted(tokens(meant))
    alike = (number for number, edit in enumerate(edits) if sorted(tokens(draft.edited(edit))) == words)
    repairs = {number for number in alike if _tree(draft.edited(edits[number])) == _tree(meant)}
    if repairs := repairs.union(number for number, edit in enumerate(edits) if edit in passed):
        yield "edit", _choice(facts, sorted(repairs))


def _repairs(bug: Bug, contest: Rivals) -> Iterator[tuple[str, Choice]]:
    """Yields the choice among the repairs as it stands after the first is found, and after the last."""
    for _ in chain(islice(findings := contest.findings(), 1), [None]):
        if contest.found:
            found = list(contest.found.values())
            lines = [repair.candidate.edit.line for repair in found]
            facts = options(found, contest.ranking.suspects, contest.untried())
            yield "repair", _choice(facts, [[*lines, bug.line].index(bug.line)])
        deque(findings, maxlen=0)


def _tree(function: str) -> str:
    try:
        return ast.dump(ast.parse(function.strip()))
    except SyntaxError:
        return ""


def choices(grader: Grader, bug: Bug, graded: Result) -> list[tuple[str, Choice]]:
    """Searches the first question that the search is asked about, and lists its choices with their tables."""
    found: list[tuple[str, Choice]] = []

    def find(self: LineSearch, failed: FailedQuestion, watch: Watch) -> list[SuspectLine]:
        budget = Budget(STEPS, 20, watch.observer)
        if not found and (prepared := self.prepare(failed, watch, budget)):
            suspects, tester = prepared
            contest = Rivals(Ranking(suspects), tester, watch.observer, budget)
            found.extend(_repairs(bug, contest))
            found.extend(
                _line_and_edit(bug, suspects, [repair.candidate for repair in contest.found.values()])
            )
        return []

    with patch.object(LineSearch, "find", find), patch.object(CaseFinder, "find", return_value=None):
        grader.search(Work(grader.code(bug.source)), graded)
    return found


def _collect(assignment_id: str) -> list[tuple[str, Choice]]:
    assignment = Course.find().assignment(assignment_id)
    with Grader(assignment, assignment.course.seed) as grader:
        grader.warm_up()
        cases = [bug for name in SETS if name.startswith("fit") for bug in bugs(assignment, name)]
        return [c for bug in cases for c in choices(grader, bug, grader.grade(Work(grader.code(bug.source))))]


def fit(cases: list[Choice]) -> NDArray[np.float64]:
    """Maximises the chance of the right rows, with the weights shrunk towards 0."""
    facts = np.concatenate([case.facts for case in cases], dtype=float)
    sizes = [len(case.facts) for case in cases]
    starts = np.cumsum([0, *sizes[:-1]])
    is_right = np.concatenate([np.isin(np.arange(len(case.facts)), case.right) for case in cases])

    def chances(scores: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        totals = np.logaddexp.reduceat(scores, starts)
        return totals.sum(), np.exp(scores - np.repeat(totals, sizes))

    def loss(w: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = facts @ w
        (total, each), (right, among_right) = chances(scores), chances(np.where(is_right, scores, -np.inf))
        return total - right + _SHRINKAGE * float(w @ w) / 2, (each - among_right) @ facts + _SHRINKAGE * w

    return np.asarray(minimize(loss, np.zeros(len(cases[0].names)), jac=True, method="L-BFGS-B").x)


def write(found: list[tuple[str, Choice]]) -> None:
    """Fits each table of weights, and writes their file."""
    text = _HEADER
    for table in ("line", "edit", "repair"):
        cases = [choice for name, choice in found if name == table]
        rows = "".join(f'"{name}" = {w:.2f}\n' for name, w in zip(cases[0].names, fit(cases)))
        text += f"\n[{table}]\n{rows}"
        click.echo(f"The weights of {table}s are fitted to {len(cases)} choices.")
    weights.PATH.write_text(text, "utf-8")


@click.command()
@click.option("--jobs", default=2, show_default=True)
def main(jobs: int) -> None:
    """Fit the search's weights to the one-line bugs."""
    with Pool(jobs) as pool:
        found = pool.map(_collect, [assignment.id for assignment in Course.find().assignments(())], 1)
    write([one for group in found for one in group])


if __name__ == "__main__":
    main()
