"""Writes the attempts, results and other data of an earlier release's output folder into a term."""

import base64
import contextlib
import hashlib
import logging
import os
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ...course import Assignment, Course
from ...course.model import SHIPPED_SEED
from ...db import models, rows
from ...errors import CourseError
from ...grading.versions import WRITTEN, code_digest, version_of
from ...lms.downloads.records import Student
from ...lms.sheets.roster import Roster, read_roster
from ...policy.attempts import Attempt
from ...policy.decisions import CLASS, Release
from ...quizzes.viva.sheets import VivaSheet
from ...similarity.leads import ClassLeads
from ...submissions.written import split_answers
from ...text import digest
from ..attempt_files import AttemptFiles, work_of
from ..class_list import update_class
from ..decide import decide
from ..gradebook import Gradebook
from ..hand_in import Arrival, add_attempts, take_times
from ..results import detail_row, summarise
from ..similarity import read_known
from ..term import Term
from ..term_course import keep_files
from .earlier_decisions import import_decisions, import_sheets, translate_dismissals
from .formats import Json, Ledger, ledger_from_records, read_json, read_ledger, read_record, records_in

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_QUESTION_FIELDS = "title points functions needs forbidden part kind measure dropped practice extra_credit"
_LIMITS = ("public_seconds", "hidden_seconds", "statement_seconds", "memory_mb", "file_mb")
log = logging.getLogger(__name__)


def import_earlier(term: Term, id: str, out: Path) -> None:
    """Imports one folder. The caller holds a transaction."""
    ledger = read_ledger(out) or ledger_from_records(out)
    if not id:
        raise CourseError(f"{out} no longer says which assignment it holds. Restore its staff/run.json.")
    was_published = any(record["inputs"].get("seed") == digest(SHIPPED_SEED) for record in records_in(out))
    with term.writing():
        row = models.Term.objects.get()
        models.Assignment.objects.create(
            name=id,
            folder="." if out == term.folder else out.name,
            origin="an earlier release",
            seed=SHIPPED_SEED
            if was_published and row.course_seed == SHIPPED_SEED and not _from_variable(term)
            else "",
            source=ledger.settings.get("source", "folder"),
            set_aside=ledger.settings.get("set aside", {}),
        )
    book = term.books[id]
    course = book.assignment.course
    if not term.is_past or not book.assignment.solution_path.exists():
        keep_files(Assignment(replace(course, root=Path(row.course_path)), id), term.staff)
    roster = _roster(ledger, out)
    update_class(book, [_student(student, own) for student, own in ledger.attempts.items()], roster)
    _import_attempts(book, ledger, out)
    if roster:
        take_times(book, roster)
    codes = _import_results(book, ledger, out)
    numbers = import_decisions(book, ledger, codes)
    _link_amendments(book)
    translate_dismissals(book, numbers)
    if ledger.settings.get("released"):
        decide(book, CLASS, Release(), "the first release")
    import_sheets(book, ledger)
    _import_the_rest(book, ledger, out)


def _from_variable(term: Term) -> bool:
    """Says whether staff have set a seed in the environment, as they must have done before."""
    variable = Course.open(term.staff / "course").config.seed_env
    return bool(variable and os.environ.get(variable) not in (None, "", SHIPPED_SEED))


def _roster(ledger: Ledger, out: Path) -> Roster | None:
    copy = out / "staff" / "roster.csv"
    if content := ledger.settings.get("roster"):
        return read_roster(copy, base64.b64decode(content))
    return read_roster(copy) if "sheet to read" in ledger.settings and copy.is_file() else None


def _student(id: str, attempts: dict[int, Json]) -> Student:
    said = [attempt["student"] for attempt in attempts.values()] or [{}]
    return Student(id, said[-1].get("name", ""), other_ids=said[-1].get("other_ids", []))


def _import_attempts(book: Gradebook, ledger: Ledger, out: Path) -> None:
    arrivals = []
    for id, own in ledger.attempts.items():
        lost = (
            [f"{ledger.unreadable[id]} Grade a download that holds this student's work."]
            if id in ledger.unreadable
            else []
        )
        blank = {"student": {}, "number": 1, "files": {}, "kept_at": _LONG_AGO}
        for old in own.values() or [blank]:
            arrivals.append((book.submitters[id].pk, _arrival(book, old, out, lost)))
    attempts = [one.attempt for _, one in arrivals]
    times = [time for attempt in attempts for time in (attempt.kept_at, attempt.submitted_at) if time]
    if book.assignment.due and any(attempt.late for attempt in attempts):
        times.append(book.assignment.due + timedelta(seconds=1))
    with book.term.writing(book) as revision:
        add_attempts(arrivals, revision)
        models.Assignment.objects.filter(pk=book.row.pk).update(collected_at=max(times, default=None))


def _arrival(book: Gradebook, old: Json, out: Path, lost: list[str]) -> Arrival:
    store, digests = book.term.files, dict(old["files"])
    if (
        work := old.get("work")
    ) and not digests:  # the first release kept the code and answers, not the files
        code = work.get("code") or {}
        texts = {code["filename"]: code["source"]} | code.get("helpers", {}) if code else {}
        texts |= {"answers.md": work["written"]} if work.get("written") else {}
        digests = {name: store.put(text.encode("utf-8", "replace")) for name, text in texts.items()}
    for content in digests.values():
        source = out / "staff" / "handed-in" / content
        if not store.path(content).exists() and source.is_file():
            store.root.mkdir(parents=True, exist_ok=True)
            try:
                os.link(source, store.root / content)
            except OSError:
                store.put(source.read_bytes())
    files, answers = AttemptFiles(store, digests, old.get("left_out", {})), {}
    with contextlib.suppress(CourseError):  # a damaged file is named when it is graded
        answers = split_answers(files.paths(), book.assignment)
    said = old["student"]
    notes = [text for text in said.get("flags", []) if " was set aside, as " in text]
    values = {
        key: said[key] for key in ("submitted_at", "late", "due", "group", "upload_prefix") if key in said
    }
    values |= {key: old[key] for key in ("number", "kept_at", "sequence", "precedes") if key in old}
    attempt: Attempt = rows.adapter(Attempt).validate_python(values)
    attempt.source, attempt.identity = book.row.source, files.identity
    attempt.flags, attempt.notes = [text for text in said.get("flags", []) if text not in notes] + lost, notes
    attempt.answers = {name: answer.digest for name, answer in answers.items()}
    return Arrival(attempt, files, answers)


def _import_results(book: Gradebook, ledger: Ledger, out: Path) -> dict[str, str]:
    """Imports each record, after its earlier scores. Returns today's digest for each old digest of code."""
    codes: dict[str, str] = {}
    submitters = book.submitters
    attempts = {id: {a.number: a for a in book.attempts_of(submitters[id])} for id in ledger.attempts}
    with book.term.writing(book):
        for id in ledger.attempts:
            raw, record = read_record(out, id) or ({}, None)
            because, pk = list[str](), submitters[id].pk
            for earlier in ledger.settings.get(f"history {id}") or raw.get("history", []):
                attempt = attempts[id].get(earlier.get("attempt", 0))
                models.Result.objects.create(
                    submitter_id=pk,
                    attempt_id=attempt.id if attempt else None,
                    graded_at=earlier["graded_at"],
                    scores=earlier["questions"],
                    code=_code_of(book, attempt, codes)
                    if attempt and attempt.number != raw.get("attempt")
                    else "",
                    because=because,
                )
                because = earlier["replaced_because"]
            if record and (attempt := attempts[id].get(raw.get("attempt", 1))):
                inputs = _inputs(book, raw)
                row = models.Result.objects.create(
                    submitter_id=pk,
                    attempt_id=attempt.id,
                    graded_at=raw["graded_at"],
                    version=version_of(inputs),
                    inputs=inputs,
                    amendments=raw.get("amendments", ""),
                    machine_fault=raw.get("machine_fault", ""),
                    because=because,
                    **summarise(record),
                )
                detail_row(row.pk, record).save(force_insert=True)
                codes[raw["inputs"].get("submission", "")] = row.code
    return codes


def _code_of(book: Gradebook, attempt: Attempt, codes: dict[str, str]) -> str:
    """Digests the code of an attempt whose record was replaced, and adds that to `codes`."""
    with contextlib.suppress(CourseError):
        code = work_of(book, attempt, []).code
        old = code and {name: getattr(code, name) for name in ("filename", "source", "helpers", "files")}
        return codes.setdefault(digest(old), code_digest(code))
    return ""


def _inputs(book: Gradebook, raw: Json) -> dict[str, str]:
    """Gives a record today's digests for whatever is still as it was when the record was graded."""
    old, now, assignment = raw["inputs"], book.course_inputs, book.assignment
    rules, limits = assignment.rules, assignment.limits
    inputs = {name: old.get(name, "") for name in ("checks", "reference", "known mistakes", "data", "seed")}
    questions = {name: asdict(question) for name, question in rules.questions.items()}
    forms = [
        digest(
            [
                {n: {key: q[key] for key in keys} for n, q in questions.items()},
                rules.hidden_share,
                assignment.carry_forward,
            ]
        )
        for keys in (_QUESTION_FIELDS.split(), _QUESTION_FIELDS.split()[:5])
    ]
    points = {name: question["max_score"] for name, question in raw["result"]["questions"].items()}
    # The first release's records, which have no `attempt`, digested these in another form.
    same_points = "attempt" not in raw and points == {
        name: q.points for name, q in assignment.questions.items()
    }
    inputs["questions"] = now["questions"] if old.get("questions") in forms or same_points else "changed"
    same_limits = old.get("limits") == digest(
        [{key: getattr(limits, key) for key in _LIMITS}, rules.libraries]
    )
    inputs["limits"] = now["limits"] if same_limits or same_points else "changed"
    # Work that earned nothing may have been misread then, so the next `grade` looks at it again.
    earned = any(question["score"] for question in raw["result"]["questions"].values())
    return inputs | {
        WRITTEN: now[WRITTEN],
        "mlcourse version": now["mlcourse version"] if earned else "earlier",
    }


def _link_amendments(book: Gradebook) -> None:
    """Gives each result of a chosen file or a corrected copy the digest that such a decision now has."""
    changes = []
    for inputs in book.all_inputs().values():
        texts = [
            f"{type(value).__name__}({', '.join(f'{key}={item!r}' for key, item in asdict(value).items())})"
            for value in inputs.amendments
        ]
        if texts:
            old = hashlib.sha256("\0".join(texts).encode("utf-8", "replace")).hexdigest()[:20]
            changes.append((inputs.submitter.pk, old, inputs.amendments_digest))
    with book.term.writing(book):
        for pk, old, new in changes:
            models.Result.objects.filter(submitter=pk, amendments=old).update(amendments=new)
    book.forget()


def _import_the_rest(book: Gradebook, ledger: Ledger, out: Path) -> None:
    """Imports what was posted to Canvas, similarity matches and their sources, and viva sheets."""
    term, staff, submitters = book.term, out / "staff", book.submitters
    directory, people = book.directory(), term.people
    for user, value, confirmed in _pushes(staff):
        with contextlib.suppress(ValueError):
            if student := directory.find(user):
                models.LmsPost.objects.create(
                    submitter_id=submitters[student].pk, lms="canvas", value=value, confirmed=confirmed
                )
    directory, totalled = (
        people.directory(),
        set(models.LmsPost.objects.values_list("enrolment_id", flat=True)),
    )
    by_id = {person.id: pk for pk, person in people.all.items() if pk not in totalled}
    for user, value, confirmed in _pushes(term.folder / "staff") if out != term.folder else []:
        with contextlib.suppress(ValueError):
            if pk := by_id.get(directory.find(user) or ""):
                models.LmsPost.objects.create(enrolment_id=pk, lms="canvas", value=value, confirmed=confirmed)
    for sheet in (viva := read_json(staff / "viva.json") or {}).get("sheets", []):
        if sheet["student"] in submitters:
            made = rows.adapter(VivaSheet).validate_python(
                sheet | {"at_random": viva.get("at_random", False)}
            )
            text = rows.adapter(VivaSheet).dump_json(made).decode()
            models.VivaSheet.objects.create(
                submitter_id=submitters[made.student].pk, sheet=text, at=_LONG_AGO
            )
    with contextlib.suppress(ValueError):  # the next `grade` searches again in any case
        found = rows.adapter(ClassLeads).validate_python(read_json(staff / "leads.json"))
        text = rows.adapter(ClassLeads).dump_json(found).decode()
        models.SimilaritySearch.objects.create(assignment=book.row, stamp=found.stamp, found=text)
    for place in ledger.settings.get("known sources", []):
        try:
            models.KnownSource.objects.bulk_create(read_known(book, Path(place)))
        except (CourseError, OSError) as error:
            log.warning(
                "The known source %s could not be kept. %s Give `similar --known` its new place.",
                place,
                error,
            )
    for folder, name, row in ((out, "grades.csv", book.row), (term.folder, "term.csv", None)):
        saved = read_json(folder / "staff" / "book.json") or {}
        for written in filter(None, (saved.get("grades_digest"), saved.get("earlier_digest"))):
            models.OutputFile.objects.get_or_create(assignment=row, name=name, digest=written)


def _pushes(staff: Path) -> list[tuple[str, str, bool]]:
    """Lists each Canvas user with a value that was posted, and whether Canvas was seen to hold it."""
    path = staff / "canvas-pushes.json"
    if (journal := read_json(path)) is None and path.exists():
        log.warning("%s is damaged, so grades that are in Canvas already count as somebody else's.", path)
    return [
        (user, value, place == 0)
        for grades in (journal or {}).get("grades", {}).values()
        for user, values in grades.items()
        for place, value in enumerate(values)
    ]
