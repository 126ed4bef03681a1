"""The demo's small term: six synthetic students, slip days, a resubmission and a regrade."""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

from ..course import Assignment, Course
from ..course.model import CONFIG_NAME
from ..course.stubs import make_stub, solution_source
from ..files import write_atomic
from ..lms.matching import Person
from ..policy.decisions import CLASS, Correction, DecisionValue, Excuse, Mark, Release
from ..policy.late import lateness_notes
from ..services.decide import decide
from ..services.grade import Options, grade_class
from ..services.gradebook import Gradebook
from ..services.opening import open_gradebook, open_term, start_term
from ..services.site.invitations import invite_all
from .answers import sample_answers
from .submissions import zipped

_POLICY: dict[str, Any] = {
    "parts": {"code": 50, "reasoning": 15, "challenge": 10, "written": 25},
    "late": {"grace_minutes": 15, "percent_per_day": 10},
    "term": {"slip_days": 3, "slip_days_each": 2, "letters": {"A": 90, "B": 80, "C": 65, "D": 50, "F": 0}},
}
_WEIGHTS = (1, 2, 1)
_FIRST_DUE = datetime(2027, 1, 22, 23, 59)
# What each student hands in for each assignment, and how many hours after it is due.
_HANDED_IN: dict[str, list[tuple[str, float] | None]] = {
    "ada": [("all", -30), ("all", -2), ("all", 0.1)],
    "ben": [("all", 5), ("all", 60), ("all", 20)],
    "cy": [("stub", -1), ("all", -9), ("all", -4)],
    "dee": [("all", -6), ("broken", -1), ("code", -3)],
    "eve": [None, ("code", -5), None],
    "fay": [("code", -8), ("all", 30), ("all", 40)],
}
_WRITTEN_SHARE = {"ada": 1.0, "ben": 0.8, "cy": 0.6, "dee": 0.8, "eve": 0.4, "fay": 0.6}
_LEFT_TO_MARK = ("cy", "dee", "fay")  # in the last assignment
_INVITED = {"an instructor": ("instructor", "prof"), "a TA": ("ta", "tess"), "a student": ("student", "eve")}
_STRAY = "`"
_MARKER = "the demo"


class DemoTerm:
    """Three assignments, in a copy of the course that has a term's policy."""

    def __init__(self, first: Assignment, out: Path, jobs: int) -> None:
        self.folder = out / "term"
        self.course = _small_course(first, out / "term-course")
        self._downloads = out / "term-downloads"
        self._options = Options(jobs, roster=self._downloads / "roster.csv", search=False, own_code=True)

    def play(self) -> Iterator[str]:
        """Takes the class through the term, and yields what happens as it does."""
        names = [f"{id},Sample {id.title()}" for id in _HANDED_IN]
        write_atomic(self._downloads / "roster.csv", "\n".join(["username,name", *names]) + "\n")
        start_term(self.folder, self.course, self.course.seed)
        assignments = self.course.assignments()
        for number, assignment in enumerate(assignments):
            plan = {id: work for id, own in _HANDED_IN.items() if (work := own[number])}
            download = self._download(assignment, assignment.id, plan)
            self._grade(assignment, download)
            book = open_gradebook(self.folder / assignment.id)
            yield f"{assignment.id} is graded."
            for grade in book.grades():
                yield from (
                    f"  {grade.student}: {note}" for note in lateness_notes(grade.lateness, assignment)
                )
            if number == 0:
                yield from self._resubmit(book, download)
            if number == 1:
                yield from self._regrade(book)
            _mark(book, skip=_LEFT_TO_MARK if assignment is assignments[-1] else ())

    def invite(self) -> Iterator[tuple[str, str]]:
        """Releases the second assignment, and yields a link to the site for one person in each role."""
        term = open_term(self.folder)
        for book in list(term.books.values())[1:2]:
            _decide_once(book, CLASS, Release())
        for title, (role, id) in _INVITED.items():
            sent = invite_all(term, [Person([id], f"Sample {id.title()}")], role, by_mail=False)
            yield title, sent.links[0][1]

    def _resubmit(self, book: Gradebook, first_download: Path) -> Iterator[str]:
        assignment = book.assignment
        self._grade(assignment, self._download(assignment, f"{assignment.id}-late", {"cy": ("all", 40)}))
        self._grade(assignment, first_download)
        yield "  cy hands in again, two days late. Grading the first download once more does not undo that."
        _decide_once(book, "eve", Excuse(), "Illness")
        yield "  eve is excused."

    def _regrade(self, book: Gradebook) -> Iterator[str]:
        before = book.grade("dee").raw_score
        _decide_once(book, "dee", Correction(solution_source(book.assignment)), "A stray character")
        self._grade(book.assignment, None)
        after = book.grade("dee").raw_score
        yield f"  Stray characters broke dee's file. A corrected copy is regraded: {before:g} -> {after:g}."

    def _grade(self, assignment: Assignment, download: Path | None) -> None:
        grade_class(assignment.id, download, self.folder / assignment.id, self._options)

    def _download(self, assignment: Assignment, name: str, plan: dict[str, tuple[str, float]]) -> Path:
        """Writes a zip as Blackboard names its files, which give each attempt's time."""
        assert assignment.due
        files: dict[str, str | bytes] = {}
        for student, (kind, hours) in plan.items():
            prefix = f"Work_{student}_attempt_{assignment.due + timedelta(hours=hours):%Y-%m-%d-%H-%M-%S}"
            files[f"{prefix}_{assignment.id}.py"] = _source(assignment, kind)
            files[f"{prefix}_answers.md"] = sample_answers(assignment, student)
        write_atomic(path := self._downloads / f"{name}.zip", zipped(files))
        return path


def _source(assignment: Assignment, kind: str) -> str:
    """Returns all of the work, only its code part, the stub, or all with stray characters in it."""
    source = solution_source(assignment)
    if kind == "stub":
        return make_stub(assignment)
    if kind == "broken":
        return source.replace("    return ", f"    return {_STRAY}")
    if kind == "code":
        skipped = [f for q in assignment.questions.values() if q.part != "code" for f in q.functions]
        source += "".join(
            f"\n\ndef {name}(*args, **kwargs):\n    raise NotImplementedError\n" for name in skipped
        )
    return source


def _mark(book: Gradebook, skip: tuple[str, ...]) -> None:
    with book.term.transaction():
        for grade in book.grades():
            for name in () if grade.student in skip else grade.unmarked:
                points = _WRITTEN_SHARE[grade.student] * book.assignment.written[name].points
                _decide_once(book, grade.student, Mark(name, points=points))


def _decide_once(book: Gradebook, student: str, value: DecisionValue, reason: str = "") -> None:
    """Leaves alone what an earlier demo in this folder decided, or somebody trying the app."""
    if book.latest(student, type(value), value.key) is None:
        decide(book, student, value, _MARKER, reason)


def _small_course(first: Assignment, root: Path) -> Course:
    """Copies `first` and the two assignments that follow it."""
    course = first.course
    ids = list(course.config.assignments)
    start = ids.index(first.id)
    chosen = course.assignments(tuple((ids[start:] + ids[:start])[: len(_WEIGHTS)]))
    config = course.config.model_dump(mode="json", exclude_unset=True) | _POLICY
    config["course"] = f"{course.config.course} (demo)"
    config["assignments"] = {a.id: config["assignments"][a.id] for a in chosen}
    for number, assignment in enumerate(chosen):
        own = config["assignments"][assignment.id]
        own.pop("late", None)
        own |= {"due": _FIRST_DUE + timedelta(weeks=2 * number), "weight": _WEIGHTS[number]}
        _copy_files(assignment, root)
    if topics := [assignment.id for assignment in chosen if assignment.problems_path.is_file()]:
        quiz = {"title": "A sample quiz", "topics": topics, "own_code": 1}
        config["term"] = config["term"] | {"sittings": {"quiz": quiz}}
    write_atomic(root / CONFIG_NAME, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
    return Course.open(root)


def _copy_files(assignment: Assignment, root: Path) -> None:
    source = assignment.course.root
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(
        assignment.folder, root / assignment.folder.relative_to(source), ignore=ignore, dirs_exist_ok=True
    )
    paths = [
        assignment.solution_path,
        assignment.mistakes_path,
        assignment.written_path,
        assignment.problems_path,
    ]
    for path in [*paths, *assignment.data_paths, *assignment.private_data_paths]:
        if path.is_file():
            write_atomic(root / path.relative_to(source), path.read_bytes())
