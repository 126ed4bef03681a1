"""Takes what staff typed in sheets into the term.

A row that is new or changed since the sheet was last read becomes a decision, and a row that is gone is
withdrawn. A row that has not changed says nothing new, so it never undoes what was decided in the app since.
Deleting a whole file withdraws nothing.
"""

import contextlib
import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from ...db import models, rows
from ...errors import CourseError
from ...files import write_atomic
from ...policy.decisions import CLASS, Accommodation, ChooseAttempt, Decision, Dismiss
from ...policy.inputs import GradeInputs
from ...submissions.files import names
from ...text import count_of, digest, some
from ..decide import Proposal, decide_all, decide_for_people
from ..gradebook import Gradebook
from ..term import Term
from .adjustments import EVERY_CAUSE, SheetEntry, blank_sheet, read_adjustments
from .external_scores import ExternalScore, read_scores
from .files import find_sheets
from .standing import read_standing

ADJUSTMENTS, STANDING = "adjustments", "standing"
Said = dict[tuple[str, str, str], tuple[str, SheetEntry]]  # each entry by its key, after its file's name
log = logging.getLogger(__name__)


def take_in_sheets(term: Term) -> None:
    """Records what is new in the sheets of the term's own folders. A faulty one holds its grades."""
    term.sheet_faults.clear()
    with _noting_faults(term, ""):
        _take_standing(term)
    for name, book in term.books.items():
        with _noting_faults(term, name):
            take_adjustments(book)
    for name in term.course.config.term.outside:
        with _noting_faults(term, name):
            _take_scores(term, name)


@contextlib.contextmanager
def _noting_faults(term: Term, name: str) -> Iterator[None]:
    try:
        yield
    except (CourseError, OSError) as error:
        term.sheet_faults[name] = str(error)


def require_sound_sheets(book: Gradebook) -> None:
    """Raises the fault in a sheet that this assignment's grades depend on, if there is one."""
    if fault := book.term.sheet_faults.get("") or book.term.sheet_faults.get(book.assignment.id):
        raise CourseError(fault)


def content_digest(paths: Sequence[Path], *more: object) -> str:
    """Returns what changes whenever one of these sheets does."""
    contents = []
    for path in paths:
        with path.open("rb") as file:
            contents.append([path.name, hashlib.file_digest(file, "sha256").hexdigest()])
    return digest([contents, *more])


def last_import(book: Gradebook | None, kind: str, name: str = "") -> models.Import | None:
    """Returns what was kept of a sheet when it was last read. `name` is nothing for a folder's own."""
    imports = models.Import.objects.filter(assignment=book.row if book else None, kind=kind, name=name)
    return imports.order_by("id").last()


def said_in(last: models.Import | None) -> Said:
    """Returns what a sheet said when it was last read."""
    said = {}
    for file, student, kind, text, note in last.content if last else []:
        if value := rows.read_value(kind, text):
            entry = SheetEntry(student, value, note)
            said[entry.key] = file, entry
    return said


def remember(book: Gradebook | None, kind: str, name: str, seen: str, said: Said) -> None:
    """Keeps what a sheet says, with the digest `seen` by which it is known to be unchanged."""
    content = [[f, e.student, e.value.kind, rows.value_json(e.value), e.staff_note] for f, e in said.values()]
    models.Import.objects.create(
        assignment=book.row if book else None, kind=kind, name=name, digest=seen, content=content
    )


def _together(paths: Sequence[Path], read: Callable[[Path], list[SheetEntry]]) -> Said:
    said: Said = {}
    for path in paths:
        for entry in read(path):
            other, first = said.setdefault(entry.key, (path.name, entry))
            if first.value != entry.value:
                raise _disagreement(other, path.name, entry)
    return said


def _disagreement(one: str, other: str, entry: SheetEntry) -> CourseError:
    about = " ".join(filter(None, entry.key[1:]))
    return CourseError(f"{one} and {other} disagree on {entry.student}'s {about}. Keep one.")


def _news(before: Said, now: Said) -> list[tuple[str, SheetEntry]]:
    known = {key: (entry.value, entry.staff_note) for key, (_, entry) in before.items()}
    return [(file, e) for key, (file, e) in now.items() if known.get(key) != (e.value, e.staff_note)]


def _removed(before: Said, now: Said, paths: Sequence[Path]) -> list[tuple[str, SheetEntry]]:
    files = {path.name for path in paths}
    return [(file, entry) for key, (file, entry) in before.items() if key not in now and file in files]


def _proposal(file: str, entry: SheetEntry, withdraw: bool = False) -> Proposal:
    note = f"Its row was removed from {file}" if withdraw else entry.staff_note
    return Proposal(entry.student, entry.value, None, withdraw, note, "" if withdraw else entry.author, file)


def _is_from(decision: Decision | None, file: str) -> bool:
    return decision is not None and decision.value is not None and Path(decision.sheet).name == file


def _tell_of_withdrawals(proposals: list[Proposal]) -> None:
    if withdrawn := [p for p in proposals if p.withdraw]:
        log.warning(
            "Withdrew %s that %s no longer holds: %s. `mlcourse log` still lists them.",
            count_of(len(withdrawn), "decision"),
            withdrawn[0].sheet,
            names.listed([f"{p.student}'s {p.value.kind} {p.value.key}".strip() for p in withdrawn]),
        )


def take_adjustments(book: Gradebook, named: Sequence[Path] = (), before_download: bool = False) -> None:
    """Records what is new in the output folder's own sheet, and in those that are `named` just now.

    `before_download` takes only rows about work that is here already, as that is what staff could see.
    """
    term = book.term
    term.database.activate()
    if book.out != term.folder:
        for stem in (STANDING, *term.course.config.term.outside):
            if misplaced := find_sheets(book.out, stem):
                raise CourseError(f"{misplaced[0]} is for the whole term. Move it to {term.folder}.")
    own = find_sheets(book.out, ADJUSTMENTS)
    others = [path for path in named if path.resolve() not in [sheet.resolve() for sheet in own]]
    sheets = {"": own} | {str(path.resolve()): [path] for path in others}
    last = last_import(book, ADJUSTMENTS)
    if others or not last or last.digest != content_digest(own):
        with term.transaction():
            _record_adjustments(book, sheets, before_download)
    if not own and not before_download and book.out.is_dir() and not term.read_only:
        write_atomic(book.out / f"{ADJUSTMENTS}.csv", blank_sheet(book.assignment))


def _record_adjustments(book: Gradebook, sheets: dict[str, list[Path]], before_download: bool) -> None:
    directory, inputs = book.directory(), book.all_inputs()
    news: Said = {}
    removed = []
    for name, paths in sheets.items():
        seen, last = content_digest(paths), last_import(book, ADJUSTMENTS, name)
        if last and last.digest == seen:
            continue
        before = {}
        for file, entry in said_in(last).values():
            with contextlib.suppress(ValueError):  # their row may have another of their ids by now
                entry = replace(entry, student=directory.find(entry.student) or entry.student)
            before[entry.key] = file, entry
        now = _together(paths, lambda p: read_adjustments(p, book.assignment, directory, not before_download))
        if before_download:
            ready = {k: v for k, v in now.items() if _is_about_kept_work(v[1], inputs.get(k[0]))}
            now, seen = before | ready, ""
        for file, entry in _news(before, now):
            other, first = news.setdefault(entry.key, (file, entry))
            if first.value != entry.value:
                raise _disagreement(other, file, entry)
        removed += _removed(before, now, paths)
        if seen or now != before:
            remember(book, ADJUSTMENTS, name, seen, now)
    withdrawals = [
        p for file, entry in removed if entry.key not in news for p in _withdrawals(book, file, entry)
    ]
    decide_all(book, withdrawals)
    _tell_of_withdrawals(withdrawals)
    # The other entries are about the attempt that is chosen, and a dismissal is about what they leave.
    for stage in range(3):
        batch = [
            (f, e) for f, e in news.values() if {ChooseAttempt: 0, Dismiss: 2}.get(type(e.value), 1) == stage
        ]
        try:
            decide_all(book, [p for file, entry in batch for p in _proposals(book, file, entry)])
        except CourseError as error:
            raise CourseError(f"{batch[0][0]}: {error}") from None


def _is_about_kept_work(entry: SheetEntry, inputs: GradeInputs | None) -> bool:
    if inputs is None or not inputs.attempts:
        return False
    return not isinstance(entry.value, ChooseAttempt) or inputs.attempt(entry.value.number) is not None


def _proposals(book: Gradebook, file: str, entry: SheetEntry) -> list[Proposal]:
    if not isinstance(entry.value, Dismiss):
        return [_proposal(file, entry)]
    grades = book.grades(None if entry.student == CLASS else [entry.student])
    flags = {
        (CLASS if flag.for_class and entry.student == CLASS else grade.student, flag.key)
        for grade in grades
        for flag in grade.flags
        if "dismiss" in flag.actions and entry.value.flag in (EVERY_CAUSE, flag.kind)
    }
    return [
        _proposal(file, replace(entry, student=student, value=Dismiss(key))) for student, key in sorted(flags)
    ]


def _withdrawals(book: Gradebook, file: str, entry: SheetEntry) -> list[Proposal]:
    """Withdraws what a row said, unless somebody has decided otherwise since."""
    value, student = entry.value, book.submitters.get(entry.student)
    if not isinstance(value, Dismiss):
        owner = (
            student.shares
            if student and student.shares and isinstance(value, ChooseAttempt)
            else entry.student
        )
        return (
            [_proposal(file, entry, True)]
            if _is_from(book.latest(owner, type(value), value.key), file)
            else []
        )
    latest = {(d.student, d.key): d for d in book.log() if d.kind == Dismiss.kind}
    return [
        _proposal(file, replace(entry, student=id, value=Dismiss(key)), True)
        for (id, key), decision in latest.items()
        if _is_from(decision, file)
        and entry.student in (CLASS, id)
        and (id == CLASS or id in book.submitters)
        if value.flag in (EVERY_CAUSE, key.rpartition(" ")[0])
    ]


def _take_standing(term: Term) -> None:
    term.database.activate()
    if "." not in term.folders.values() and (misplaced := find_sheets(term.folder, ADJUSTMENTS)):
        raise CourseError(
            f"{misplaced[0]} does not say which assignment it is for. Move it to that one's folder."
        )
    paths = find_sheets(term.folder, STANDING)
    if not paths and set(term.folders.values()) == {"."}:  # a term of one still reads the sheet beside it
        paths = [path for path in [term.folder.parent / f"{STANDING}.csv"] if path.is_file()]
    if not paths and not said_in(last_import(None, STANDING)):
        return
    # A row about somebody who has only now joined the term counts from now.
    seen = content_digest(paths, [(person.id, person.other_ids) for person in term.people.all.values()])
    if (last := last_import(None, STANDING)) and last.digest == seen:
        return
    with term.transaction():
        people, strangers = term.people, list[str]()
        directory, by_id = people.directory(), {person.id: pk for pk, person in people.all.items()}

        def read(path: Path) -> list[SheetEntry]:
            entries, unknown = read_standing(path, term.course, directory)
            strangers.extend(unknown)
            return entries

        before, now = said_in(last_import(None, STANDING)), _together(paths, read)
        proposals, news = [], []
        for file, entry in [*_removed(before, now, paths), *_news(before, now)]:
            person, is_gone = by_id.get(entry.student, 0), entry.key not in now
            if isinstance(entry.value, Accommodation) and person:
                value = _with_changed_cells(
                    people.accommodation(person), before.get(entry.key), now.get(entry.key)
                )
                if not is_gone or value != Accommodation():
                    news.append(_proposal(file, replace(entry, value=value)))
                elif value != people.accommodation(person):
                    proposals.append(_proposal(file, entry, True))
            elif not is_gone:
                news.append(_proposal(file, entry))
            elif _is_from(people.own_decisions(person).get(entry.key[1:]), file):
                proposals.append(_proposal(file, entry, True))
        decide_for_people(term, proposals)
        decide_for_people(term, news)
        if now != before or not strangers:  # a stranger is named again by each command
            remember(None, STANDING, "", "" if strangers else seen, now)
    _tell_of_withdrawals(proposals)
    if strangers:
        log.warning("In %s but in no assignment, so left out: %s.", paths[0], some(strangers))


def _with_changed_cells(standing: Accommodation, *rows: tuple[str, SheetEntry] | None) -> Accommodation:
    """Applies what differs between a row's two readings. The rest, such as a drop in the app, stands."""
    before, now = (asdict(row[1].value if row else Accommodation()) for row in rows)
    return replace(standing, **{name: value for name, value in now.items() if value != before[name]})


def _take_scores(term: Term, name: str) -> None:
    term.database.activate()
    paths = find_sheets(term.folder, name, tuple(term.course.config.term.outside))
    last = last_import(None, "scores", name)
    if not paths and last and last.content:
        log.warning(
            "The sheet for %s is gone from %s. The scores that it held still count.", name, term.folder
        )
    elif paths and (last is None or last.digest != content_digest(paths)):
        seen = content_digest(paths)
        scores = [asdict(score) for path in paths for score in read_scores(path, name)]
        with term.writing():
            models.Import.objects.create(kind="scores", name=name, digest=seen, content=scores)


def external_scores(term: Term, name: str) -> list[ExternalScore]:
    """Returns the scores that an outside column's sheet last held."""
    term.database.activate()
    last = last_import(None, "scores", name)
    return [ExternalScore(**score) for score in last.content] if last else []
