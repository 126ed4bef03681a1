"""Fetches an assignment's roster, groups, attempts and due dates into a folder that `grade` reads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pathvalidate import sanitize_filename

from ...errors import CourseError
from ...files import write_atomic
from ...submissions.files import limits, names
from ...text import csv_bytes, label
from ..downloads.items import OnDisk
from ..downloads.pulled import MANIFEST, ROSTER, Manifest, PulledAttempt, PulledStudent, read_manifest
from .client import CanvasClient
from .connection import CanvasRefusal
from .replies import CanvasAttempt, CanvasFile, CanvasSubmission, CanvasUser


@dataclass
class Pulled:
    """What a pull found."""

    title: str
    due: datetime | None
    students: int = 0
    submitters: int = 0
    attempts: int = 0
    groups: int = 0
    own_dates: int = 0  # students with a due date of their own
    downloaded: int = 0  # files; those of an earlier pull are not fetched again
    warnings: list[str] = field(default_factory=list)


def pull(
    canvas: CanvasClient, out: Path, progress: Callable[[int, int], None] = lambda done, total: None
) -> Pulled:
    """Fills the folder `out`, or brings it up to date. Until that is done, `grade` refuses the folder."""
    source = str(canvas.address)
    _check_folder(out, source)
    started, assignment = datetime.now(UTC), canvas.assignment()
    submissions = canvas.submissions("submission_history")
    users = [user for user in canvas.students() if user.id in submissions]  # the rest were not set it
    if not users:
        raise CourseError(f"'{assignment.name}' is set for no student whom this token can see.")
    groups = {user: group.name for user, group in canvas.groups(assignment).items()}
    write_atomic(out / MANIFEST, Manifest(pulled_from=source, complete=False).model_dump_json(indent=1))
    fetcher = _Fetcher(canvas, out)
    manifest = Manifest(pulled_from=source, pulled_at=started, due=assignment.due_at)
    own_dates = {}
    for done, user in enumerate(users):
        progress(done, len(users))
        submission = submissions[user.id]
        if (
            submission.cached_due_date != assignment.due_at
            and "cached_due_date" in submission.model_fields_set
        ):
            own_dates[user.id] = submission.cached_due_date
        if attempts := [fetcher.attempt(user, attempt) for attempt in _attempts(submission)]:
            if user.id in own_dates and not own_dates[user.id]:  # with no due date, nothing is late
                for attempt in attempts:
                    attempt.seconds_late = 0
            else:
                attempts[-1].seconds_late = _seconds_late(submission)
            student = PulledStudent(
                id=str(user.id),
                name=user.name,
                other_ids=[id for id in dict.fromkeys(user.ids[1:]) if id],
                group=groups.get(user.id, ""),
                due=own_dates.get(user.id),
                attempts=attempts,
            )
            manifest.students.append(student)
    write_atomic(out / ROSTER, _roster(users, groups, own_dates, submissions))
    write_atomic(out / MANIFEST, manifest.model_dump_json(indent=1))
    return Pulled(
        title=assignment.name,
        due=assignment.due_at,
        students=len(users),
        submitters=len(manifest.students),
        attempts=sum(len(student.attempts) for student in manifest.students),
        groups=len(set(groups.values())),
        own_dates=len(own_dates),
        downloaded=fetcher.downloaded,
        warnings=fetcher.warnings,
    )


def _check_folder(out: Path, source: str) -> None:
    """Refuses a folder that holds anything but a pull of the same assignment."""
    earlier = read_manifest(OnDisk(out / MANIFEST)) if (out / MANIFEST).is_file() else None
    if earlier and earlier.pulled_from != source:
        raise CourseError(f"{out} holds a pull of {earlier.pulled_from}. Choose another --out.")
    if not earlier and out.is_dir() and not all(names.is_clutter(path.name) for path in out.iterdir()):
        raise CourseError(f"{out} holds other files. Give --out a folder of its own.")


def _seconds_late(submission: CanvasSubmission) -> float | None:
    """Returns how late staff have said in Canvas that the latest attempt is, if they have."""
    if submission.late_policy_status in ("none", "extended"):
        return 0
    if submission.seconds_late_override is not None:
        return submission.seconds_late_override
    return submission.seconds_late if submission.late_policy_status == "late" else None


def _attempts(submission: CanvasSubmission) -> list[CanvasAttempt]:
    """Lists each attempt once, oldest first. The history may repeat one, or hold a grade with none."""
    versions = [*submission.submission_history, submission]
    by_time = {version.submitted_at: version for version in versions if version.submitted_at}
    return [by_time[time] for time in sorted(by_time)]


class _Fetcher:
    """Writes each attempt's files into a folder of its own."""

    def __init__(self, canvas: CanvasClient, out: Path) -> None:
        self._canvas = canvas
        self._out = out
        self._places: dict[int, Path] = {}  # by Canvas's id, as a group's members share their files
        self.downloaded = 0
        self.warnings: list[str] = []

    def attempt(self, user: CanvasUser, attempt: CanvasAttempt) -> PulledAttempt:
        """Fetches one attempt. A file that Canvas will not give is left out, with a flag."""
        assert attempt.submitted_at
        folder = self._out / f"{user.id}_{attempt.submitted_at:%Y-%m-%d_%H%M%S}"
        folder.mkdir(exist_ok=True)
        taken: set[str] = set()
        flags = []
        files = sorted(attempt.attachments, key=lambda file: file.id)
        for file in files:
            try:
                self._save(file, folder / _free_name(file.display_name, taken))
            except CanvasRefusal as refusal:
                flags.append(str(refusal))
                self.warnings.append(f"{label(str(user.id), user.name)}: {refusal}")
        for name, text in (("text.html", attempt.body), ("link.txt", attempt.url)):
            if text and not files:
                write_atomic(folder / name, text)
        attachment = str(files[-1].id) if files else ""
        return PulledAttempt(
            folder=folder.name, submitted_at=attempt.submitted_at, attachment=attachment, flags=flags
        )

    def _save(self, file: CanvasFile, place: Path) -> None:
        if not place.is_file() or file.size not in (None, place.stat().st_size):
            if (file.size or 0) > (most := limits.FILE_BYTES["archive"]):
                raise CanvasRefusal(
                    f"{file.display_name} is larger than the limit of {most // limits.MB} MB."
                )
            if file.id in self._places:
                write_atomic(place, self._places[file.id].read_bytes())
            else:
                write_atomic(place, self._canvas.download(file))
                self.downloaded += 1
        self._places[file.id] = place


def _free_name(given: str, taken: set[str]) -> str:
    """Returns a name that is safe on any system, and adds it to `taken`."""
    safe = sanitize_filename(names.storable(given), "_", platform="universal", max_len=10_000).lstrip(".")
    stem = names.stem(safe)
    start, ending = (stem or "file")[:45], safe[len(stem) :]
    copies = (f"{start} ({number}){ending}" if number > 1 else start + ending for number in count(1))
    name = next(name for name in copies if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _roster(
    users: list[CanvasUser],
    groups: dict[int, str],
    dates: dict[int, datetime | None],
    submissions: dict[int, CanvasSubmission],
) -> bytes:
    rows = [["id", "sis_user_id", "login_id", "email", "name", "group", "due", "status"]]
    for user in users:
        due, status = dates.get(user.id), "excused" if submissions[user.id].excused else ""
        rows.append([*user.ids, user.name, groups.get(user.id, ""), due.isoformat() if due else "", status])
    return csv_bytes(rows)
