"""Finds what a person must look at before a grade can be trusted."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from ..lms.sheets.cells import decimal, parse_datetime
from ..store.attempts import known_to_precede
from ..store.briefs import ResultSummary
from .decisions import (
    ChooseAttempt,
    ChooseFile,
    Correction,
    Credit,
    Decision,
    Dismiss,
    Excuse,
    Mark,
    Override,
    Submitted,
)
from .grade import Action, Flag
from .inputs import GradeInputs
from .late import Lateness

if TYPE_CHECKING:
    from .final_grade import Outset

_ABOUT_THE_WORK: tuple[Action, ...] = ("choose file", "correct", "choose attempt", "override", "dismiss")
_RECONSIDER: tuple[Action, ...] = ("reconsider", "dismiss")


def find_flags(case: GradeInputs, outset: "Outset", lateness: Lateness) -> list[Flag]:
    """Returns the flags that staff have not dismissed."""
    flags = [Flag("unreadable", text, (), holds=True) for text in outset.unreadable]
    if case.seat.submitted or not case.is_settled:
        flags += _about_identity(case)
    if not case.is_settled:
        flags += _about_work(case, outset, lateness) if case.counted else _about_absence(case)
    flags += _doubtful_decisions(case, outset.brief)
    keyed = [replace(flag, key=_key(case, flag)) for flag in flags]
    return [flag for flag in keyed if "dismiss" not in flag.actions or not case.ruling(Dismiss, flag.key)]


def _key(case: GradeInputs, flag: Flag) -> str:
    attempt = case.counted.number if case.counted else 0
    about = [flag.kind, flag.text, case.holder.id, attempt, flag.decision and flag.decision.id]
    return hashlib.sha256(repr(about).encode()).hexdigest()[:16]


def _about_identity(case: GradeInputs) -> list[Flag]:
    seat = case.seat
    if seat.doubtful:
        actions: tuple[Action, ...] = ("match", "extend", "excuse", "override", "dismiss")
        return [Flag("perhaps submitted", text, actions, holds=True) for text in seat.attention]
    return [Flag("identity", text, ("match", "dismiss")) for text in seat.attention]


def _about_absence(case: GradeInputs) -> list[Flag]:
    due = case.lateness.due
    standing = case.standing.extension_days and due and datetime.now(UTC) < due
    if not case.lateness.extension and not standing and not _not_yet_due(case):
        return []
    text = "Has an extension and no submission yet."
    return [Flag("awaited", text, ("excuse", "override", "dismiss"), holds=True)]


def _not_yet_due(case: GradeInputs) -> bool:
    """Whether the roster gives the student a due date of their own that has not passed."""
    if not case.seat.roster_due:
        return False
    try:
        return datetime.now(UTC) < parse_datetime(
            case.seat.roster_due, case.assignment.course.config.timezone
        )
    except ValueError:
        return True  # a date that cannot be read earns no zero


def _about_work(case: GradeInputs, outset: "Outset", lateness: Lateness) -> Iterator[Flag]:
    assert case.counted
    for text in case.counted.student.flags:
        yield Flag("download", text, ("choose attempt", "match", "dismiss"))
    if outset.brief:
        yield from _about_result(case, outset.brief, outset.broken)
        yield from _about_order(case, outset.brief)
    elif outset.no_result:
        yield Flag("not graded", outset.no_result, ("regrade", "override", "excuse"), holds=True)
    if lateness.unknown:
        yield Flag("lateness", lateness.unknown, ("lateness", "extend", "dismiss"))
    if lateness.cut_off:
        text = "Handed in after the cut-off, so it earns nothing."
        yield Flag("cut-off", text, ("extend", "lateness", "override", "dismiss"))
    elif case.counted is not case.attempts[-1] and not case.ruling(ChooseAttempt):
        text = f"Attempt {case.attempts[-1].number} came after the cut-off, so an earlier one counts."
        yield Flag("cut-off", text, ("extend", "choose attempt", "dismiss"))


def _about_result(case: GradeInputs, brief: ResultSummary, broken: list[str]) -> Iterator[Flag]:
    """Overriding the questions concerned settles a fault in a result."""
    for text in brief.work.flags:
        yield Flag("work", text, _ABOUT_THE_WORK)
    left = [
        name for name, q in case.assignment.questions.items() if q.points and not case.ruling(Override, name)
    ]
    if brief.machine_fault and left:
        text = f"The machine failed while this was graded: {brief.machine_fault}. It will be graded again."
        yield Flag("machine fault", text, ("regrade", "override", "dismiss"), holds=True)
    elif brief.result.status == "needs review" and left:
        text = brief.work.problem or "The submission could not be graded."
        yield Flag("needs review", text, (*_ABOUT_THE_WORK, "excuse"), holds=True)
    elif broken := [name for name in broken if name in left]:
        text = f"Grader error in {', '.join(broken)}."
        yield Flag("grader error", text, ("regrade", "override"), broken[0], holds=True)


def _about_order(case: GradeInputs, brief: ResultSummary) -> Iterator[Flag]:
    """An old download that is graded for the first time looks like a resubmission, so a fall is flagged."""
    if len(case.attempts) < 2 or case.counted is not case.attempts[-1] or case.ruling(ChooseAttempt):
        return
    before = case.attempts[-2]
    scores = [earlier.score for earlier in brief.history if earlier.attempt == before.number]
    now = round(sum(question.score for question in brief.result.questions.values()), 4)
    if scores and now < scores[-1] and not known_to_precede(before, case.counted):
        text = (
            f"Attempt {case.counted.number} scores {decimal(now)} where attempt {before.number} scored "
            f"{decimal(scores[-1])}. It counts as it was seen last, but nothing says which is newer."
        )
        yield Flag("order", text, ("choose attempt", "dismiss"))


def _doubtful_decisions(case: GradeInputs, brief: ResultSummary | None) -> Iterator[Flag]:
    """Yields a flag for each decision whose grounds have changed since it was made."""
    for decision in case.decisions.values():
        ruling = decision.ruling
        if case.excusal and not isinstance(ruling, Excuse):
            continue
        if case.is_settled and decision is not case.decision(Override) and not isinstance(ruling, Excuse):
            continue
        question = getattr(ruling, "question", "")
        if text := _doubt(case, decision, brief):
            actions: tuple[Action, ...] = ("mark", "dismiss") if isinstance(ruling, Mark) else _RECONSIDER
            yield Flag("doubtful", text, actions, question, decision=decision)


def _doubt(case: GradeInputs, decision: Decision, brief: ResultSummary | None) -> str:
    ruling, current = decision.ruling, case.is_current(decision)
    arrived = len(case.attempts) > decision.basis.attempts
    latest = case.attempts[-1].number if case.attempts else 0
    match ruling:
        case Mark() | Override() | Credit():
            return _doubt_about_points(case, decision, ruling, brief)
        case ChooseAttempt() if latest > decision.basis.attempts and latest != ruling.number:
            return f"Attempt {ruling.number} was chosen before attempt {latest} came in. It still counts."
        case Excuse(excused=True) if arrived:
            return f"Was excused before attempt {latest} came in. The excusal still stands."
        case Submitted() if not current and decision.attempt:
            return f"Lateness was entered for attempt {decision.attempt}, and another counts now. Check it."
        case ChooseFile() | Correction() if not current:
            return f"Staff's {ruling.kind} was for attempt {decision.attempt}, so it no longer applies."
    return ""


def _doubt_about_points(
    case: GradeInputs, decision: Decision, ruling: Mark | Override | Credit, brief: ResultSummary | None
) -> str:
    name, then = ruling.question, decision.basis
    question = case.assignment.questions.get(name) or case.assignment.written.get(name)
    if brief is None or (name and question is None):
        return ""
    given = ruling.score if isinstance(ruling, Override) else ruling.points
    subject = name or "The score"
    if question and given is not None and given > question.points:
        return f"{subject} was given {decimal(given)}, but is now worth only {decimal(question.points)}."
    if case.is_current(decision) and isinstance(ruling, Mark):
        return ""
    now = case.basis(ruling, brief)
    replaced = not case.is_current(decision) and (now.content != then.content or not name)
    if isinstance(ruling, Mark):
        return f"The answer to {name} has changed since it was marked. Mark it again." if replaced else ""
    done = f"{subject} was {'set to' if isinstance(ruling, Override) else 'raised by'} {decimal(given)}"
    if replaced:
        return f"{done} before this attempt counted. Check that it still should be."
    agrees = isinstance(ruling, Override) and name and now.score == given
    if then.score is not None and now.score != then.score and not agrees:
        return f"{done} when the checks gave {decimal(then.score)}. They now give {decimal(now.score)}."
    return ""
