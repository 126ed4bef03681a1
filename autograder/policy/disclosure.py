"""The one place that decides how much of a result a student may see."""

from dataclasses import dataclass, field, replace

from ..checkkit.trusted.outcome import Hint, Outcome
from ..course import Assignment
from ..course.work import Work
from .diagnoses import Explanation, SuspectLine
from .results import QuestionResult, Result

_NO_VERDICT = "These checks carry no points, and passing them does not show that the answer is right."


@dataclass(frozen=True)
class Shown:
    """One question as the student sees it."""

    id: str
    title: str
    checks: list[tuple[Outcome, float]]  # each with what it is worth
    hints: list[Hint]
    carried: str
    hidden_points: float
    earned: float
    possible: float
    leads: list[str] = field(default_factory=list)  # the line to change, and what watching the code showed
    small_case: str = ""


@dataclass(frozen=True)
class PracticeShown:
    """One practice question as the student sees it."""

    id: str
    title: str
    verdict: str
    checks: list[Outcome]
    hints: list[Hint]


def disclose(result: Result, released: bool) -> list[Shown]:
    """Gives each question in full after release, and before it only what the public checks showed."""
    shown = [
        _everything(name, question) if released else _public_part(name, question)
        for name, question in result.questions.items()
    ]
    return shown if result.status in ("graded", "grader error") else [replace(q, carried="") for q in shown]


def practice_questions(assignment: Assignment) -> list[str]:
    """Lists the checked questions that carry no points."""
    return [name for name, q in assignment.rules.questions.items() if q.practice and not q.dropped]


def disclose_practice(assignment: Assignment, result: Result, released: bool) -> list[PracticeShown]:
    """Lists the practice questions, each with its verdict once that is released."""
    shown = []
    for name in practice_questions(assignment):
        outcome = result.practice.get(name) if released else None
        checks, hints = (outcome.checks, outcome.hints) if outcome else ([], [])
        if not released:
            verdict = "judged at release"
        elif not checks:
            verdict = "not judged yet" if result.status == "graded" else "not answered"
        elif all(check.status == "not started" for check in checks):
            verdict, checks = "not answered", []
        elif any(check.status == "error" for check in checks):
            verdict = "could not be judged"
        elif measured := [check for check in checks if check.measured is not None]:
            verdict = "reaches the target" if measured[0].passed else "short of the target"
        else:
            verdict = "right" if all(check.passed for check in checks) else "not right"
        shown.append(PracticeShown(name, assignment.rules.questions[name].title, verdict, checks, hints))
    return shown


def _everything(name: str, question: QuestionResult) -> Shown:
    attempt, carried = question.outcome, ""
    if attempt.stand_ins:
        carried = (
            f"{'Credit carried forward: this' if question.score else 'This'} question was graded with the "
            f"course's own {_listed(attempt.stand_ins)} standing in for yours, so that one mistake costs "
            "you once."
        )
    checks = [(outcome, question.points[outcome.check]) for outcome in attempt.checks]
    found = attempt.diagnosis
    return Shown(
        id=name,
        title=question.title,
        checks=checks,
        hints=attempt.hints,
        carried=carried,
        hidden_points=0,
        earned=question.score,
        possible=question.max_score,
        leads=[line_to_change(found.lines), *found.full.remarks] if found.lines else _leads(found.full),
        small_case=found.full.small_case,
    )


def _leads(explanation: Explanation) -> list[str]:
    return explanation.remarks or list(filter(None, [explanation.function]))


def line_to_change(lines: list[SuspectLine]) -> str:
    """Words the search's result for the student: their own line, and never the repair."""
    changes = [
        f"{line.place} is changed" if line.change == "changed" else f"a line is {line.change} {line.place}"
        for line in lines
    ]
    subject = "function" if len({line.function for line in lines}) == 1 else "code"
    quoted = [f"{line.place[0].upper()}{line.place[1:]}: {line.text[:200]}" for line in lines]
    claim = {
        "passes": f"Your {subject} passes once {' and '.join(changes)}.",
        "passes more": f"More checks pass, though not all, once {' and '.join(changes)}.",
        "differs": f'No small change was found that passes. In the check "{lines[0].check}", '
        f"{lines[0].place} computes a value that was not seen in any right answer. Start there, though your "
        "route may only be a different one.",
        "raises": f'No small change was found that passes. In the check "{lines[0].check}", '
        f"{lines[0].place} raises an error.",
    }
    return "\n".join([claim[lines[0].proof], *dict.fromkeys(quoted)])


def _public_part(name: str, question: QuestionResult) -> Shown:
    """From the run on the student's own code only: a run with stand-ins could print their answers."""
    attempt, carried = question.outcome, ""
    checks = [(outcome, question.points[outcome.check]) for outcome in attempt.public]
    possible = sum(worth for _, worth in checks)
    earned = sum(worth for outcome, worth in checks if outcome.passed)
    looks_right = bool(checks) and not possible and all(outcome.passed for outcome in attempt.public)
    if attempt.public_stand_ins:
        passed = [outcome for outcome in attempt.checks if outcome.passed and not outcome.hidden]
        earned = sum(question.points[outcome.check] for outcome in passed)
        carried = (
            f"{'Credit carried forward: with' if passed else 'With'} the course's own "
            f"{_listed(attempt.public_stand_ins)} standing in for yours, {len(passed)} of {len(checks)} "
            "public checks pass, and that is what counts. The checks below ran on your own code throughout."
        )
    return Shown(
        id=name,
        title=question.title,
        checks=checks,
        hints=attempt.public_hints,
        carried=carried,
        hidden_points=question.max_score - possible,
        earned=earned,
        possible=possible,
        leads=[_NO_VERDICT] if looks_right else _leads(attempt.diagnosis.public),
        small_case=attempt.diagnosis.public.small_case,
    )


def remarks(work: Work, result: Result, released: bool, reviewed: bool = False) -> list[str]:
    """What the student should know about their submission as a whole."""
    by_status = {
        "needs review": f"Nothing could be graded: {work.problem} "
        + ("Staff have looked at it." if reviewed else "Staff will look at it."),
        "empty": "The file is empty.",
        "untouched stub": "The file is the untouched stub: no function is written yet.",
    }
    if released:  # before then, it would tell of a hidden check
        by_status["grader error"] = "The grader failed on part of this work. Staff will review the score."
    graded = f"Graded {_listed([work.code.filename, *work.code.helpers])}." if work.code else ""
    return list(filter(None, [graded, by_status.get(result.status), *work.notes, *result.notes]))


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
