"""Students whose functions fail in the same way, and what staff decide for a whole group at once."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from django.http import HttpResponse
from markupsafe import Markup

from ....checkkit.trusted.listing import Listing
from ....checkkit.trusted.wording import points
from ....errors import CourseError
from ....policy.decisions import Comment, Credit
from ....policy.failure_groups import FailureGroup, FailureMode, failure_modes, group_failures
from ....policy.grade import Grade
from ....policy.results import QuestionResult, Record
from ....services.decide import Proposal
from ....services.gradebook import Gradebook
from ....text import count_of
from ...auth.roles import marker, ta
from .. import forms
from ..deciding import record, reply
from ..listing import coloured_lines
from ..routes import Routes, StaffRequest, Stale, Tab, found, render

routes = Routes("failures", tab=Tab("Failures", "failures.groups"))
_MODES: WeakKeyDictionary[Gradebook, dict[int, list[FailureMode]]] = WeakKeyDictionary()  # by result
PER_PAGE = 50


@dataclass(frozen=True)
class GroupView:
    """A group with its members' grades, and the record of the one who is its example."""

    book: Gradebook
    group: FailureGroup
    grades: list[Grade]

    @cached_property
    def example(self) -> Record:
        """The first member's record."""
        return found(self.book.record(self.grades[0].result))

    @property
    def result(self) -> QuestionResult:
        """The example's result on the group's question."""
        return self.example.result.questions[self.group.question]

    @cached_property
    def comment_id(self) -> str:
        """The id under which each member has the group's comment."""
        question = self.group.question
        ids = [
            {c.id for c in grade.comments if c.question == question and c.id.startswith("group-")}
            for grade in self.grades
        ]
        # A group's key changes when its mistake gets a name. What all of its members have is still its own.
        return min(set.intersection(*ids), default=f"group-{self.group.key}")

    @property
    def comments(self) -> list[str]:
        """The group's comment, once for each member who has it."""
        return [c.text for grade in self.grades for c in grade.comments if c.id == self.comment_id]

    @property
    def credits(self) -> list[Credit]:
        """The group's credit, once for each member who has it."""
        everyone = self.book.all_inputs()
        values = [everyone[id].value(Credit, self.group.question) for id in self.group.submissions]
        credits = [value for value in values if isinstance(value, Credit) and value.group]
        if len(credits) == len(self.grades) and len({credit.group for credit in credits}) == 1:
            return credits
        return [credit for credit in credits if credit.group == self.group.key]

    @property
    def members(self) -> str:
        """A digest of who is in it and with which attempt, by which a form shows that it is still current."""
        return hashlib.sha256(repr([(g.student, g.attempt) for g in self.grades]).encode()).hexdigest()[:12]

    def code(self) -> list[tuple[int, Markup, bool]]:
        """Returns the lines of the example's functions: each one's number, HTML, and whether suspect."""
        if self.example.work.code is None:
            return []
        listing, suspects = Listing(self.example.work.code), self.result.outcome.diagnosis.lines
        wanted = {
            *self.book.assignment.questions[self.group.question].functions,
            *(s.function for s in suspects),
        }
        functions = {f.name: f for f in listing.functions if wanted & {f.name, f.owner}}
        marked = {(suspect.file, suspect.line) for suspect in suspects}
        lines = []
        for function in functions.values():
            text = "\n".join(listing.lines[function.file][function.span.start - 1 : function.span.stop - 1])
            lines += [
                (n, html, (function.file, n) in marked)
                for n, html in zip(function.span, coloured_lines(text))
            ]
        return lines


@routes.get("failures", marker)
def groups(request: StaffRequest) -> HttpResponse:
    """Lists the groups, largest first."""
    views = _views(request.book)
    start = forms.whole(request, "start")
    return render(
        request,
        "failures.html",
        views=views[start : start + PER_PAGE],
        group_count=len(views),
        answer_count=sum(len(view.grades) for view in views),
        earlier=max(start - PER_PAGE, 0) if start else None,
        later=start + PER_PAGE if start + PER_PAGE < len(views) else None,
    )


@routes.get("failures/<key>", marker)
def group(request: StaffRequest, key: str) -> HttpResponse:
    """Shows one group's example, and the forms that act on all of its members."""
    views = _views(request.book)
    keys = [view.group.key for view in views]
    position = found(keys.index(key) if key in keys else None)
    return render(
        request,
        "failure.html",
        view=views[position],
        earlier=keys[position - 1] if position else None,
        later=keys[position + 1] if position + 1 < len(keys) else None,
    )


@routes.post("failures/<key>/comment", marker)
def comment(request: StaffRequest, key: str) -> HttpResponse:
    """Gives every member the same comment on the question, or takes it back if it is empty."""
    view, text = _current(request, key), forms.text(request, "text")
    if not text and not view.comments:
        raise CourseError("Write the comment first.")
    value = Comment(view.comment_id, text, view.group.question)
    decisions = record(request, (Proposal(id, value, withdraw=not text) for id in view.group.submissions))
    return reply(
        request, f"Saved: comment {'given to' if text else 'taken from'} {_how_many(view)}.", decisions
    )


@routes.post("failures/<key>/credit", ta)
def credit(request: StaffRequest, key: str) -> HttpResponse:
    """Adds the same points to every member's question, up to its maximum. 0 takes the credit back."""
    view, added = _current(request, key), forms.number(request, "points", "the points to add")
    why = forms.text(request, "why", "Give a reason. It stays with staff.")
    value = Credit(view.group.question, added, student_message=forms.text(request, "told"), group=key)
    decisions = record(
        request, (Proposal(id, value, withdraw=not added) for id in view.group.submissions), why
    )
    done = f"{points(added)} more for" if added else "credit taken from"
    return reply(request, f"Saved: {done} {_how_many(view)}.", decisions)


@routes.post("failures/<key>/keep", ta)
def keep(request: StaffRequest, key: str) -> HttpResponse:
    """Adds the example to the assignment's known mistakes, with the group's comment as its hint."""
    view, assignment = _current(request, key), request.book.assignment
    name, hint = forms.text(request, "name", "Give the mistake a name."), next(iter(view.comments), "")
    path = request.site.grader.keep_as_mistake(request.book, view.example, view.group.question, name, hint)
    return reply(request, f"Saved in {path}. Read it there, then run: mlcourse verify {assignment.id}")


def _views(book: Gradebook) -> list[GroupView]:
    """Partners share one submission, which counts once."""
    grades = {g.student: g for g in book.grades() if g.submission == g.student and g.result}
    known = _MODES.setdefault(book, {})
    for result, graded in book.records(g.result for g in grades.values() if g.result not in known):
        known[result] = failure_modes(graded.result)
    modes = [(id, mode) for id, grade in grades.items() for mode in known.get(grade.result, [])]
    return [GroupView(book, one, [grades[id] for id in one.submissions]) for one in group_failures(modes)]


def _current(request: StaffRequest, key: str) -> GroupView:
    view = next((view for view in _views(request.book) if view.group.key == key), None)
    if view is None or view.members != forms.text(request, "members"):
        raise Stale("The class was graded again, and this group has changed. Look again.")
    return view


def _how_many(view: GroupView) -> str:
    return count_of(len(view.grades), "submission")
