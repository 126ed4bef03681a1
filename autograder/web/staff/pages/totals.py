"""The term's totals with their arithmetic, and staff's word on who is who."""

from django.http import HttpResponse

from ....errors import CourseError
from ....policy.decisions import Decision, SamePerson
from ....policy.totals import pass_mark
from ....policy.wording import describe
from ....reports.term_report import column_summary
from ....services.decide import Conflict, Proposal, decide_for_people
from ....services.term import Term
from ....services.totals import totals, totals_table, write_term
from ...auth.roles import instructor, marker, ta
from .. import forms
from ..deciding import reply, require_leave
from ..routes import Routes, StaffRequest, Stale, render, url_for
from .files import attachment

routes = Routes("totals", "")


def _standing(term: Term) -> list[Decision]:
    """Returns the decisions in force about people."""
    latest = {(person, d.kind, d.key): d for person, d in term.people.log}
    return [decision for decision in latest.values() if decision.value]


@routes.get("term", marker)
def table(request: StaffRequest) -> HttpResponse:
    """Lists everyone's total as it stands, and how it adds up."""
    term = request.term
    request.seen = max((decision.id for _, decision in term.people.log), default=0)
    found = totals(term)
    graded = [name for name in found.columns if name not in found.not_graded]
    return render(
        request,
        "term.html",
        totals=found,
        columns=[column_summary(found.course, name, found.rows) for name in graded],
        student_pages={id: url_for(request, "students.students", assignment=id) for id in term.books},
        policy=term.course.config.term,
        pass_mark=pass_mark(term.course),
        names={person.id: person.name for person in term.people.all.values()},
        standing=[(decision, describe(decision, term.course)) for decision in _standing(term)],
    )


@routes.post("term", instructor)
def write(request: StaffRequest) -> HttpResponse:
    """Writes the term's files, as `mlcourse term` does, and has the page fetch term.csv."""
    write_term(request.term)
    return reply(request, "term.csv is up to date.", download=url_for(request, ".download"))


@routes.get("term.csv", instructor)
def download(request: StaffRequest) -> HttpResponse:
    """Serves term.csv as the totals stand."""
    return attachment(totals_table(totals(request.term)), "term.csv")


@routes.post("term/same", ta)
def same_person(request: StaffRequest) -> HttpResponse:
    """Records that a row is the same person as another or, with no other, as nobody else."""
    term, value = request.term, SamePerson(forms.text(request, "other"))
    require_leave(request, [value.kind])
    with term.transaction():
        directory = term.people.directory()
        try:
            student = directory.require(forms.text(request, "student", "Say who."))
            value = SamePerson(value.other and directory.require(value.other))
        except ValueError as fault:
            raise CourseError(f"Choose from the list: {fault}") from None
        if student == value.other:
            raise CourseError("Those are the same row.")
        for _, decision in term.people.log:
            if decision.student in (student, value.other) and decision.id > forms.whole(request, "seen"):
                raise Conflict(decision)
        decide_for_people(term, [Proposal(student, value)], request.user)
    return reply(request, f"Saved. {student} is {value.other or 'nobody else in the term'}.")


@routes.post("term/withdraw", ta)
def withdraw(request: StaffRequest) -> HttpResponse:
    """Withdraws a decision that holds for a person all term."""
    term = request.term
    with term.transaction():
        decision = next((d for d in _standing(term) if d.id == forms.whole(request, "entry")), None)
        if decision is None or decision.value is None:
            raise Stale("That decision no longer stands.")
        require_leave(request, [decision.kind])
        decide_for_people(term, [Proposal(decision.student, decision.value, withdraw=True)], request.user)
    return reply(request, f"Withdrawn, for {decision.student}: {describe(decision, term.course)}")
