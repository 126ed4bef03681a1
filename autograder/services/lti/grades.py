"""Sends released grades and totals to the linked LMS course, and says how each stands."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from ...db import models
from ...errors import CourseError
from ...lms.grades import OutgoingGrade
from ...lms.lti.client import LineItem, LtiClient
from ...lms.lti.deep_linking import line_item, resource_id
from ...lms.lti.platform import PlatformError
from ...lms.lti.posting import Outcome, Poster
from ...text import digest
from ..export import Column
from ..gradebook import Gradebook
from ..quizzes.scores import has_unreleased_scores
from ..site.progress import may_be_posted
from ..term import Term
from .platforms import LtiCourse, connect, linked_course

TOTAL = ""  # the name of the total's column
_RETRY = timedelta(minutes=5)
_TURN = 60  # seconds of posting, after which other tasks get the grader
_NO_COLUMN = "The LMS has no column for it. Add its link there and open that once, or make a column."


class _Grades:
    """One column's grades that students may see, with whom the LMS knows each as."""

    def __init__(self, term: Term, name: str, course: LtiCourse) -> None:
        self._term, self._issuer = term, course.platform.issuer
        self._book = term.book(name) if name else None
        self.column = Column(term, self._book, course.lms, verify=False)
        self.stamp = ""  # a digest of what the last call returned

    def __call__(self) -> list[tuple[str, OutgoingGrade]]:
        term, book = self._term, self._book
        with term.reading():
            self.column.refresh()
            if not book and has_unreleased_scores(term):
                return []
            people = term.people
            joined = models.Identity.objects.filter(issuer=self._issuer, role="student", user__isnull=False)
            subjects = {
                people.canonical(pk): id for pk, id in joined.values_list("user__enrolment", "subject")
            }
            rows = book.submitters.items() if book else ()
            persons = {id: row.person for id, row in rows} or {p.id: pk for pk, p in people.all.items()}
            books = [book] if book else list(term.books.values())
            found = [
                (subjects.get(person, ""), grade)
                for grade in self.column.outgoing.grades
                if not people.accommodation(person := people.canonical(persons[grade.student])).dropped
                and all(_may_see(one, grade.student if book else one.row_of(person)) for one in books)
            ]
        self.stamp = digest([(subject, g.student, g.held, g.score, g.max_score) for subject, g in found])
        return found


def _may_see(book: Gradebook, student: str | None) -> bool:
    return student is None or may_be_posted(book, student)


def post_grades(term: Term) -> None:
    """Posts each column whose grades have changed, or that has something to try again."""
    if course := linked_course():
        for name in (*(name for name, book in term.books.items() if book.released), TOTAL):
            row = models.LtiColumn.objects.filter(name=name).first()
            if row or name:
                _post_column(term, row or _new_row(term, name, course))


def _new_row(term: Term, name: str, course: LtiCourse) -> models.LtiColumn:
    with term.database.transaction():
        return models.LtiColumn.objects.get_or_create(name=name, defaults={"course": course})[0]


def _post_column(term: Term, row: models.LtiColumn) -> None:
    error, poster, grades = "", None, None
    try:
        grades = _Grades(term, row.name, row.course)
        wanted = grades()
        if grades.stamp == row.stamp and not _has_more(row):
            return
        if wanted:
            grades.column.verify()
            with grades.column.alone(), connect(term, row.course) as client:
                item = _line_item(term, row, client, grades.column)
                poster = Poster(client, item, grades, grades.column.remember, row.course.lms == "canvas")
                poster.run(_TURN)
    except CourseError as raised:
        error = str(raised)
    outcomes = {id: asdict(outcome) for id, outcome in poster.outcomes.items()} if poster else {}
    with term.database.transaction():
        own = models.LtiColumn.objects.filter(pk=row.pk)
        own.update(tried_at=timezone.now(), error=error, outcomes=outcomes or (row.outcomes if error else {}))
        if grades:
            own.filter(stamp=row.stamp).update(stamp=grades.stamp)  # unless staff have asked again


def _has_more(row: models.LtiColumn) -> bool:
    states = {outcome["state"] for outcome in row.outcomes.values()}
    if "pending" in states and not row.error:
        return True
    has_failed = row.error or "failed" in states
    return bool(has_failed and (not row.tried_at or timezone.now() - row.tried_at > _RETRY))


def _line_item(term: Term, row: models.LtiColumn, client: LtiClient, column: Column) -> LineItem:
    """Finds the column in the LMS: the one that a launch named, or else the one with the site's mark."""
    item, outgoing, container = None, column.outgoing, row.course.line_items_url
    if row.url:
        try:
            item = client.line_item(row.url)
        except PlatformError as error:
            if error.status not in (403, 404, 410):
                raise
            _update(term, row, url="")  # deleted, so a launch may name its successor
    if item is None and container:
        item = next((i for i in client.line_items(container) if i.resource_id == resource_id(row.name)), None)
        if item is None and row.may_create:
            points = outgoing.grades[0].max_score or 1
            item = client.add_line_item(container, line_item(row.name, outgoing.title, points))
    if item is None:
        raise CourseError(_NO_COLUMN)
    if not item.maximum:
        raise CourseError("Its column in the LMS takes no points. Give it points there.")
    if item.id != row.posted_url:  # a blank in a column that is new to the site is nobody's change
        column.remember({grade.student: "" for grade in outgoing.grades if "" not in grade.ours}, False)
    _update(term, row, url=item.id, posted_url=item.id, may_create=False)
    return item


def _update(term: Term, row: models.LtiColumn, **values: object) -> None:
    with term.database.transaction():
        models.LtiColumn.objects.filter(pk=row.pk).update(**values)


def try_again(term: Term) -> None:
    """Has every column compared with the LMS's at the next turn."""
    with term.database.transaction():
        models.LtiColumn.objects.update(stamp=timezone.now().isoformat())


def make_column(term: Term, name: str) -> None:
    """Lets the site add a column to the LMS, for an assignment or for `TOTAL`."""
    if (course := linked_course()) is None or name not in (*term.course.config.assignments, TOTAL):
        raise CourseError("Link an LMS course first, and choose one of the assignments.")
    _update(term, _new_row(term, name, course), may_create=True)


def stop_total(term: Term) -> None:
    """Stops sending totals. Those in the LMS stay."""
    with term.database.transaction():
        models.LtiColumn.objects.filter(name=TOTAL).delete()


def overwrite(term: Term, name: str, student: str, found: str) -> None:
    """Lets the site replace the value that staff were shown, and no other."""
    row = models.LtiColumn.objects.filter(name=name).first()
    outcome = Outcome(**row.outcomes[student]) if row and student in row.outcomes else None
    if not row or not outcome or (outcome.state, outcome.found) != ("changed", found):
        raise CourseError("That grade has changed since this page was shown. Look again.")
    column = _Grades(term, name, row.course).column
    column.remember(
        {grade.student: found for grade in column.outgoing.grades if grade.student == student}, False
    )


@dataclass(frozen=True)
class ColumnState:
    """One column, as staff are shown it."""

    name: str
    title: str
    is_on: bool  # whether the assignment is released, or the total is to be sent
    tried_at: datetime | None
    error: str
    counts: Counter[str]  # by state
    others: dict[str, Outcome]  # all that are not posted, by student

    @property
    def lacks_column(self) -> bool:
        """Whether the LMS has nowhere to put these grades."""
        return self.error == _NO_COLUMN


def column_states(term: Term) -> list[ColumnState]:
    """Returns how each assignment's grades stand, and then the totals."""
    rows, states = {row.name: row for row in models.LtiColumn.objects.all()}, []
    columns = [(name, book.assignment.config.title, book.released) for name, book in term.books.items()]
    for name, title, is_on in (*columns, (TOTAL, "Term total", TOTAL in rows)):
        row = rows.get(name) or models.LtiColumn()
        outcomes = {id: Outcome(**outcome) for id, outcome in sorted(row.outcomes.items())}
        counts = Counter[str](outcome.state for outcome in outcomes.values())
        others = {id: outcome for id, outcome in outcomes.items() if outcome.state != "posted"}
        states.append(ColumnState(name, title, is_on, row.tried_at, row.error, counts, others))
    return states
