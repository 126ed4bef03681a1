"""Searches for changes to a few lines of a student's code that pass a question, or more of it."""

import ast
import math
from dataclasses import dataclass, replace

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.listing import Listing
from ...checkkit.trusted.observer import ObservedCheck, ran_away
from ...checkkit.trusted.outcome import Outcome
from ...policy.diagnoses import SuspectLine
from ..check_runner import CheckRunner
from .candidates import Budget, Candidate, CandidateTester
from .ranking import Ranking
from .right_answers import RightAnswers
from .rivals import Rivals
from .suspects import Suspects
from .syntax import statements
from .watch import FailedQuestion, Watch, culprit, failures

STEPS = 400_000  # for the first line of one function
STEPS_FOR_A_SECOND_LINE = 100_000
_MOST_LINES = 3
_PARTIAL_TRIED = 8
_PLAINEST = 3.7  # the most that an edit may cost and still count if it mends only some checks
_ABOUT_AS_PLAIN = 0.5
_CONFIRMATIONS = 3
_SHORT = 10_000  # steps of a check
LIKELY = 0.62  # the least chance at which a line is told for its repair
_SUSPECTED = 0.5  # the least chance at which a line is told for its value alone


@dataclass(frozen=True)
class _Progress:
    """An edit that mends some checks and breaks none, with the question as the edit leaves it."""

    candidate: Candidate
    after: FailedQuestion
    mends_a_function: bool
    is_likely: bool = True  # to be on the wrong line, and not to make up for another


class LineSearch:
    """One student's searches, which share `seconds` as a last resort against slow code."""

    def __init__(self, runner: CheckRunner, right: RightAnswers, seconds: float) -> None:
        self._runner, self._right, self._seconds = runner, right, seconds
        self._repairs: list[Candidate] = []  # of earlier questions

    def find(self, failed: FailedQuestion, watch: Watch) -> list[SuspectLine]:
        """Returns the lines to change, or else the line where the values part or an error is raised."""
        if self._is_inherited(failed, watch):
            return []
        made = [first] if (first := self._reused(failed, watch) or self._round(failed, watch, STEPS)) else []
        if first and not first.is_likely:
            return []
        while 0 < len(made) < _MOST_LINES and _is_wrong(left := made[-1].after):
            with Watch(self._runner, self._right, left) as again:
                steps = STEPS if made[-1].mends_a_function else STEPS_FOR_A_SECOND_LINE
                more = self._round(left, again, steps)
            if not more or not more.is_likely or not _traced_back([*made, more]):
                break
            made.append(more)
        if not made or _may_be_luck(failed, made):
            return self._parting(failed, watch) or self._raising(failed, watch)
        self._repairs.append(made[0].candidate)
        passes = all(outcome.passed for outcome in made[-1].after.outcomes.values())
        return [replace(line, proof="passes" if passes else "passes more") for line in _traced_back(made)]

    def _is_inherited(self, failed: FailedQuestion, watch: Watch) -> bool:
        """Tells whether every failure ran a function that is wrong in a question that this does not need."""
        own = self._runner.rules.questions[failed.name].functions
        broken = [f for name in failed.broken.difference(own) if (f := failed.listing.function(name))]
        lines = {(function.file, line) for function in broken for line in function.span}
        return bool(lines) and all(lines & o.seen.lines for o in failures(watch.checks(failed.outcomes)))

    def _reused(self, failed: FailedQuestion, watch: Watch) -> _Progress | None:
        """Tries the repairs of earlier questions whose lines ran here too, as a helper's may."""
        ran = {line for observed in failures(watch.checks(failed.outcomes)) for line in observed.seen.lines}
        for candidate in dict.fromkeys(self._repairs):
            may_mend = (candidate.draft.function.file, candidate.edit.line) in ran and self._seconds > 0
            if may_mend and not _is_wrong(after := self._graded(failed, candidate)):
                return _Progress(candidate, after, True)
        return None

    def _round(self, failed: FailedQuestion, watch: Watch, steps: int) -> _Progress | None:
        """Returns a repair of one function, or else the edit that mends most checks."""
        budget = Budget(steps, self._seconds / 2, watch.observer)
        try:
            return self._search(failed, watch, budget) if budget.seconds >= 1 else None
        finally:
            self._seconds -= budget.seconds - budget.seconds_left()

    def prepare(
        self, failed: FailedQuestion, watch: Watch, budget: Budget
    ) -> tuple[Suspects, CandidateTester] | None:
        """Chooses the probe, and returns the lines to suspect and the tester of their edits."""
        checks = self._checks_of_one_function(failed, watch.checks(failed.outcomes))
        if not failures(checks):
            return None
        probe = watch.probe(_cheapest(failures(checks)))
        suspects = Suspects(failed, checks, probe, self._barred(failed))
        return suspects, CandidateTester(watch.observer, checks, probe, budget)

    def _search(self, failed: FailedQuestion, watch: Watch, budget: Budget) -> _Progress | None:
        if not (prepared := self.prepare(failed, watch, budget)):
            return None
        suspects, tester = prepared
        while repairs := Rivals(Ranking(suspects), tester, watch.observer, budget).ranked():
            confirmed = self._confirmed(failed, repairs, suspects.checks)
            if confirmed or tester.is_thorough or not tester.has_spared:
                return confirmed
            tester.is_thorough, budget.steps = True, STEPS  # a long check has ruled them all out
        if budget.seconds_left() <= 0 or not (partial := _best_partial(tester, suspects, failed)):
            return None
        after = self._graded(failed, partial)
        return (
            _Progress(partial, after, False) if _passed(after.outcomes) > _passed(failed.outcomes) else None
        )

    def _confirmed(
        self, failed: FailedQuestion, repairs: list[tuple[float, Candidate]], checks: list[ObservedCheck]
    ) -> _Progress | None:
        """Returns the likeliest repair that passes those checks when it is graded."""
        left = 1.0  # the chance of all that has not been ruled out
        for chance, candidate in repairs[:_CONFIRMATIONS]:
            after = self._graded(failed, candidate)
            if all(after.outcomes[observed.check.name].passed for observed in checks):
                return _Progress(candidate, after, True, chance >= LIKELY * left)
            left -= chance
        return None

    def _checks_of_one_function(
        self, failed: FailedQuestion, checks: list[ObservedCheck]
    ) -> list[ObservedCheck]:
        """Leaves out the failed checks that need another of the question's wrong or unwritten functions."""
        own = self._runner.rules.questions[failed.name].functions
        wrong = {culprit(observed.outcome) for observed in failures(checks)}
        first = next((function for function in own if function in wrong), "")
        others = {culprit(o) for o in failed.outcomes.values() if not o.passed}.intersection(own) - {first}
        kept = [o for o in checks if o.outcome.passed or others.isdisjoint(o.outcome.functions)]
        return kept if failures(kept) else checks

    def _barred(self, failed: FailedQuestion) -> set[str]:
        """The functions of other questions, and the methods that students were given and have left alone."""
        graded, reference = self._runner.assignment.functions, self._right.reference
        given = {
            function.name
            for function in failed.listing.functions
            if function.owner and function.name not in graded and function.owner not in graded
            if (original := reference.function(function.name))
            and ast.dump(original.node) == ast.dump(function.node)
        }
        return given.union(graded).difference(self._runner.rules.questions[failed.name].functions)

    def _graded(self, failed: FailedQuestion, candidate: Candidate) -> FailedQuestion:
        """Grades the mended file as any submission is graded: in a new process, with no instruments."""
        code: Code = candidate.draft.code(candidate.edit)
        with failed.process(self._runner, code) as process:
            outcomes = self._runner.run_question(failed.name, process)
        return replace(failed, listing=Listing(code), outcomes={o.check: o for o in outcomes})

    def _parting(self, failed: FailedQuestion, watch: Watch) -> list[SuspectLine]:
        """Finds where the values part, in a check that got a wrong answer and no error."""
        checks = self._checks_of_one_function(failed, watch.checks(failed.outcomes))
        wrong = [observed for observed in failures(checks) if observed.steps and not _ends_in_error(observed)]
        # A public check's small numbers often agree by chance.
        wrong = [o for o in wrong if o.check.hidden and o.effort < _SHORT] or wrong
        if not wrong or self._seconds <= 0 or (probe := watch.probe(_cheapest(wrong))).draws:
            return []
        suspects = Suspects(failed, checks, probe, self._barred(failed))
        for doubt, suspect in suspects.ranked[:1]:
            if suspect.facts["parts first"] and math.exp(-doubt) >= _SUSPECTED:
                function = suspect.material.draft.function
                line = _line(failed.listing, function.file, suspect.place.node.lineno, function.name)
                return [replace(line, proof="differs", check=probe.observed.check.title)]
        return []

    def _raising(self, failed: FailedQuestion, watch: Watch) -> list[SuspectLine]:
        """Finds the line that raises, in a check that ended in an error."""
        raising = [
            o
            for o in failures(watch.checks(failed.outcomes))
            if _ends_in_error(o) and not ran_away(o.outcome)
        ]
        for observed in sorted(raising, key=lambda one: one.effort)[:1] if self._seconds > 0 else []:
            fault = watch.closely(observed)[1].faults.get("raised")
            for function in failed.listing.functions if fault else []:
                if fault and function.file == fault.file and fault.line in function.span:
                    line = _line(failed.listing, fault.file, fault.line, function.name)
                    if line.text and line.text[:60] in observed.outcome.message:  # as it did when graded
                        return [replace(line, proof="raises", check=observed.check.title)]
        return []


def _cheapest(checks: list[ObservedCheck]) -> ObservedCheck:
    return min(checks, key=lambda one: (one.effort // 3000, not one.call))


def _ends_in_error(observed: ObservedCheck) -> bool:
    return observed.outcome.evidence is not None and " error " in observed.outcome.evidence.form


def _is_wrong(question: FailedQuestion) -> bool:
    return any(outcome.status == "failed" for outcome in question.outcomes.values())


def _may_be_luck(failed: FailedQuestion, made: list[_Progress]) -> bool:
    """Tells whether edits mend only one public check, whose small numbers a wrong formula can hit."""
    gained = _passed(made[-1].after.outcomes) - _passed(failed.outcomes)
    is_mended = any(progress.mends_a_function for progress in made) or not _is_wrong(made[-1].after)
    return not is_mended and len(gained) == 1 and not failed.outcomes[gained.pop()].hidden


def _passed(outcomes: dict[str, Outcome]) -> set[str]:
    return {name for name, outcome in outcomes.items() if outcome.passed}


def _best_partial(tester: CandidateTester, suspects: Suspects, failed: FailedQuestion) -> Candidate | None:
    """Takes the plainest edit that mends checks and breaks none, or one about as plain that mends more."""
    plain = [
        c for c in tester.partial if c.edit.cost <= _PLAINEST and not suspects.is_evaded_by(c.draft, c.edit)
    ]
    passed = _passed(failed.outcomes)
    best, most = None, passed
    for candidate in sorted(plain, key=lambda one: one.edit.cost)[:_PARTIAL_TRIED]:
        if best and candidate.edit.cost > best.edit.cost + _ABOUT_AS_PLAIN:
            break
        if (now := _passed(tester.verdicts(candidate))) > passed and len(now) > len(most):
            best, most = candidate, now
    return best


def _line(listing: Listing, file: str, line: int, function: str) -> SuspectLine:
    return SuspectLine(
        file, line, listing.place(file, line), listing.text(file, line), function, "changed", ""
    )


def _repair(candidate: Candidate) -> str:
    """The edit for staff to read, without the brackets that made it safe to splice in."""
    draft, edit = candidate.draft, candidate.edit
    if edit.change != "changed":
        return edit.text.strip()
    old = [ast.unparse(place.node).split("\n")[0] for place in statements(draft.node)]
    new = [ast.unparse(place.node).split("\n")[0] for place in statements(draft.parsed(edit))]
    if fresh := [line for line in new if new.count(line) > old.count(line)]:
        return fresh[0]
    return "(the same line, at another depth)" if old == new else "(the same line, further down)"


def _traced_back(made: list[_Progress]) -> list[SuspectLine]:
    """Gives each edit's line in the student's own file, or none if one is to a line that another added."""
    original, lines = made[0].candidate.draft.listing, {}
    for count, progress in enumerate(made):
        draft, edit = progress.candidate.draft, progress.candidate.edit
        file = draft.function.file
        number = _before(made[:count], file, edit.line)
        is_own = original.text(file, number) == draft.listing.text(file, edit.line)
        if not is_own and (file, number, edit.change) not in lines:
            return []
        line = _line(original, file, number, draft.function.name)
        lines[file, number, edit.change] = replace(
            line, change=edit.change, repair=_repair(progress.candidate)
        )
    return [lines[key] for key in sorted(lines)]


def _before(made: list[_Progress], file: str, line: int) -> int:
    """Gives the number that a line had before those edits."""
    for progress in reversed(made):
        draft, edit = progress.candidate.draft, progress.candidate.edit
        if draft.function.file == file and line > edit.line - (edit.change == "added before"):
            line -= len(progress.after.listing.lines[file]) - len(draft.listing.lines[file])
    return line
