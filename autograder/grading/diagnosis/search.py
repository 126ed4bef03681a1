"""Searches for a change to one line of a student's code, or failing that two, that passes a question."""

import ast
from dataclasses import dataclass, replace

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.listing import Listing
from ...checkkit.trusted.observer import Observation, ObservedCheck, Observer, ran_away, single
from ...checkkit.trusted.outcome import Outcome
from ...checkkit.trusted.student_process import StudentProcess
from ...policy.diagnoses import SuspectLine
from ..check_runner import CheckRunner
from .candidates import Budget, Candidate, CandidateTester
from .draft import statements
from .liveness import is_rewrite
from .ranking import Ranking
from .right_answers import RightAnswers

STEPS = 600_000  # for the first line of one question
STEPS_FOR_A_SECOND_LINE = 200_000
_CONFIRMATIONS = 2
_PARTIAL_TRIED = 8
_PLAINEST = 3.7  # the most that an edit may cost and still be the first of two


@dataclass(frozen=True)
class FailedQuestion:
    """A question as it was graded, which is how a repair must pass it."""

    name: str
    code: Code
    outcomes: dict[str, Outcome]  # by check
    stand_ins: list[str]
    skipped: dict[str, str]  # top-level statements known to hang or crash

    def process(self, runner: CheckRunner) -> StudentProcess:
        """Prepares a new process for the code."""
        process = runner.process(self.code, self.stand_ins)
        process.skipped = self.skipped
        return process

    def observe(self, runner: CheckRunner, observer: Observer) -> list[ObservedCheck]:
        """Runs each of its checks again under observation."""
        checks = [check for check in runner.suite.checks[self.name] if check.name in self.outcomes]
        if any(outcome.timed_out for outcome in self.outcomes.values()):
            observer.process.slow.update(runner.rules.questions[self.name].functions)
        return [observer.graded(check, self.outcomes[check.name]) for check in checks]


class LineSearch:
    """One student's searches, which share `seconds` as a last resort against slow code."""

    def __init__(self, runner: CheckRunner, right: RightAnswers, seconds: float) -> None:
        self._runner, self._right, self._seconds = runner, right, seconds

    def find(self, failed: FailedQuestion) -> list[SuspectLine]:
        """Returns the lines to change, or none."""
        repair, progress = self._round(failed, STEPS, look_further=True)
        if repair:
            return [_suspect(repair)]
        if progress is None:
            return []
        first, outcomes = progress
        mended = replace(failed, code=first.draft.code(first.edit), outcomes=outcomes)
        second, _ = self._round(mended, STEPS_FOR_A_SECOND_LINE, look_further=False)
        return _both(first, second) if second else []

    def _round(
        self, failed: FailedQuestion, steps: int, look_further: bool
    ) -> tuple[Candidate | None, tuple[Candidate, dict[str, Outcome]] | None]:
        """Returns a repair, or else the edit that mends most checks and breaks none, with its outcomes."""
        budget = Budget(steps, self._seconds / 2)
        with failed.process(self._runner) as process:
            observer = Observer(process, failed.name, self._runner.run)
            try:
                if budget.seconds < 1:
                    return None, None
                return self._search(failed, observer, budget, look_further)
            finally:
                self._seconds -= budget.seconds - budget.seconds_left(observer)

    def _search(
        self, failed: FailedQuestion, observer: Observer, budget: Budget, look_further: bool
    ) -> tuple[Candidate | None, tuple[Candidate, dict[str, Outcome]] | None]:
        checks = failed.observe(self._runner, observer)
        failures = [observed for observed in checks if not observed.outcome.passed and observed.seen.lines]
        if not failures:
            return None, None
        probe = min(failures, key=lambda observed: (observed.effort // 3000, observed.last is None))
        right = self._right_records(failed.name, probe)
        ranking = Ranking(Listing(failed.code), checks, probe, observer.closely(probe), right)
        tester = CandidateTester(observer, checks, probe, _step_limit(probe, right), budget)
        own = self._runner.rules.questions[failed.name].functions
        barred = set(self._runner.assignment.functions).difference(own)
        confirmations = _CONFIRMATIONS
        for candidate in tester.passing(ranking.candidates(barred)):
            if is_rewrite(candidate.draft, candidate.edit):
                continue
            if self._confirms(replace(failed, code=candidate.draft.code(candidate.edit))):
                return candidate, None
            if not (confirmations := confirmations - 1):
                return None, None
        if look_further and budget.seconds_left(observer) > 0:
            return None, _best_progress(tester, failed)
        return None, None

    def _right_records(self, question: str, probe: ObservedCheck) -> list[tuple[Listing, Observation]]:
        """What each right answer does in the call that the student got wrong."""
        records = []
        for listing, observer in self._right.observers(question):
            if probe.last:
                records.append((listing, observer.record(single(probe.last))[1]))
            else:
                records.append((listing, observer.check(probe.check, entry=probe.seen.entries).seen))
        return records

    def _confirms(self, mended: FailedQuestion) -> bool:
        """Grades the mended file as any submission is graded: in a new process, with no instruments."""
        with mended.process(self._runner) as process:
            return all(self._runner.run(c, process).passed for c in self._runner.suite.checks[mended.name])


def _step_limit(probe: ObservedCheck, right: list[tuple[Listing, Observation]]) -> int:
    """The steps past which a candidate is taken to be looping in one call."""
    own = 0 if ran_away(probe.outcome) else probe.seen.steps
    repeats = probe.last.args[0] if probe.last and probe.last.mode == "repeat" else 1
    return int(300 + 8 * own + 4 * repeats * max(seen.steps for _, seen in right) + 20 * probe.size)


def _best_progress(
    tester: CandidateTester, failed: FailedQuestion
) -> tuple[Candidate, dict[str, Outcome]] | None:
    plain = [c for c in tester.partial if c.edit.cost <= _PLAINEST and not is_rewrite(c.draft, c.edit)]
    passed = {name for name, outcome in failed.outcomes.items() if outcome.passed}
    best, most = None, passed
    for candidate in plain[:_PARTIAL_TRIED]:
        outcomes = tester.verdicts(candidate)
        now = {name for name, outcome in outcomes.items() if outcome.passed}
        if now > passed and len(now) > len(most):
            best, most = (candidate, outcomes), now
    return best


def _suspect(candidate: Candidate) -> SuspectLine:
    draft, edit = candidate.draft, candidate.edit
    file = draft.function.file
    return SuspectLine(
        file=file,
        line=edit.line,
        place=draft.listing.place(file, edit.line),
        text=draft.listing.text(file, edit.line),
        function=draft.function.name,
        change=edit.change,
        repair=_repair(candidate),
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


def _both(first: Candidate, second: Candidate) -> list[SuspectLine]:
    """The second edit was made to the file as the first had left it, so its line is traced back."""
    one, two = _suspect(first), _suspect(second)
    before = first.draft.listing
    if one.file == two.file:
        added = len(second.draft.listing.lines[two.file]) - len(before.lines[two.file])
        line = two.line - added if two.line > one.line else two.line
        if one.change != "changed" and two.text == one.repair:
            return []  # the added line was itself a guess
        if line == one.line and one.change == two.change == "changed":
            return [replace(one, repair=two.repair)]
        if before.text(two.file, line) != two.text and line != one.line:
            return []
        two = replace(two, line=line, place=before.place(two.file, line), text=before.text(two.file, line))
    return sorted([one, two], key=lambda suspect: (suspect.file, suspect.line))
