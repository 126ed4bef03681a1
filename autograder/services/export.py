"""Sends grades and feedback out: to a sheet, a zip or Canvas. Every value that leaves is remembered."""

import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from ..db import models
from ..db.backups import require_whole
from ..errors import CourseError
from ..files import write_atomic
from ..lms.canvas.client import CanvasClient
from ..lms.canvas.plan import PushPlan, plan_push
from ..lms.canvas.push import Pushed, push
from ..lms.grades import HandIn, Outgoing, OutgoingGrade, ours
from ..lms.pack import page_name, zip_pages
from ..lms.sheets.export import Exported, export
from ..policy.late import matters
from ..policy.totals import letter_range
from ..reports.feedback import feedback_page, has_page
from ..text import label, some
from .gradebook import Gradebook
from .outputs import write_outputs
from .release import is_released_to, still_working
from .sheets.sheet_import import require_sound_sheets
from .term import Term
from .totals import totals, write_term

log = logging.getLogger(__name__)


class Column:
    """An assignment's grades or, with no `book`, the term's totals, as they stand for one LMS."""

    def __init__(self, term: Term, book: Gradebook | None, lms: str, verify: bool = True) -> None:
        self._term, self._book, self._lms = term, book, lms
        if verify:
            self.verify()
        term.follow_course()
        self._keys: dict[str, int] = {}  # of each student's submitter, or for a total their enrolment
        self.refresh()

    def verify(self) -> None:
        """Raises if the database is damaged. Nothing may leave before this, which reads all of it."""
        if self._term.database.path:
            require_whole(self._term.database.path)

    def refresh(self) -> None:
        """Computes `outgoing` as things now stand."""
        with self._term.reading():
            self.outgoing = self._of_assignment(self._book) if self._book else self._of_term()

    def alone(self) -> AbstractContextManager[object]:
        """Keeps out every other push of these grades."""
        try:
            return FileLock(self._term.staff / f".push-{self.outgoing.id}.lock", timeout=2).acquire()
        except Timeout:
            raise CourseError("Another push of these grades is running. Wait for it to end.") from None

    def _sent(self, owner: str, **where: object) -> dict[int, list[tuple[str, bool]]]:
        posts = models.LmsPost.objects.filter(lms=self._lms, **where).order_by("id")
        found = defaultdict(list)
        for pk, value, confirmed in posts.values_list(owner, "value", "confirmed"):
            found[pk].append((value, confirmed))
        return found

    def _of_assignment(self, book: Gradebook) -> Outgoing:
        require_sound_sheets(book)
        sent, everyone, people = (
            self._sent("submitter_id", submitter__assignment=book.row),
            book.all_inputs(),
            self._term.people,
        )
        grades = []
        for grade in book.grades():
            inputs = everyone[grade.student]
            if grade.is_group:
                continue
            # No sheet has the numbers in Brightspace's file names, and one could be another's id.
            own = [] if book.row.source == "brightspace" and inputs.student.submitted else [grade.student]
            person = people.all.get(people.canonical(inputs.student.person))
            known = [*person.other_ids, *[person.id] * person.id_lasts] if person else []
            self._keys[grade.student] = inputs.student.pk
            outgoing = OutgoingGrade(
                student=grade.student,
                name=grade.name,
                ids=list(
                    dict.fromkeys([*own, *grade.other_ids, *(id for id in known if id != grade.student)])
                ),
                score=grade.score,
                max_score=grade.max_score,
                held=grade.held,
                is_missing=grade.status == "missing" and not grade.score,
                flagged=bool(grade.flags),
                hand_ins=[HandIn(a.submitted_at, a.upload_prefix) for a in inputs.attempts],
                ours=ours(sent[inputs.student.pk]),
            )
            grades.append(outgoing)
        assignment = book.assignment
        return Outgoing(assignment.id, assignment.config.title, book.row.source, grades, matters(assignment))

    def _of_term(self) -> Outgoing:
        term, sent = self._term, self._sent("enrolment_id", enrolment__isnull=False)
        rows = totals(term).rows
        self._keys = {row.student: row.person for row in rows}
        grades = [
            OutgoingGrade(
                student=row.student,
                name=row.name,
                ids=[row.student] * term.people.all[row.person].id_lasts + row.other_ids,
                score=row.total,
                max_score=100,
                held=row.held,
                flagged=bool(row.flagged),
                letter_range=letter_range(row.total or 0, term.course),
                ours=ours(sent[row.person]),
            )
            for row in rows
        ]
        sources = {book.row.source for book in term.books.values()}
        return Outgoing("total", "Term total", sources.pop() if len(sources) == 1 else "", grades)

    def remember(self, values: dict[str, str], confirmed: bool) -> None:
        """Records values by student, as sent or as `confirmed` to be in the LMS."""
        owner = "submitter_id" if self._book else "enrolment_id"
        posts = [
            models.LmsPost(lms=self._lms, value=value, confirmed=confirmed, **{owner: self._keys[student]})
            for student, value in values.items()
        ]
        if posts:
            with self._term.writing():
                models.LmsPost.objects.bulk_create(posts)


def bring_files_up_to_date(term: Term, book: Gradebook | None) -> None:
    """Writes the output files, so that they agree with what is about to leave."""
    if book:
        write_outputs(book, report=True)
    else:
        write_term(term)


def export_sheet(
    term: Term,
    book: Gradebook | None,
    lms: str,
    sheet: Path,
    target: Path | None,
    column: str | None = None,
    overwrite: tuple[str, ...] = (),
) -> Exported:
    """Fills in an LMS's grade sheet with one assignment or with the totals, and writes it to any `target`."""
    if target:
        _protect(term, target, sheet)
    grades = Column(term, book, lms)
    exported = export(lms, grades.outgoing, sheet, column, overwrite)
    known = {grade.student: grade.ours for grade in grades.outgoing.grades}
    with term.transaction():
        grades.remember({id: value for id, value in exported.found.items() if known[id] != [value]}, True)
        grades.remember({id: v for id, v in exported.written.items() if exported.found.get(id) != v}, False)
    if target:
        write_atomic(target, exported.data)
    if term.read_only:
        log.warning("%s cannot be written to, so this export is not remembered.", term.folder)
    return exported


def _protect(term: Term, target: Path, *inputs: Path) -> None:
    """Refuses a `target` that would overwrite staff's own work, or a file that the term keeps."""
    path, folders = (
        target.resolve(),
        [term.folder.resolve(), *(book.out.resolve() for book in term.books.values())],
    )
    names = ("grades", "term", "adjustments", "standing", *term.course.config.term.outside)
    named = (
        models.Import.objects.filter(kind__in=["adjustments", "roster"])
        .exclude(name="")
        .values_list("name", flat=True)
    )
    if (path.parent in folders and path.stem.casefold() in names) or path in [
        p.resolve() for p in (*inputs, *map(Path, named))
    ]:
        raise CourseError(f"Writing {target} would overwrite one of your sheets. Give --out another name.")
    if any(path.is_relative_to(folder / "staff") for folder in folders):
        raise CourseError(f"{target} is among the files that mlcourse keeps. Give --out another place.")


def page_of(book: Gradebook, student: str) -> str | None:
    """Returns a student's feedback page as it stands, unless there is nothing to tell them."""
    grade = book.grade(student)
    if not has_page(grade):
        return None
    return feedback_page(book.assignment, book.record(grade.result), grade, is_released_to(book, student))


def _warn_of_extensions(book: Gradebook) -> None:
    """Names those whom a release has not reached yet."""
    if book.released and (waiting := still_working(book)):
        log.warning(
            "These pages show public checks only until an extension ends, so send them again then: %s.",
            some(sorted(waiting)),
        )


def pack_feedback(book: Gradebook, target: Path | None, lms: str | None) -> tuple[int, bytes]:
    """Zips the students' pages, and writes that to any `target`. Returns the number of pages, and the zip."""
    if target:
        _protect(book.term, target)
    if lms not in (None, "canvas", "moodle"):
        raise CourseError(
            "Pages can be named for Canvas's or Moodle's bulk upload only. Leave out --lms to use ids."
        )
    book.term.follow_course()
    require_sound_sheets(book)
    submitters = book.submitters
    prefixes = {
        id: next((a.upload_prefix for a in reversed(book.attempts_of(row)) if a.upload_prefix), "")
        for id, row in submitters.items()
    }
    if lms == "canvas" and not any(prefixes.values()):
        raise CourseError(
            f"{book.out} lacks the ids of Canvas's files. Grade Canvas's download into it first."
        )
    if lms == "moodle" and book.row.source != lms:
        raise CourseError(
            f"{book.out} was not graded from a moodle download, so it lacks its ids. Leave out --lms."
        )
    members = defaultdict(list)
    for row in submitters.values():
        members[row.shares].append(row)
    pages, nameless = {}, []
    for grade in filter(has_page, book.grades()):
        row, student = submitters[grade.student], grade.student
        if lms and row.shares and submitters[row.shares].is_group and not row.submitted:
            continue  # an LMS knows that work by the group's number
        if lms and row.is_group and len(members[row.id]) == 1:  # an upload that proved to be one student's
            student = members[row.id][0].id
        if name := page_name(lms, row.id, row.name, prefixes[row.id]):
            pages[name] = student
        else:
            nameless.append(label(row.id, row.name))
    if nameless:
        log.warning("Left out, as Canvas has no file of theirs to attach a page to: %s.", some(nameless))
    _warn_of_extensions(book)
    data = zip_pages((name, page_of(book, student) or "") for name, student in pages.items())
    if target:
        write_atomic(target, data)
    return len(pages), data


class CanvasPush:
    """A push of one assignment's grades, or of the totals. Making it changes nothing in Canvas."""

    def __init__(
        self,
        canvas: CanvasClient,
        term: Term,
        book: Gradebook | None,
        overwrite: tuple[str, ...] = (),
        feedback: bool = True,
    ) -> None:
        def page(student: str) -> bytes | None:
            text = page_of(book, student) if book and feedback else None
            return text.encode("utf-8", "replace") if text else None

        self._canvas, self._term = canvas, term
        self._grades = Column(term, book, "canvas")
        self.plan: PushPlan = plan_push(canvas, self._grades.outgoing, page, overwrite)
        if book and any(item.page_name for item in self.plan.changes):
            _warn_of_extensions(book)
            if not book.released:
                log.warning("The feedback shows public checks only. To show the rest, grade with --release.")

    def post(self, progress: Callable[[int, int], None] = lambda done, total: None) -> Pushed:
        """Posts what the plan holds."""
        if self._term.read_only:
            raise CourseError(
                f"{self._term.folder} cannot be written to, so what is posted could not be recorded."
            )
        with self._grades.alone():
            return push(self._canvas, self.plan, self._grades.remember, progress)
