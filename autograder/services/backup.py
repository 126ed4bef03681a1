"""`mlcourse backup` and `restore`: a term as one zip, with its database, its files and its course."""

import logging
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..db import models
from ..db.connection import URL_VARIABLE, Database
from ..db.file_store import DamagedFile
from ..db.snapshot import copy_rows, save_snapshot
from ..errors import CourseError
from .opening import open_term
from .term import Term
from .term_course import keep_files

log = logging.getLogger(__name__)
_DATABASE = "staff/term.sqlite"
_MARK = b"A backup of an mlcourse term, format 1"
# Left out, of the term's staff folder and of an output folder: what is made again, or is one installation's.
_OF_THIS_PLACE = {"backups", "handouts", "imported", "postgresql.json", "secret-key"}
_MADE_AGAIN = {("students",), ("staff", "pages"), ("staff", "results")}


def back_up(term: Term, out: Path) -> int:
    """Writes the backup, which appears whole or not at all, and counts the attempts in it.

    The database is copied first. Kept files are only ever added, so every file that it names is there after.
    """
    for assignment in () if term.is_past else term.assignments:
        if assignment.id not in term.books:
            keep_files(assignment, term.staff)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".backup-") as scratch:
        save_snapshot(term.database, Path(scratch))
        copy, partial = Database.open(Path(scratch)), Path(scratch, "backup.zip")
        try:
            attempts, named = models.Attempt.objects.count(), _named_files()
        finally:
            term.database.activate()
        partial.touch(0o600)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.comment = _MARK
            archive.write(copy.path or "", _DATABASE)
            for digest in named:
                try:
                    archive.writestr(f"staff/handed-in/{digest}", term.files.read(digest, "a hand-in"))
                except DamagedFile as error:
                    log.warning("The backup lacks a file. %s", error)
            for path in _other_files(term, out):
                try:
                    archive.write(path, path.relative_to(term.folder))
                except FileNotFoundError:  # an output that was being replaced
                    continue
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        os.replace(partial, out)
    return attempts


def _named_files() -> list[str]:
    return sorted(set(models.AttemptFile.objects.exclude(digest="").values_list("digest", flat=True)))


def _other_files(term: Term, out: Path) -> Iterator[Path]:
    """Yields the rest of the term's folder: sheets, labels, tables and the kept course."""
    left_out = {term.folder / "staff" / name for name in (*_OF_THIS_PLACE, "handed-in")}
    left_out |= {
        term.folder.joinpath(folder, *parts) for folder in term.folders.values() for parts in _MADE_AGAIN
    }
    linked = [path for name in term.folders.values() if (path := term.folder / name).is_symlink()]
    for start in (term.folder, *linked):
        for top, folders, files in os.walk(start):
            folders[:] = [n for n in folders if not n.startswith(".") and Path(top, n) not in left_out]
            for path in (Path(top, name) for name in files if not name.startswith((".", "term.sqlite"))):
                if path not in left_out and path != out.absolute() and not _is_backup(path):
                    yield path


def _is_backup(path: Path) -> bool:
    if not path.is_file() or not zipfile.is_zipfile(path):
        return False
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(_MARK), 0))
        return file.read() == _MARK


def restore(backup: Path, folder: Path, course: Path | None) -> Term:
    """Makes a term in a new folder, whole or not at all: in PostgreSQL if the environment names a server."""
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(
            f"{folder} is not empty. Restore into a new folder, so that nothing is overwritten."
        )
    if not _is_backup(backup):
        raise CourseError(f"{backup} is not a whole file from `mlcourse backup`.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".restore-") as scratch:
        try:
            with zipfile.ZipFile(backup) as archive:
                archive.extractall(scratch)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise CourseError(f"{backup} is damaged ({error}). Try an earlier backup.") from None
        staff = Path(scratch, "staff")
        source = Database.open(staff)
        if os.environ.get(URL_VARIABLE):
            Database.create(staff, lambda: copy_rows(source))
            Path(scratch, _DATABASE).unlink()
        for path in sorted(Path(scratch).iterdir(), key=lambda path: path == staff):
            shutil.move(path, folder)
    return open_term(folder, course)
