"""Searches for changes to a few lines of a student's code that pass a question, or more of it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.listing import Listing
from ...checkkit.trusted.observer import ObservedCheck, ran_away
from ...checkkit.trusted.outcome import Outcome
from ...checkkit.trusted.steps import Seeded, contents
from ...policy.diagnoses import SuspectLine
from ..check_runner import CheckRunner
from .candidates import Budget, Candidate, CandidateTester
from .draft import statements
from .edits import places
from .liveness import abandoned, is_rewrite
from .ranking import Ranking
from .right_answers import RightAnswers
from .watch import FailedQuestion, Watch, culprit, failures

STEPS = 600_000  # for the first line of one function
STEPS_FOR_A_SECOND_LINE = 200_000
_MOST_LINES = 3
_CONFIRMATIONS = 2
_PARTIAL_TRIED = 8
_PLAINEST = 3.7  # the most that an edit may cost and still count if it mends only some checks
_PARTS = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Subscript)


@dataclass(frozen=True)
class _Progress:
    """An edit that mends some checks and breaks none, with the question as the edit leaves it."""

    candidate: Candidate
    after: FailedQuestion
    mends_a_function: bool
    unused: list[int]  # lines that it leaves with nothing to do, and whose values may be wrong


class LineSearch:
    """One student's searches, which share `seconds` as a last resort against slow code."""

    def __init__(self, runner: CheckRunner, right: RightAnswers, seconds: float) -> None:
        self._runner, self._right, self._seconds = runner, right, seconds

    def find(self, failed: FailedQuestion, watch: Watch) -> list[SuspectLine]:
        """Returns the lines to change, or else the line where the values part or an error is raised."""
        if self._is_inherited(failed, watch):
            return []
        made = [first] if (first := self._round(failed, watch, STEPS)) else []
        while 0 < len(made) < _MOST_LINES and _is_wrong(left := made[-1].after):
            with Watch(self._runner, self._right, left) as again:
                steps = STEPS if made[-1].mends_a_function else STEPS_FOR_A_SECOND_LINE
                more = self._round(left, again, steps)
            if not more or not _traced_back([*made, more]):
                break
            made.append(more)
        if not made or _may_be_luck(failed, made):
            return self._parting(failed, watch) or self._raising(failed, watch)
        passes = all(outcome.passed for outcome in made[-1].after.outcomes.values())
        return [replace(line, proof="passes" if passes else "passes more") for line in _traced_back(made)]

    def _is_inherited(self, failed: FailedQuestion, watch: Watch) -> bool:
        """Tells whether every failure ran a function that is wrong in a question that this does not need."""
        own = self._runner.rules.questions[failed.name].functions
        broken = [f for name in failed.broken.difference(own) if (f := failed.listing.function(name))]
        lines = {(function.file, line) for function in broken for line in function.span}
        return bool(lines) and all(lines & o.seen.lines for o in failures(watch.checks(failed.outcomes)))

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
        probe = watch.probe(min(failures(checks), key=lambda one: (one.effort // 3000, not one.call)))
        tester = CandidateTester(watch.observer, checks, probe, budget)
        confirmations = _CONFIRMATIONS
        for found in tester.passing(Ranking(failed.listing, checks, probe).candidates(self._barred(failed))):
            if is_rewrite(found.draft, found.edit):
                continue
            unused = [s for s in abandoned(found.draft, found.edit) if probe.comparison.agreement(s) < 2]
            candidate = next(filter(tester.passes, _keeping_lines(found, unused)), found)
            after = self._graded(failed, candidate)
            if all(after.outcomes[observed.check.name].passed for observed in checks):
                return _Progress(candidate, after, True, [s.lineno for s in unused if candidate is found])
            if not (confirmations := confirmations - 1):
                return None
        if budget.seconds_left() <= 0 or not (partial := _best_partial(tester, failed)):
            return None
        after = self._graded(failed, partial)
        return (
            _Progress(partial, after, False, [])
            if _passed(after.outcomes) > _passed(failed.outcomes)
            else None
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
        wrong = [o for o in failures(watch.checks(failed.outcomes)) if o.steps and not _ends_in_error(o)]
        barred = self._barred(failed)
        for observed in sorted(wrong, key=lambda one: one.effort)[:3] if self._seconds > 0 else []:
            if contents([step.call.args for step in observed.steps], Seeded):
                continue  # a right answer may draw in another order
            for function, statement in watch.probe(observed).comparison.partings():
                if barred.isdisjoint((function.name, function.owner)):
                    line = _line(failed.listing, function.file, statement.lineno, function.name)
                    return [replace(line, proof="differs", check=observed.check.title)]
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


def _keeping_lines(candidate: Candidate, unused: list[ast.Assign]) -> Iterator[Candidate]:
    """Yields variants of a repair that use a line that it went round, and so tell whether that is wrong.

    First a part of the repair goes on that line, and then the line's variable takes the part's place.
    """
    draft, edit = candidate.draft, candidate.edit
    try:
        tree = ast.parse(edit.text)
    except SyntaxError:  # a slice, or a moved line
        return
    parts = [place for place in places(tree) if isinstance(place.node, _PARTS)][: 2 * _PARTIAL_TRIED]
    for statement in unused:
        for part in parts:
            yield Candidate(draft, draft.replace(statement.value, ast.unparse(part.node), edit.cost))
        for part in parts:
            text = part.unparse_with(ast.Name(ast.unparse(statement.targets[0])), tree)
            yield Candidate(draft, replace(edit, text=f"({text})" if edit.text.startswith("(") else text))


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
        file = draft.function.file
        changes = [(edit.line, edit.change, _repair(progress.candidate))]
        changes += [(line, "changed", "(no longer needed)") for line in progress.unused]
        for at, change, repair in changes:
            number = _before(made[:count], file, at)
            if (file, number, change) not in lines and original.text(file, number) != draft.listing.text(
                file, at
            ):
                return []
            line = _line(original, file, number, draft.function.name)
            lines[file, number, change] = replace(line, change=change, repair=repair)
    return [lines[key] for key in sorted(lines)]


def _before(made: list[_Progress], file: str, line: int) -> int:
    """Gives the number that a line had before those edits."""
    for progress in reversed(made):
        draft, edit = progress.candidate.draft, progress.candidate.edit
        if draft.function.file == file and line > edit.line - (edit.change == "added before"):
            line -= len(progress.after.listing.lines[file]) - len(draft.listing.lines[file])
    return line
