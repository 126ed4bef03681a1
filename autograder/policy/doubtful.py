"""Finds the decisions that may no longer be meant, as what they were about has changed."""

from collections.abc import Iterator

from ..text import decimal
from .decisions import (
    ChooseAttempt,
    ChooseFile,
    Correction,
    Credit,
    Decision,
    Excuse,
    Mark,
    Override,
    Submitted,
)
from .grade import Action, Flag
from .inputs import GradeInputs
from .results import ResultSummary


def doubtful_decisions(inputs: GradeInputs) -> Iterator[Flag]:
    """Yields a flag for each decision that needs another look."""
    for decision in inputs.decisions.values():
        value = decision.value
        if not isinstance(value, Excuse) and (
            inputs.excusal or (inputs.is_settled and decision is not inputs.decision(Override))
        ):
            continue
        question = getattr(value, "question", "")
        if isinstance(value, Mark | Override) and (text := _above_maximum(inputs, value)):
            yield Flag(
                "bonus", text, ("bonus", "withdraw", "dismiss"), question, True, decision, str(decision.at)
            )
        elif text := _doubt(inputs, decision):
            actions: tuple[Action, ...] = ("mark" if isinstance(value, Mark) else "reconsider", "dismiss")
            about = f"{decision.at} {len(inputs.attempts)}"
            if isinstance(value, Override | Credit) and inputs.result:
                about += f" {checked_score(inputs.result, question)}"
            yield Flag("doubtful", text, actions, question, True, decision, about)


def checked_score(result: ResultSummary, question: str) -> float:
    """Returns what the checks gave for one question or, with none, for all."""
    return result.scores.get(question, 0) if question else result.score


def _above_maximum(inputs: GradeInputs, value: Mark | Override) -> str:
    assignment = inputs.assignment
    given = value.score if isinstance(value, Override) else value.points
    question = assignment.questions.get(value.question) or assignment.written.get(value.question)
    if given is None or value.bonus or (value.question and question is None):
        return ""
    most = question.points if question else assignment.most_points
    if given <= most + 1e-4:
        return ""
    return (
        f"{value.question or 'The score'} was given {decimal(given)}, but is worth {decimal(most)}. Confirm "
        "it as a bonus, or dismiss this to give the maximum."
    )


def _doubt(inputs: GradeInputs, decision: Decision) -> str:
    value = decision.value
    if isinstance(value, Mark):
        if inputs.is_current(decision) or _has_same_answers(inputs, decision, value.question):
            return ""
        return f"The answer to {value.question} has changed since it was marked. Mark it again."
    current = inputs.is_current(decision)
    latest = inputs.attempts[-1].number if inputs.attempts else 0
    match value:
        case Override() | Credit():
            return _doubt_about_points(inputs, decision, value)
        case ChooseAttempt() if latest > decision.attempts and latest != value.number:
            return f"Attempt {value.number} was chosen before attempt {latest} came in. It still counts."
        case Excuse(excused=True) if len(inputs.attempts) > decision.attempts and inputs.has_work:
            return f"Was excused before attempt {latest} came in. The excusal still stands."
        case Submitted() if not current and decision.attempt and not _is_same_hand_in(inputs, decision):
            return f"Lateness was entered for attempt {decision.attempt}, and another counts now. Check it."
        case ChooseFile() | Correction() if not current:
            return f"Staff's {value.kind} was for attempt {decision.attempt}, so it no longer applies."
    return ""


def _has_same_answers(inputs: GradeInputs, decision: Decision, question: str = "") -> bool:
    """Says whether the attempt that counts answers one question, or all, as the one decided on did."""
    then = inputs.attempt(decision.attempt) if decision.submitter == inputs.submitter.id else None
    if then is None or inputs.counted is None:
        return False
    names = [question] if question else inputs.assignment.written
    return all(
        name in then.answers and then.answers[name] == inputs.counted.answers.get(name) for name in names
    )


def _has_same_code(inputs: GradeInputs, decision: Decision) -> bool:
    then = _result_then(inputs, decision)
    return inputs.result is not None and inputs.result.code == (decision.code or (then and then.code))


def _result_then(inputs: GradeInputs, decision: Decision) -> ResultSummary | None:
    """Returns the first result of the attempt decided on, for a decision that came before any."""
    results = inputs.results if decision.submitter == inputs.submitter.id else []
    return next((result for result in results if result.attempt == decision.attempt), None)


def _is_same_hand_in(inputs: GradeInputs, decision: Decision) -> bool:
    """Says whether the attempt that counts is the one decided on, downloaded in another form."""
    untimed = inputs.counted is not None and not inputs.counted.submitted_at and not inputs.counted.late
    return untimed and _has_same_code(inputs, decision) and _has_same_answers(inputs, decision)


def _doubt_about_points(inputs: GradeInputs, decision: Decision, value: Override | Credit) -> str:
    name, assignment = value.question, inputs.assignment
    if inputs.result is None or (
        name and name not in assignment.questions and name not in assignment.written
    ):
        return ""
    given = value.score if isinstance(value, Override) else value.points
    done = (
        f"{name or 'The score'} was {'set to' if isinstance(value, Override) else 'raised by'} "
        f"{decimal(given)}"
    )
    if not inputs.is_current(decision):
        same_code = name in assignment.written or _has_same_code(inputs, decision)
        same_answers = name in assignment.questions or _has_same_answers(inputs, decision, name)
        if not (same_code and same_answers):
            return f"{done} before this attempt counted. Check that it still should be."
    if name in assignment.written:
        return ""
    then, now = decision.score, checked_score(inputs.result, name)
    if then is None and (first := _result_then(inputs, decision)):
        then = checked_score(first, name)
    agrees = isinstance(value, Override) and name and now == given
    if then is not None and now != then and not agrees:
        return f"{done} when the checks gave {decimal(then)}. They now give {decimal(now)}."
    return ""
