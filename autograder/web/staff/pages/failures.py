"""Students whose functions fail in the same way, and what staff decide for a whole group at once."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

from flask import Response, abort, render_template, request
from markupsafe import Markup

from ....checkkit.trusted.listing import Listing
from ....checkkit.trusted.wording import points
from ....errors import CourseError
from ....gradebook import Grade, Proposal
from ....grading.diagnosis.new_mistake import keep_as_mistake
from ....policy.decisions import Comment, Credit
from ....policy.failure_groups import FailureGroup, FailureMode, failure_modes, group_failures
from ....policy.results import QuestionResult, Record
from ....store.folder import Store
from ....text import count_of
from ..listing import coloured_lines
from ..web import Stale, Tab, assignment_page, desk, form_text, number, record, reply
from .home import is_on

page = assignment_page("failures")
TAB = Tab("Failures", "failures.groups")
PER_PAGE = 50


@dataclass(frozen=True)
class GroupView:
    """A group with its members' grades, and the record of the one who is its example."""

    group: FailureGroup
    grades: list[Grade]

    @cached_property
    def example(self) -> Record:
        """The first member's record."""
        return desk().book.store.record(self.group.submissions[0]) or abort(404)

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
        decisions = [desk().book.latest(id, Credit, self.group.question) for id in self.group.submissions]
        values = [decision.value for decision in decisions if decision]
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
            *desk().assignment.questions[self.group.question].functions,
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


@page.get("/failures")
def groups() -> str:
    """Lists the groups, largest first."""
    views = _views()
    start = max(request.args.get("start", 0, type=int), 0)
    return render_template(
        "failures.html",
        views=views[start : start + PER_PAGE],
        group_count=len(views),
        answer_count=sum(len(view.grades) for view in views),
        earlier=max(start - PER_PAGE, 0) if start else None,
        later=start + PER_PAGE if start + PER_PAGE < len(views) else None,
    )


@page.get("/failures/<key>")
def group(key: str) -> str:
    """Shows one group's example, and the forms that act on all of its members."""
    views = _views()
    keys = [view.group.key for view in views]
    position = keys.index(key) if key in keys else abort(404)
    return render_template(
        "failure.html",
        view=views[position],
        earlier=keys[position - 1] if position else None,
        later=keys[position + 1] if position + 1 < len(keys) else None,
        hidden=is_on("hide_names"),
    )


@page.post("/failures/<key>/comment")
def comment(key: str) -> Response:
    """Gives every member the same comment on the question, or takes it back if it is empty."""
    view, text = _current(key), form_text("text")
    if not text and not view.comments:
        raise CourseError("Write the comment first.")
    value = Comment(view.comment_id, text, view.group.question)
    decisions = record(Proposal(id, value, withdraw=not text) for id in view.group.submissions)
    return reply(f"Saved: comment {'given to' if text else 'taken from'} {_how_many(view)}.", decisions)


@page.post("/failures/<key>/credit")
def credit(key: str) -> Response:
    """Adds the same points to every member's question, up to its maximum. 0 takes the credit back."""
    view, added = _current(key), number("points", "the points to add")
    why = form_text("why", "Give a reason. It stays with staff.")
    value = Credit(view.group.question, added, student_message=form_text("told"), group=key)
    decisions = record((Proposal(id, value, withdraw=not added) for id in view.group.submissions), why)
    done = f"{points(added)} more for" if added else "credit taken from"
    return reply(f"Saved: {done} {_how_many(view)}.", decisions)


@page.post("/failures/<key>/keep")
def keep(key: str) -> Response:
    """Adds the example to the assignment's known mistakes, with the group's comment as its hint."""
    view, assignment = _current(key), desk().assignment
    name, hint = form_text("name", "Give the mistake a name."), next(iter(view.comments), "")
    path = keep_as_mistake(assignment, view.example, view.group.question, name, hint)
    return reply(f"Saved in {path}. Read it there, then run: mlcourse verify {assignment.id}")


def _views() -> list[GroupView]:
    """Partners share one submission, which counts once."""
    book, grades = desk().book, desk().recent_grades()
    modes = [
        (id, mode)
        for id, grade in grades.items()
        if grade.submission == id and grade.raw_score is not None and (brief := book.brief(id))
        for mode in _modes(book.store, id, brief.graded_at)
        if mode.question in desk().assignment.questions
    ]
    return [GroupView(found, [grades[id] for id in found.submissions]) for found in group_failures(modes)]


@lru_cache(maxsize=20_000)
def _modes(store: Store, submission: str, graded_at: datetime) -> list[FailureMode]:
    """A record is read once for each time that it is graded."""
    graded = store.record(submission)
    return failure_modes(graded.result) if graded else []


def _current(key: str) -> GroupView:
    view = next((view for view in _views() if view.group.key == key), None)
    if view is None or view.members != form_text("members"):
        raise Stale("The class was graded again, and this group has changed. Look again.")
    return view


def _how_many(view: GroupView) -> str:
    return count_of(len(view.grades), "submission")
