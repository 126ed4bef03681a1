"""Takes what staff typed in sheets into the log.

A row that is new or changed since the sheet was last read becomes a decision, and a row that is gone is
withdrawn. A row that has not changed says nothing new, so it never undoes what was decided in the app since.
"""

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ..course import Assignment
from ..errors import CourseError
from ..files import write_atomic
from ..lms.downloads.records import Student
from ..policy.decisions import ChooseAttempt, Decision
from ..policy.late import count_of
from ..store.migration import DEFAULT_SHEET
from ..submissions.files import names
from . import state
from .adjustments import SheetEntry, blank_sheet, read_adjustments
from .book import Gradebook, Proposal, current_user
from .enrolment import Enrolment, enrol
from .standing import STANDING_SHEET, read_standing

Slot = tuple[str, str, str]  # the student, the kind and the key
_STANDING = f"../{STANDING_SHEET}"


def open_gradebook(assignment: Assignment, out: Path, warnings: list[str] | None = None) -> Gradebook:
    """Opens an output folder of this release or the first, with all that its sheets say."""
    if not (out / "staff").is_dir():
        raise CourseError(f"{out} holds no grades. Give the --out folder of `mlcourse grade`.")
    book = Gradebook(assignment, out)
    take_sheets(book, [] if warnings is None else warnings)
    return book


def take_sheets(book: Gradebook, warnings: list[str]) -> None:
    """Records whatever is new in the folder's sheets. It adds to `warnings`."""
    Sheets(book, book.seats.values(), (), warnings).record()


def check_roster(
    book: Gradebook, students: list[Student], given: Path | None, warnings: list[str]
) -> tuple[dict[str, Enrolment], dict[str, str]]:
    """Reads the roster that is given or remembered. Returns the class, and the settings that keep it."""
    out, remembered = book.store.root, book.ledger.settings.get("roster path")
    roster = given or (out / remembered if remembered else None)
    if roster and not given and not roster.exists():
        warnings.append(f"{roster} is gone, so its copy {book.roster()} is the roster.")
        roster = None
    if roster is None:
        return enrol(students, book.roster(), warnings), {}
    seats = enrol(students, roster, warnings)
    return seats, {
        "roster": base64.b64encode(roster.read_bytes()).decode(),
        "roster path": _place(roster, out),
    }


class Sheets:
    """The folder's own sheet, any others that it was given, and the term's. Reading them changes nothing."""

    def __init__(
        self, book: Gradebook, seats: Iterable[Enrolment], given: Sequence[Path], warnings: list[str]
    ) -> None:
        self._book, self._warnings = book, warnings
        out, seats = book.store.root, list(seats)
        self._named = [_place(path, out) for path in given] or book.ledger.settings.get("sheets", [])
        self._entries: dict[str, list[SheetEntry] | None] = {}  # None for a sheet that is gone
        self._digests: dict[str, str] = {}
        for path in given:
            if not path.is_file():
                raise CourseError(f"There is no file {path}.")
        for name in dict.fromkeys([*self._own_sheet(), *self._named, _STANDING]):
            path = out.absolute().parent / STANDING_SHEET if name == _STANDING else out / name
            self._digests[name] = state.digest(path)
            if not path.is_file():
                self._entries[name] = None
                if name not in (DEFAULT_SHEET, _STANDING):
                    warnings.append(f"{path} is gone. What it said is in the log, and still counts.")
            elif name == _STANDING:
                self._entries[name] = read_standing(path, book.assignment.course, seats)
            else:
                self._entries[name] = read_adjustments(path, book.assignment, seats)
        self._refuse_contradictions()

    def _own_sheet(self) -> list[str]:
        """The first release ignored the folder's own sheet when given another. It is, until it changes."""
        ignored = self._book.ledger.settings.get("ignored sheet")
        return (
            []
            if ignored and ignored == state.digest(self._book.store.root / DEFAULT_SHEET)
            else [DEFAULT_SHEET]
        )

    def _refuse_contradictions(self) -> None:
        news: dict[Slot, tuple[str, SheetEntry]] = {}
        for name, entries in self._entries.items():
            for entry in self._new(name, entries or []):
                other, first = news.setdefault(entry.slot, (name, entry))
                if first.ruling != entry.ruling:
                    about = " ".join(filter(None, entry.slot[1:]))
                    raise CourseError(f"{other} and {name} disagree on {entry.student}'s {about}. Keep one.")

    def _last_read(self, name: str) -> dict[Slot, Decision]:
        """Returns what the sheet said when it was last read, unless it has been deleted since."""
        since = self._book.ledger.settings.get(f"deleted {name}", 0)
        log = self._book.ledger.log
        said = {(d.student, d.kind, d.key): d for d in log if d.sheet == name and d.id > since}
        overtaken = set(self._book.ledger.settings.get(f"overtaken {name}", []))
        return {slot: d for slot, d in said.items() if d.ruling and d.id not in overtaken}

    def _new(self, name: str, entries: list[SheetEntry]) -> list[SheetEntry]:
        said = {slot: (d.ruling, d.why) for slot, d in self._last_read(name).items()}
        return [entry for entry in entries if said.get(self._slot(entry)) != (entry.ruling, entry.why)]

    def _slot(self, entry: SheetEntry) -> Slot:
        seat = self._book.seats.get(entry.student)
        if seat and seat.shares and isinstance(entry.ruling, ChooseAttempt):
            return replace(entry, student=seat.shares).slot
        return entry.slot

    def choosing_attempts(self) -> set[str]:
        """Returns the students for whom the sheets newly choose an attempt."""
        new = [entry for name, entries in self._entries.items() for entry in self._new(name, entries or [])]
        return {entry.student for entry in new if isinstance(entry.ruling, ChooseAttempt)}

    def record(self, when: Callable[[SheetEntry], bool] = lambda entry: True) -> None:
        """Records the new entries for which `when` holds, and withdraws those that are gone."""
        book = self._book
        with book.ledger.transaction():
            for name, entries in self._entries.items():
                if entries is None:
                    self._forget(name)
                    continue
                self._withdraw(name, entries)
                new = [entry for entry in self._new(name, entries) if when(entry)]
                # A choice of attempt goes first, as the other entries are about the attempt that counts.
                for choices in (True, False):
                    batch = [entry for entry in new if isinstance(entry.ruling, ChooseAttempt) == choices]
                    book.ledger.append([self._draft(name, entry) for entry in batch])
            named = [name for name in self._named if self._entries.get(name) is not None]
            book.ledger.set({"sheets": named, "sheet digests": self._digests})
        if self._entries.get(DEFAULT_SHEET, []) is None and not (book.store.root / DEFAULT_SHEET).exists():
            write_atomic(book.store.root / DEFAULT_SHEET, blank_sheet(book.assignment))
            self._entries[DEFAULT_SHEET] = []
            self._digests = self._digests | {DEFAULT_SHEET: state.digest(book.store.root / DEFAULT_SHEET)}
            book.ledger.set({"sheet digests": self._digests})

    def _draft(self, name: str, entry: SheetEntry) -> Decision:
        try:
            decision = self._book.draft(Proposal(entry.student, entry.ruling), entry.by, entry.why)
        except CourseError as error:
            raise CourseError(f"{self._book.store.root / name}: {error}") from None
        return replace(decision, sheet=name)

    def _forget(self, name: str) -> None:
        """Deleting a sheet loses nothing, and neither does starting a new one of that name."""
        if self._last_read(name):
            self._book.ledger.set({f"deleted {name}": self._book.ledger.log[-1].id})

    def _withdraw(self, name: str, entries: list[SheetEntry]) -> None:
        """Withdraws what the sheet no longer says, unless somebody has decided otherwise since."""
        ledger, present = self._book.ledger, {self._slot(entry) for entry in entries}
        withdrawn = []
        for slot, said in self._last_read(name).items():
            if slot in present:
                continue
            if ledger.slots[said.student][said.kind, said.key].id != said.id:
                ledger.set({f"overtaken {name}": [*ledger.settings.get(f"overtaken {name}", []), said.id]})
                continue
            why = f"Its row was removed from {Path(name).name}"
            ledger.append([replace(said, ruling=None, by=current_user(), at=datetime.now(UTC), why=why)])
            withdrawn.append(f"{said.student}'s {said.kind} {said.key}".strip())
        if withdrawn:
            self._warnings.append(
                f"Withdrew {count_of(len(withdrawn), 'decision')} that {name} no longer holds: "
                f"{names.listed(withdrawn)}. `mlcourse log` still lists them."
            )


def _place(path: Path, out: Path) -> str:
    """A path inside the output folder is relative, so that the folder can move."""
    path, out = path.resolve(), out.resolve()
    return path.relative_to(out).as_posix() if path.is_relative_to(out) else str(path)
