"""Records what staff decide. A decision is on disk when the call returns."""

import getpass
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ..db import models, rows
from ..errors import CourseError
from ..policy.decisions import (
    ABOUT_A_PERSON,
    CLASS,
    ChooseAttempt,
    ChooseFile,
    Correction,
    Decision,
    DecisionValue,
    PageAssignment,
    Release,
    SamePerson,
)
from ..policy.doubtful import checked_score
from ..policy.validation import validate
from .gradebook import Gradebook
from .term import Term

Author = models.User | str  # a user, or a name; nothing stands for whoever runs the command
_ABOUT_THE_SUBMISSION = (ChooseAttempt, ChooseFile, Correction, PageAssignment)


@dataclass(frozen=True)
class Proposal:
    """A decision that is about to be recorded."""

    student: str  # or `CLASS`
    value: DecisionValue
    attempt: int | None = None  # the one that the decider looked at, if perhaps not the one that counts
    withdraw: bool = False  # withdraws the decision of this kind and key instead
    staff_note: str = ""
    author: str = ""  # if not the author of the whole batch
    sheet: str = ""


class Conflict(CourseError):
    """Somebody else decided first. `current` is their entry."""

    def __init__(self, current: Decision) -> None:
        super().__init__(f"{current.author} changed this in the meantime.")
        self.current = current


def current_user() -> str:
    """Returns the name of whoever runs the command."""
    try:
        return os.environ.get("MLCOURSE_USER") or getpass.getuser()
    except (OSError, KeyError):
        return "staff"


def user_for(author: Author) -> models.User:
    """Returns the user with a name, who is added, with no way to sign in, if there is none."""
    if isinstance(author, models.User):
        return author
    return models.User.objects.get_or_create(username=author or current_user(), defaults={"password": "!"})[0]


def decide(
    book: Gradebook, student: str, value: DecisionValue, author: Author = "", staff_note: str = ""
) -> Decision:
    """Records one decision about a student or `CLASS`."""
    return decide_all(book, [Proposal(student, value)], author, staff_note)[0]


def decide_all(
    book: Gradebook,
    proposals: Iterable[Proposal],
    author: Author = "",
    staff_note: str = "",
    seen: int | None = None,
) -> list[Decision]:
    """Records all of the decisions or, on a `CourseError`, none.

    With `seen`, the book's `last_decision` when the decider looked, replacing a later one is a `Conflict`.
    """
    with book.term.transaction():
        drafts, users = [], {"": user_for(author)}
        for proposal in proposals:
            if proposal.author not in users:
                users[proposal.author] = user_for(proposal.author)
            draft = _draft(book, proposal, seen)
            draft.author, draft.staff_note = users[proposal.author], proposal.staff_note or staff_note
            drafts.append(draft)
        return _append(book, drafts)


def _append(book: Gradebook, drafts: list[models.Decision]) -> list[Decision]:
    if not drafts:
        return []
    with book.term.writing(book, people=any(draft.enrolment_id for draft in drafts)):
        models.Decision.objects.bulk_create(drafts)
    return book.newest_decisions(len(drafts))


def _draft(book: Gradebook, proposal: Proposal, seen: int | None) -> models.Decision:
    """Checks a proposal, and returns its row with what it was about."""
    student, value = proposal.student, proposal.value
    if isinstance(value, ABOUT_A_PERSON):
        raise CourseError(f"A decision of the kind '{value.kind}' is about the term.")
    inputs = None if student == CLASS else book.inputs(student)
    owner = inputs and (inputs.submitter if isinstance(value, _ABOUT_THE_SUBMISSION) else inputs.student)
    current = book.latest(owner.id if owner else CLASS, type(value), value.key)
    if current and seen is not None and current.id > seen:
        raise Conflict(current)
    if isinstance(value, Release):
        value = replace(value, setting=book.assignment.config.released)
    draft = models.Decision(
        assignment_id=book.row.pk,
        submitter_id=owner.pk if owner else None,
        kind=value.kind,
        key=value.key,
        sheet=proposal.sheet,
    )
    if proposal.withdraw:
        return draft
    validate(value, book.assignment, inputs, book.submitters)
    draft.value = rows.value_json(value)
    if inputs:
        number = value.number if isinstance(value, ChooseAttempt) else proposal.attempt
        attempt = inputs.counted if number is None else inputs.attempt(number)
        draft.attempt_id, draft.attempts = attempt.id if attempt else None, len(inputs.attempts)
        if attempt and (
            result := (attempt is inputs.counted and inputs.result) or inputs.last_result(attempt)
        ):
            draft.code, draft.score = result.code, checked_score(result, getattr(value, "question", ""))
    return draft


def undo(book: Gradebook, ids: Iterable[int], author: Author = "") -> list[Decision]:
    """Puts back what each of these decisions replaced, with new ones. Each must still stand."""
    with book.term.transaction():
        log, user = book.log(), user_for(author)
        return _append(book, [_undoing(log, id, user) for id in ids])


def _undoing(log: list[Decision], id: int, user: models.User) -> models.Decision:
    entry = next((d for d in reversed(log) if d.id == id), None)
    if entry is None or entry.kind in [kind.kind for kind in ABOUT_A_PERSON]:
        raise CourseError(f"The assignment's log has no decision {id}.")
    series = [d for d in log if (d.student, d.kind, d.key) == (entry.student, entry.kind, entry.key)]
    standing = series[:1]
    for later in series[1:]:  # an entry that was undone counts as never made, so undoing can go on back
        if standing and later.undoes == standing[-1].id:
            standing.pop()
        else:
            standing.append(later)
    if entry is series[-1]:
        earlier = series[:-1]
    elif standing and entry is standing[-1]:
        earlier = standing[:-1]
    else:
        raise Conflict(series[-1])
    row = models.Decision.objects.get(pk=(earlier[-1] if earlier else entry).id)
    if not earlier:
        row.value, row.staff_note = None, ""
    row.pk, row.author, row.at, row.sheet, row.undoes_id = None, user, datetime.now(UTC), "", id
    return row


def decide_for_people(term: Term, proposals: Iterable[Proposal], author: Author = "") -> None:
    """Records decisions that hold all term. Each proposal's `student` is an id in term.csv."""
    with term.transaction():
        people, drafts = term.people, []
        by_id = {person.id: pk for pk, person in people.all.items()}
        for proposal in proposals:
            value = proposal.value
            if not isinstance(value, ABOUT_A_PERSON) or proposal.student not in by_id:
                raise CourseError(f"Nobody in {term.folder} has the id '{proposal.student}'.")
            if isinstance(value, SamePerson) and value.other and not proposal.withdraw:
                _check_same_person(term, by_id[proposal.student], by_id.get(value.other), value.other)
            draft = models.Decision(
                enrolment_id=by_id[proposal.student],
                kind=value.kind,
                key=value.key,
                value=None if proposal.withdraw else rows.value_json(value),
                author=user_for(proposal.author or author),
                staff_note=proposal.staff_note,
                sheet=proposal.sheet,
            )
            drafts.append(draft)
        if drafts:
            with term.writing(people=True):
                models.Decision.objects.bulk_create(drafts)


def _check_same_person(term: Term, one: int, other: int | None, typed: str) -> None:
    if other is None:
        raise CourseError(f"Nobody in {term.folder} has the id '{typed}'.")
    people = term.people
    first, second = (people.assignments_of().get(people.canonical(pk), frozenset()) for pk in (one, other))
    if people.canonical(one) != people.canonical(other) and (both := sorted(first & second)):
        raise CourseError(
            f"{people.all[one].id} and {typed} each have a row in {both[0]}. Match the submission there."
        )
