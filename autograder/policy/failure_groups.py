"""Puts together the students whose functions fail a question in the same way."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..checkkit.protocol.rules import Rules
from ..checkkit.trusted.outcome import Evidence, Outcome
from .results import QuestionOutcome, Result

_RAISED = re.compile(r"""(call \d+ error) ['"]?([\w.]+)""")


@dataclass(frozen=True)
class FailureMode:
    """How one submission fails one question."""

    question: str
    key: str  # the same for the same failure, in every run with the same checks and seed
    mistakes: tuple[str, ...]  # the known mistakes that it was named as
    has_line: bool


@dataclass(frozen=True)
class FailureGroup:
    """Submissions that fail alike. The first is the example: one with a suspect line, if any has."""

    question: str
    key: str
    mistakes: tuple[str, ...]
    submissions: list[str]


def failure_modes(result: Result) -> list[FailureMode]:
    """Lists how a result fails each question that has a wrong answer in it."""
    attempts = {name: question.outcome for name, question in result.questions.items()}
    return [_mode(name, attempt) for name, attempt in attempts.items() if _is_wrong(attempt.checks)]


def group_failures(modes: Iterable[tuple[str, FailureMode]]) -> list[FailureGroup]:
    """Groups pairs of a submission's id and one of its failures, largest group first."""
    groups: dict[str, FailureGroup] = {}
    for submission, mode in sorted(modes, key=lambda pair: (not pair[1].has_line, pair[0])):
        group = groups.setdefault(mode.key, FailureGroup(mode.question, mode.key, mode.mistakes, []))
        group.submissions.append(submission)
    return sorted(groups.values(), key=lambda group: (-len(group.submissions), group.question, group.key))


def answers_key(outcomes: Iterable[Outcome]) -> str:
    """Returns a digest of which checks fail and with what answers. An error counts by its type alone."""
    return _digest(
        [(outcome.check, _essence(outcome.evidence)) for outcome in outcomes if not outcome.passed]
    )


def wrong_answers(result: Result, rules: Rules) -> list[tuple[str, str, bool]]:
    """Lists each question that a result gets wrong numbers for, their digest, and if they were named.

    Errors and time-outs are left out, as unlike code gives like ones.
    """
    found, failed = [], set()
    for name, question in result.questions.items():
        attempt = question.outcome
        failures = [outcome for outcome in attempt.checks if outcome.status == "failed"]
        if not failures:
            continue
        failed.add(name)
        needs = rules.questions[name].needs if name in rules.questions else []
        inherited = failed.intersection(needs) and not attempt.stand_ins
        is_choice = name in rules.questions and rules.questions[name].form_only
        numbers = {x for outcome in failures if outcome.evidence for x in outcome.evidence.numbers}
        if len(numbers) > 2 and not inherited and not is_choice:
            answers = repr([(outcome.check, outcome.evidence) for outcome in failures])
            digest = hashlib.sha256(answers.encode("utf-8", "replace")).hexdigest()[:16]
            found.append((name, digest, bool(attempt.hints)))
    return found


def _is_wrong(outcomes: list[Outcome]) -> bool:
    """Falling short of an open task's target is no failure to share."""
    return any(outcome.status == "failed" and outcome.measured is None for outcome in outcomes)


def _mode(question: str, attempt: QuestionOutcome) -> FailureMode:
    """A named failure with a second bug is set apart, so that one credit is fair to a whole group."""
    mistakes = tuple(sorted(hint.mistake for hint in attempt.hints))
    failed = [outcome.check for outcome in attempt.checks if not outcome.passed]
    key = _digest([mistakes, failed]) if mistakes else answers_key(attempt.checks)
    return FailureMode(question, key, mistakes, has_line=bool(attempt.diagnosis.lines))


def _essence(evidence: Evidence | None) -> object:
    if evidence is None:
        return None
    if raised := _RAISED.match(evidence.form):
        return raised.groups()
    numbers = [x if isinstance(x, str) else f"{round(x, 6) + 0.0:.5g}" for x in evidence.numbers]
    return evidence.form, numbers


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:12]
