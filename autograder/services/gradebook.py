"""One assignment's rows, read from the term's database, and the grades that follow from them."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..course import Assignment
from ..course.imported import staleness
from ..db import models, rows
from ..errors import CourseError
from ..grading.versions import course_inputs, version_of
from ..lms.enrolment import NOT_ON_ROSTER
from ..lms.matching import Directory
from ..policy.attempts import Attempt, in_order
from ..policy.decisions import CLASS, Decision, DecisionValue, Latest, MatchSubmission, Release, Submitted
from ..policy.final_grade import final_grade
from ..policy.grade import Grade
from ..policy.inputs import ClassInputs, GradeInputs, Submitter
from ..policy.late import SlipDays
from ..policy.results import Record, ResultSummary
from .decision_log import DecisionLog

if TYPE_CHECKING:
    from .term import Term

_RECORDS_AT_ONCE = 50


class Gradebook:
    """Loads what is new whenever it is asked, and works a grade out again only if its inputs have changed."""

    def __init__(self, term: "Term", row: models.Assignment, assignment: Assignment) -> None:
        self.term, self.row, self.assignment = term, row, assignment
        self._course_inputs: dict[str, str] = {}
        self.forget()

    def forget(self) -> None:
        """Drops all that is loaded."""
        self._loaded, self._last_result = -1, 0
        self._stored: dict[int, Submitter] = {}  # these three are by the submitter's primary key
        self._attempts: dict[int, list[Attempt]] = defaultdict(list)
        self._results: dict[int, list[ResultSummary]] = defaultdict(list)
        self._unlisted: set[int] = set()
        self._log = DecisionLog(models.Decision.objects.filter(assignment=self.row.pk))
        self._submitters: dict[str, Submitter] = {}
        self._by_person: dict[int, str] = {}
        self._sharers: dict[str, list[str]] = {}  # by the id of the submission
        self._common = ClassInputs(self.assignment)
        self._inputs: dict[str, GradeInputs] = {}
        self._grades: dict[str, tuple[GradeInputs, SlipDays | None, object, Grade]] = {}
        self._people: object = None
        self._checked: object = None
        self._upstream: object = None
        self._all_grades: list[Grade] = []  # until anything is written

    def follow(self, row: models.Assignment, assignment: Assignment | None) -> None:
        """Takes the assignment's row as it now is, and its settings if those may have changed."""
        if row.revision != self.row.revision:
            vars(self).pop("has_roster", None)
        self.row = row
        if assignment:
            self.assignment, self._course_inputs, self._checked = assignment, {}, None
            vars(self).pop("_staleness", None)

    @property
    def out(self) -> Path:
        """The output folder."""
        return self.term.folder / self.row.folder

    @cached_property
    def has_roster(self) -> bool:
        """Whether a roster has been named, so that someone with no row is not in the class."""
        return models.Import.objects.filter(assignment=self.row, kind="roster").exists()

    @cached_property
    def _staleness(self) -> str:
        return staleness(self.assignment)

    @property
    def course_inputs(self) -> dict[str, str]:
        """A digest of each part of the course that a result depends on."""
        if not self._course_inputs:
            self._course_inputs = course_inputs(self.assignment, self.assignment.course.seed)
        return self._course_inputs

    def course_paths(self) -> list[Path]:
        """Lists the files in which an edit can change a grade."""
        own = self.assignment
        data = [*own.data_paths, *own.private_data_paths, *own.files.values(), *own.private_files.values()]
        notebook = [own.notebook_path] if own.is_notebook else []
        return [*own.check_paths, *own.given_paths, own.solution_path, *notebook, *data]

    def _load(self) -> None:
        """Reads the rows that are new or changed, and drops what was worked out from the old ones."""
        term = self.term
        faults = [term.sheet_faults[name] for name in ("", self.assignment.id) if name in term.sheet_faults]
        if self._checked == (term.revision, term.sheet_faults):
            return
        changed, is_new_class = set[int](), False
        if self._loaded != self.row.revision:
            with term.transaction():
                changed, is_new_class = self._read()
        if is_new_class or self._people is not term.people:
            self._people = term.people
            self._list_submitters()
        common = ClassInputs(
            assignment=self.assignment,
            version=version_of(self.course_inputs),
            decisions=dict(self._log.latest(0)),
            collected_at=self.collected_at,
            source=self.row.source,
            lms_due=self.row.lms_due,
            faults=faults + self._log.faults(0),
            outdated=self._staleness,
        )
        if common.assignment is not self._common.assignment or common != self._common:
            self._common, self._inputs = common, {}
        if changed:
            self._inputs = {
                id: inputs
                for id, inputs in self._inputs.items()
                if inputs.student.pk not in changed and inputs.submitter.pk not in changed
            }
        earlier = (term.books.get(assignment.id) for assignment in term.earlier(self))
        self._upstream = [book and book.row.revision for book in earlier], dict(term.sheet_faults)
        self._checked, self._all_grades = (term.revision, dict(term.sheet_faults)), []

    @property
    def collected_at(self) -> datetime | None:
        """When work was last collected. Lateness that staff have entered shows that it was due by then."""
        seen, due = self.row.collected_at, self.assignment.due
        if seen and due and seen <= due:
            for pk, attempts in self._attempts.items():
                entry = self._log.latest(pk).get((Submitted.kind, ""))
                said = entry.value if entry and attempts else None
                if isinstance(said, Submitted) and (said.days_late or (said.at and said.at > due)):
                    return due + timedelta(seconds=1)
        return seen

    def _read(self) -> tuple[set[int], bool]:
        """Returns the submitters about whom something is new, and whether the class itself has changed."""
        changed, is_new_class = set(), False
        own = models.Submitter.objects.filter(assignment=self.row.pk, revision__gt=self._loaded)
        for listed, submitter in rows.submitters(own):
            submitter.submitted |= bool(self._attempts.get(submitter.pk))
            self._stored[submitter.pk], is_new_class = submitter, True
            (self._unlisted.discard if listed else self._unlisted.add)(submitter.pk)
        mine = {"submitter__assignment": self.row.pk}
        for pk, attempt in rows.attempts(models.Attempt.objects.filter(**mine, revision__gt=self._loaded)):
            others = [other for other in self._attempts[pk] if other.id != attempt.id]
            self._attempts[pk] = in_order([*others, attempt]) if others else [attempt]
            self._stored[pk].submitted = True  # a hand-in on the site leaves the row as it was
            changed.add(pk)
        for pk, result in rows.results(models.Result.objects.filter(**mine, id__gt=self._last_result)):
            self._results[pk] = [*self._results[pk], result]
            self._last_result = result.id
            changed.add(pk)
        for pk, decision in self._log.read(lambda pk: self._stored[pk].id):
            changed.add(pk)
            is_new_class |= decision is not None and decision.kind == MatchSubmission.kind
        self._loaded = self.row.revision
        return changed, is_new_class

    def _list_submitters(self) -> None:
        """Lists the rows, with staff's word on whose work is whose."""
        listed = {s.id: s for pk, s in self._stored.items() if pk not in self._unlisted}
        for student in list(listed.values()):
            decision = self._log.latest(student.pk).get((MatchSubmission.kind, ""))
            if decision and isinstance(decision.value, MatchSubmission):
                _give_submission(listed, student.id, decision.value.submission)
        self._submitters, self._inputs = dict(sorted(listed.items())), {}
        self._sharers = {}
        for id, row in self._submitters.items():
            if row.shares:
                self._sharers.setdefault(row.shares, []).append(id)
        same = self.term.people.canonical
        self._by_person = {same(s.person): id for id, s in self._submitters.items() if s.person}

    @contextlib.contextmanager
    def _current(self) -> Iterator[None]:
        with self.term.reading():
            self._load()
            yield

    @property
    def submitters(self) -> dict[str, Submitter]:
        """Everyone who has a row, by id and in its order."""
        with self._current():
            return self._submitters

    def row_of(self, person: int) -> str | None:
        """Returns the id that a person of the term has here. Call it while reading the term."""
        self._load()
        return self._by_person.get(self.term.people.canonical(person))

    def directory(self) -> Directory:
        """Returns what finds a student by any of their ids, as someone would type it."""
        return Directory((submitter.id, submitter.other_ids) for submitter in self.submitters.values())

    @property
    def released(self) -> bool:
        """Whether students may see their whole result: staff's last word, here or in grading.yml."""
        decision, setting = self.latest(CLASS, Release), self.assignment.config.released
        if decision and isinstance(decision.value, Release) and decision.value.setting in (None, setting):
            return decision.value.released
        return setting

    def inputs(self, student: str) -> GradeInputs:
        """Returns a student's attempts and results, or their group's, with the decisions about them."""
        with self._current():
            return self._inputs_of(student)

    def partners(self, student: str) -> list[GradeInputs]:
        """Returns the same for each other student who has this one's submission."""
        with self._current():
            owner = self._inputs_of(student).submitter.id
            others = (self._inputs_of(id) for id in (owner, *self._sharers.get(owner, ())) if id != student)
            return [inputs for inputs in others if not inputs.student.is_group]

    def all_inputs(self) -> dict[str, GradeInputs]:
        """Returns everybody's inputs."""
        with self._current():
            return {student: self._inputs_of(student) for student in self._submitters}

    def _inputs_of(self, id: str) -> GradeInputs:
        if (known := self._inputs.get(id)) is not None:
            return known
        if (student := self._submitters.get(id)) is None:
            raise CourseError(f"No student in {self.out} has the id '{id}'.")
        submitter = self._submitters[student.shares] if student.shares else student
        people, own = self.term.people, self._log.latest(student.pk)
        shared: Latest = self._log.latest(submitter.pk) if student.shares else {}
        faults = [fault for pk in {student.pk, submitter.pk} for fault in self._log.faults(pk)]
        if student.person:
            own, faults = people.decisions(student.person) | own, faults + people.faults(student.person)
        attempts, results = self._attempts[submitter.pk], self._results[submitter.pk]
        self._inputs[id] = GradeInputs(
            self._common, student, submitter, attempts, results, own, shared, faults
        )
        return self._inputs[id]

    def attempts_of(self, submitter: Submitter) -> list[Attempt]:
        """Returns the attempts that bear a row's own id, oldest first, whether or not they count for it."""
        with self._current():
            return self._attempts[submitter.pk]

    def grade(self, student: str) -> Grade:
        """Returns one student's grade as it stands now."""
        with self._current():
            return self.current_grade(student)

    def grades(self, students: Iterable[str] | None = None) -> list[Grade]:
        """Returns the grades of `students` or of everyone, as they stand now."""
        with self._current():
            if students is not None:
                return [self.current_grade(id) for id in students]
            self._all_grades = self._all_grades or [self.current_grade(id) for id in self._submitters]
            return list(self._all_grades)

    def current_grade(self, student: str) -> Grade:
        """Does the same for one student, while the term is being read and this gradebook is loaded."""
        inputs = self._inputs_of(student)
        known = self._grades.get(student)
        if known and known[0] is inputs and known[2] == self._upstream:
            return known[3]
        slip_days = self.term.slip_days_before(self, inputs.student.person)
        is_same = known and known[0] is inputs and known[1] == slip_days
        grade = known[3] if known and is_same else final_grade(inputs, slip_days)
        self._grades[student] = inputs, slip_days, self._upstream, grade
        return grade

    def log(self, student: str | None = None) -> list[Decision]:
        """Returns the decisions, oldest first: all, or those about one student, their work or their term."""
        with self._current():
            people = self.term.people
            entries = [
                replace(decision, student=self._stored[pk].id) if pk else decision
                for pk, decision in self._log.entries
            ]
            own = {decision.id for decision in entries}
            for person, decision in people.log:
                id = self._by_person.get(people.canonical(person))
                if id and decision.id not in own and people.is_listed_everywhere(decision):
                    entries.append(replace(decision, student=id))
            about = {student, self._submitters[student].shares or student} if student else None
            return sorted((d for d in entries if about is None or d.student in about), key=lambda d: d.id)

    def newest_decisions(self, count: int) -> list[Decision]:
        """Returns the last few decisions, oldest first."""
        with self._current():
            return [decision for _, decision in self._log.entries[-count:]]

    @property
    def last_decision(self) -> int:
        """The id of the latest decision, by which a form says how much its page had seen."""
        with self._current():
            return self._log.last

    def latest(self, student: str, kind: type[DecisionValue], key: str = "") -> Decision | None:
        """Returns the latest decision of a kind and key, which may be a withdrawal."""
        with self._current():
            if student != CLASS and student not in self._submitters:
                return None
            return self._log.latest(self._submitters[student].pk if student else 0).get((kind.kind, key))

    def class_decisions(self) -> list[Decision]:
        """Returns the decisions in force for the whole class."""
        with self._current():
            return [decision for decision in self._common.decisions.values() if decision.value]

    def record(self, result: int) -> Record | None:
        """Returns a result in full, by the id that a grade or a summary gives."""
        return next((record for _, record in self.records([result])), None)

    def records(self, results: Iterable[int]) -> Iterator[tuple[int, Record]]:
        """Yields results in full, each after its id, a few at a time so that memory stays flat."""
        ids = list(dict.fromkeys(filter(None, results)))
        for start in range(0, len(ids), _RECORDS_AT_ONCE):
            self.term.database.activate()
            some = ids[start : start + _RECORDS_AT_ONCE]
            found = dict(models.ResultDetail.objects.filter(pk__in=some).values_list("pk", "record"))
            yield from ((id, rows.unpack_record(found[id])) for id in some if id in found)


def _give_submission(submitters: dict[str, Submitter], student: str, submission: str) -> None:
    """Applies staff's word that a student's work is the submission with another id."""
    own, other = submitters[student], submitters.get(submission)
    if other is None or own is other or not other.submitted or other.shares:
        return
    doubts = {}
    if own.submitted:
        doubts["two submissions"] = (
            f"Has a submission of their own, and was matched to {submission}. Dismiss this for {submission} "
            "to count, or withdraw the match for their own."
        )
    for id, partner in submitters.items():
        if partner.shares == student:
            submitters[id] = replace(partner, shares=submission, doubts=partner.doubts | doubts)
    submitters[student] = replace(own, shares=submission, doubts=doubts)
    if NOT_ON_ROSTER in other.doubts:
        submitters[submission] = replace(other, is_group=True, doubts={}, person=0)
