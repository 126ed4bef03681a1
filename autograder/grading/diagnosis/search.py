"""Searches for changes to a few lines of a student's code that pass a question, or more of it."""

import ast
from dataclasses import dataclass, replace

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.expressions import values
from ...checkkit.trusted.listing import Listing
from ...checkkit.trusted.observer import Observation, ObservedCheck, once, ran_away
from ...checkkit.trusted.outcome import Outcome
from ...checkkit.trusted.small_case import is_random
from ...policy.diagnoses import SuspectLine
from ..check_runner import CheckRunner
from .candidates import Budget, Candidate, CandidateTester
from .draft import statements
from .liveness import is_rewrite
from .parting import first_parting
from .ranking import Ranking
from .right_answers import RightAnswers
from .watch import FailedQuestion, Watch, culprit, failures

STEPS = 600_000  # for the first line of one function
STEPS_FOR_A_SECOND_LINE = 200_000
_MOST_LINES = 3
_CONFIRMATIONS = 2
_PARTIAL_TRIED = 8
_PLAINEST = 3.7  # the most that an edit may cost and still count if it mends only some checks

RightRecords = list[tuple[Listing, Observation, list[object]]]  # each with its answers


@dataclass(frozen=True)
class _Progress:
    """An edit that mends some checks and breaks none, with the question as the edit leaves it."""

    candidate: Candidate
    after: FailedQuestion
    mends_a_function: bool


class LineSearch:
    """One student's searches, which share `seconds` as a last resort against slow code."""

    def __init__(self, runner: CheckRunner, right: RightAnswers, seconds: float) -> None:
        self._runner, self._right, self._seconds = runner, right, seconds

    def find(self, failed: FailedQuestion, watch: Watch) -> list[SuspectLine]:
        """Returns the lines to change, or else the line where the values part, or none."""
        if not (first := self._round(failed, watch, STEPS)):
            return self._parting(failed, watch)
        made = [first]
        while len(made) < _MOST_LINES and _is_wrong(left := made[-1].after):
            with Watch(self._runner, self._right, left) as again:
                steps = STEPS if made[-1].mends_a_function else STEPS_FOR_A_SECOND_LINE
                more = self._round(left, again, steps)
            if not more or not _traced_back([*made, more]):
                break
            made.append(more)
        passes = all(outcome.passed for outcome in made[-1].after.outcomes.values())
        return [replace(line, proof="passes" if passes else "passes more") for line in _traced_back(made)]

    def _round(self, failed: FailedQuestion, watch: Watch, steps: int) -> _Progress | None:
        """Returns a repair of one function, or else the edit that mends most checks."""
        budget = Budget(steps, self._seconds / 2, watch.observer)
        try:
            return self._search(failed, watch, budget) if budget.seconds >= 1 else None
        finally:
            self._seconds -= budget.seconds - budget.seconds_left()

    def _search(self, failed: FailedQuestion, watch: Watch, budget: Budget) -> _Progress | None:
        checks = self._checks_of_one_function(failed, watch.checks(failed.outcomes))
        if not failures(checks):
            return None
        probe, close = watch.closely(
            min(failures(checks), key=lambda one: (one.effort // 3000, not one.call))
        )
        right = self._right_records(failed.name, probe)
        ranking = Ranking(failed.listing, checks, probe, close, [record[:2] for record in right])
        expected = [answers[-1] for _, _, answers in right if len(answers) == len(probe.steps) > 0]
        if probe.call and (probe.call.mode == "repeat" or self._is_random(failed, probe)):
            expected = []
        tester = CandidateTester(watch.observer, checks, probe, _step_limit(probe, right), budget, expected)
        confirmations = _CONFIRMATIONS
        for candidate in tester.passing(ranking.candidates(self._barred(failed))):
            if is_rewrite(candidate.draft, candidate.edit):
                continue
            after = self._graded(failed, candidate)
            if all(after.outcomes[observed.check.name].passed for observed in checks):
                return _Progress(candidate, after, mends_a_function=True)
            if not (confirmations := confirmations - 1):
                return None
        if budget.seconds_left() <= 0 or not (partial := _best_partial(tester, failed)):
            return None
        after = self._graded(failed, partial)
        return (
            _Progress(partial, after, False) if _passed(after.outcomes) > _passed(failed.outcomes) else None
        )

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
        """The functions of other questions."""
        own = self._runner.rules.questions[failed.name].functions
        return set(self._runner.assignment.functions).difference(own)

    def _is_random(self, failed: FailedQuestion, probe: ObservedCheck) -> bool:
        return is_random(next(self._right.observers(failed.name))[1], once(probe.steps))

    def _right_records(self, question: str, probe: ObservedCheck) -> RightRecords:
        """What each right answer does in the steps that the student got wrong."""
        records: RightRecords = []
        for listing, observer in self._right.observers(question):
            if probe.steps:
                made, seen = observer.record(once(probe.steps))
                records.append((listing, seen, made.answers))
            else:
                records.append((listing, observer.closely(probe), []))
        return records

    def _graded(self, failed: FailedQuestion, candidate: Candidate) -> FailedQuestion:
        """Grades the mended file as any submission is graded: in a new process, with no instruments."""
        code: Code = candidate.draft.code(candidate.edit)
        with failed.process(self._runner, code) as process:
            outcomes = self._runner.run_question(failed.name, process)
        return replace(failed, listing=Listing(code), outcomes={o.check: o for o in outcomes})

    def _parting(self, failed: FailedQuestion, watch: Watch) -> list[SuspectLine]:
        """An error or an endless loop has its line already."""
        wrong = [
            observed
            for observed in failures(watch.checks(failed.outcomes))
            if observed.steps
            and observed.outcome.evidence
            and " error " not in observed.outcome.evidence.form
        ]
        for observed in sorted(wrong, key=lambda one: one.effort)[:3] if self._seconds > 0 else []:
            probe, close = watch.closely(observed)
            if self._is_random(failed, probe):
                continue
            steps, digests = once(probe.steps), set[str]()
            observers = [observer for _, observer in self._right.observers(failed.name)]
            for observer, (listing, seen, _) in zip(observers, self._right_records(failed.name, probe)):
                digests |= {variable.digest for event in seen.events for variable in event.changes}
                digests |= {value.digest for value in values(observer, listing, seen.lines, steps)}
            own = values(watch.observer, failed.listing, close.lines, steps)
            if digests and (found := first_parting(own, close, digests, self._barred(failed))):
                line = _line(failed.listing, found.function.file, found.line, found.function.name)
                return [replace(line, proof="differs", check=observed.check.title)]
        return []


def _is_wrong(question: FailedQuestion) -> bool:
    return any(outcome.status == "failed" for outcome in question.outcomes.values())


def _passed(outcomes: dict[str, Outcome]) -> set[str]:
    return {name for name, outcome in outcomes.items() if outcome.passed}


def _step_limit(probe: ObservedCheck, right: RightRecords) -> int:
    """The steps past which a candidate is taken to be looping in one call."""
    own = 0 if ran_away(probe.outcome) else probe.seen.steps
    repeats = probe.call.args[0] if probe.call and probe.call.mode == "repeat" else 1
    return int(300 + 8 * own + 4 * repeats * max(seen.steps for _, seen, _ in right) + 20 * probe.size)


def _best_partial(tester: CandidateTester, failed: FailedQuestion) -> Candidate | None:
    plain = [c for c in tester.partial if c.edit.cost <= _PLAINEST and not is_rewrite(c.draft, c.edit)]
    passed = _passed(failed.outcomes)
    best, most = None, passed
    for candidate in plain[:_PARTIAL_TRIED]:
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
        file, number = draft.function.file, edit.line
        for earlier in reversed(made[:count]):
            before, at = earlier.candidate.draft, earlier.candidate.edit
            if before.function.file == file and number > at.line - (at.change == "added before"):
                number -= len(earlier.after.listing.lines[file]) - len(before.listing.lines[file])
        key = (file, number, edit.change)
        if key not in lines and original.text(file, number) != draft.listing.text(file, edit.line):
            return []
        line = _line(original, file, number, draft.function.name)
        lines[key] = replace(line, change=edit.change, repair=_repair(progress.candidate))
    return [lines[key] for key in sorted(lines)]
