"""Finds what a person must look at. A flag holds the grade whenever the grade may be wrong."""

from collections.abc import Iterator

from ..text import decimal, digest
from .attempts import Attempt, known_to_precede
from .decisions import ChooseAttempt, Dismiss, MatchSubmission, Override, Submitted
from .doubtful import doubtful_decisions
from .grade import Action, Flag
from .inputs import GradeInputs
from .late import Lateness, SlipDays, charged, matters
from .results import ResultSummary

# While a flag of one of these kinds is open, the slip days that the assignment takes are unknown.
UNKNOWN_LATENESS = {"unreadable", "lateness", "due date", "awaited", "perhaps submitted", "newer work"}
CAUSES = (  # of the flags that can be dismissed
    *("identity", "perhaps submitted", "two submissions", "awaited", "download", "draft", "newer work"),
    *("work", "needs review", "machine fault", "order", "lateness", "due date", "slip days", "cut-off"),
    *("doubtful", "bonus"),
)
_ABOUT_THE_WORK: tuple[Action, ...] = ("choose file", "correct", "choose attempt", "override", "dismiss")
_ABOUT_LATENESS: tuple[Action, ...] = ("lateness", "extend", "dismiss")
_ENTER_IT = "enter the lateness in the app, or as days_late in the adjustments sheet."


def find_flags(
    inputs: GradeInputs, lateness: Lateness, slip_days: SlipDays | None, earns_nothing: bool
) -> list[Flag]:
    """Returns the flags that staff have not dismissed."""
    flags = [Flag("unreadable", text, ()) for text in inputs.faults]
    if inputs.student.doubts and (inputs.student.submitted or not inputs.is_settled):
        flags += _about_identity(inputs)
    if not inputs.is_settled:
        if inputs.counted:
            flags += _about_work(inputs, inputs.counted)
        if not inputs.has_work:
            flags += _about_absence(inputs)
        if inputs.counted and not earns_nothing and matters(inputs.assignment):
            flags += _about_lateness(inputs, inputs.counted, lateness, slip_days)
    flags += doubtful_decisions(inputs)
    for flag in flags:
        whose = [] if flag.for_class else [inputs.submitter.id, inputs.counted and inputs.counted.number]
        flag.key = f"{flag.kind} {digest([flag.about, *whose])}"
    return [
        flag
        for flag in flags
        if "dismiss" not in flag.actions
        or not (inputs.value(Dismiss, flag.key) or inputs.class_value(Dismiss, flag.key))
    ]


def _about_identity(inputs: GradeInputs) -> Iterator[Flag]:
    for cause, text in inputs.student.doubts.items():
        if cause == "perhaps submitted":
            yield Flag(cause, text, ("match", "extend", "excuse", "override", "dismiss"), about=text)
        elif cause == "two submissions":
            yield Flag(cause, text, ("withdraw", "dismiss"), decision=inputs.decision(MatchSubmission))
        elif cause != "lateness":
            # Moodle numbers a class afresh each time, so another name there may be another person.
            holds = cause == "another name" and any(a.source == "moodle" for a in inputs.attempts)
            yield Flag("identity", text, ("match", "dismiss"), holds=holds, about=cause)


def _about_absence(inputs: GradeInputs) -> Iterator[Flag]:
    """Nothing is a zero until a download from after the student's due date shows it."""
    actions: tuple[Action, ...] = ("excuse", "override", "dismiss")
    due, collected = inputs.lateness.due, inputs.common.collected_at
    is_open = bool(due and collected and collected <= due)
    # A download may be graded long after it was made, so only the site can tell that an extension ran out.
    has_run_out = inputs.common.source == "site" and due and not is_open
    if (
        (inputs.lateness.extension and not has_run_out)
        or "lateness" in inputs.student.doubts
        or (is_open and due != inputs.assignment.due)
    ):
        yield Flag("awaited", "Has an extension and no submission yet.", actions)
    elif due and is_open:
        when = inputs.assignment.course.local_time(due)
        text = f"Nothing handed in so far. It is due {when}. If work comes by LMS, grade a later download."
        yield Flag("awaited", text, actions, about=when, for_class=True)


def _about_work(inputs: GradeInputs, counted: Attempt) -> Iterator[Flag]:
    for text in counted.flags:
        yield Flag("download", text, ("choose attempt", "match", "dismiss"), about=text)
    if "draft" in (inputs.student.lms_status, inputs.submitter.lms_status):
        text = "Moodle has this as a draft, which was not submitted. Dismiss this to accept it."
        yield Flag("draft", text, ("override", "excuse", "dismiss"))
    if inputs.common.outdated:
        yield Flag("not graded", inputs.common.outdated, ("override", "excuse"))
    if inputs.result:
        yield from _about_result(inputs, inputs.result)
        yield from _about_order(inputs, counted, inputs.result)
    else:
        last, again = inputs.last_result(counted), "Run `mlcourse grade` on this folder."
        if counted.source == "site":
            again = "The site's workers will grade it."
        if last and last.amendments == inputs.amendments_digest:
            text = f"The checks, the points or the seed have changed since this was graded. {again}"
        else:
            text = f"Attempt {counted.number} has no result yet. {again}"
        yield Flag("not graded", text, ("regrade", "override", "excuse"))
    latest = inputs.attempts[-1]
    listed = inputs.submitter.lms_time
    if listed and latest.submitted_at and listed > latest.submitted_at:
        when = inputs.assignment.course.local_time(listed)
        text = f"The roster shows a submission on {when}, later than any here. Grade a new download."
        yield Flag("newer work", text, ("choose attempt", "lateness", "dismiss"), about=when)
    if inputs.lateness.cut_off:
        text = "Handed in after the cut-off, so it earns nothing."
        yield Flag("cut-off", text, ("extend", "lateness", "override", "dismiss"), holds=False)
    elif counted is not latest and not inputs.value(ChooseAttempt) and inputs.lateness_of(latest).cut_off:
        text = f"Attempt {latest.number} came after the cut-off, so an earlier one counts."
        actions: tuple[Action, ...] = ("extend", "choose attempt", "dismiss")
        yield Flag("cut-off", text, actions, holds=False, about=str(latest.number))


def _about_lateness(
    inputs: GradeInputs, counted: Attempt, lateness: Lateness, slip_days: SlipDays | None
) -> Iterator[Flag]:
    assignment, common = inputs.assignment, inputs.common
    unreadable = inputs.student.doubts.get("lateness") or inputs.submitter.doubts.get("lateness")
    if unreadable and not inputs.value(Submitted) and not lateness.extension:
        yield Flag("lateness", f"{unreadable} Give an extension, or {_ENTER_IT}", _ABOUT_LATENESS)
    elif lateness.unknown and counted.late:
        yield Flag(
            "lateness", f"Late by an unknown length, with no penalty yet: {_ENTER_IT}", _ABOUT_LATENESS
        )
    elif lateness.unknown and counted.source == "moodle" and lateness.due and lateness.due < counted.kept_at:
        text = (
            f"Moodle's download has no times. Grade it with the English worksheet as --roster, or {_ENTER_IT}"
        )
        yield Flag("lateness", text, _ABOUT_LATENESS)
    if common.lms_due and common.lms_due != assignment.due:
        theirs = inputs.lateness_of(counted, common.lms_due)
        if theirs.days != inputs.lateness.days:
            here = assignment.course.local_time(assignment.due) if assignment.due else "not given"
            there = assignment.course.local_time(common.lms_due)
            text = (
                f"The due date is {there} in {counted.source.title()}, and {here} in grading.yml. Correct "
                "grading.yml, or dismiss this to keep its date."
            )
            yield Flag("due date", text, ("extend", "dismiss"), about=f"{there} {here}", for_class=True)
    if slip_days and lateness.slip_days:
        worst = charged(assignment, inputs.lateness, slip_days.at_least)
        if worst.percent != lateness.percent:
            names = ", ".join(slip_days.unknown)
            text = (
                f"The slip days that remain are unknown until {names} is graded into this term's folder and "
                "settled. Dismiss this if it took none."
            )
            yield Flag("slip days", text, ("extend", "dismiss"), about=names, for_class=True)


def _about_result(inputs: GradeInputs, result: ResultSummary) -> Iterator[Flag]:
    """Overriding the questions concerned settles a fault in a result."""
    if not (result.flags or result.machine_fault or result.broken or result.status == "needs review"):
        return
    questions = inputs.assignment.questions
    left = [name for name, q in questions.items() if q.points and not inputs.value(Override, name)]
    # With full marks no other file could do better, but code that may reach the count of steps could cheat.
    in_doubt = any(
        result.scores.get(n, 0) < questions[n].points or questions[n].kind == "vectorised" for n in left
    )
    for text in result.flags:
        yield Flag("work", text, _ABOUT_THE_WORK, holds=in_doubt, about=text)
    if result.machine_fault and left:
        text = f"The machine failed while this was graded: {result.machine_fault}. It will be graded again."
        yield Flag("machine fault", text, ("regrade", "override", "dismiss"), about=result.machine_fault)
    elif result.status == "needs review" and left:
        text = result.problem or "The submission could not be graded."
        yield Flag("needs review", text, (*_ABOUT_THE_WORK, "excuse"))
    elif broken := [name for name in result.broken if name in left]:
        yield Flag(
            "grader error", f"Grader error in {', '.join(broken)}.", ("regrade", "override"), broken[0]
        )


def _about_order(inputs: GradeInputs, counted: Attempt, result: ResultSummary) -> Iterator[Flag]:
    """With no times, an old download looks like a resubmission, and a return to old files like neither."""
    if len(inputs.attempts) < 2 or counted is not inputs.attempts[-1] or inputs.value(ChooseAttempt):
        return
    before = inputs.attempts[-2]
    earlier = inputs.last_result(before)
    if earlier and result.score < earlier.score and not known_to_precede(before, counted):
        text = (
            f"Attempt {counted.number} scores {decimal(result.score)} where attempt {before.number} scored "
            f"{decimal(earlier.score)}. It counts as it was seen last, but nothing says which is newer."
        )
        yield Flag("order", text, ("choose attempt", "dismiss"), about=f"{result.score} {earlier.score}")
    elif returned := [
        attempt.number for attempt in inputs.attempts if attempt.returned_after == counted.number
    ]:
        text = (
            f"A new download holds the files of attempt {returned[-1]} again, and nothing says whether they "
            f"are newer than attempt {counted.number}."
        )
        yield Flag("order", text, ("choose attempt", "dismiss"), about=str(returned))
