"""One student's files as a flat list, with folders and archives opened."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from . import limits, names
from .archives import check_member, member_path, open_archive, read_member
from .limits import MB, Refusal

Reader = Callable[[], bytes]  # may raise Refusal


class Contents:
    """A reader for each file, by paths such as `work.zip/src/hw.py`, and why any could not be opened."""

    def __init__(self, handed_in: dict[str, Path]) -> None:
        self.files: dict[str, Reader] = {}
        self.faults: dict[str, str] = {}
        self.sizes: dict[str, int] = {}  # of `files`, in bytes
        self._whole: dict[str, Reader] = {}  # with no limit for the file's kind
        self._seen = 0  # files and folders
        self._bytes = 0
        self._archives = 0
        self._members = 0
        self._repacked = 0  # bytes of tars, which are held in memory
        waiting = _worth_a_visit("", handed_in)
        while waiting:
            name, path = waiting.pop()
            self._seen += 1
            if self._seen > limits.FILES:
                raise Refusal(f"has more than the limit of {limits.FILES:,} files")
            try:
                waiting += self._visit(name, path)
            except Refusal as refusal:
                self.refuse(name, refusal)
            except OSError as error:
                self.refuse(name, Refusal(f"could not be read ({error.strerror})"))

    def original(self, path: str) -> bytes:
        """Returns one of `files` for staff to download, even if it is too large for its kind."""
        return self._whole[path]()

    def refuse(self, path: str, refusal: Refusal) -> None:
        """Records why `path` was not read."""
        self.faults[path] = f"{path[: limits.PATH_LENGTH]} {refusal}."

    def _visit(self, name: str, path: Path) -> list[tuple[str, Path]]:
        """Adds a file, or returns what a folder holds."""
        _check_path(name)
        if path.is_symlink():
            raise Refusal("is a link, and links are not followed")
        if not path.is_dir():
            self._add(name, partial(self._read_file, path), path.stat().st_size, 0)
            return []
        return _worth_a_visit(f"{name}/", {child.name: child for child in path.iterdir()})

    def _add(self, name: str, whole: Reader, size: int, depth: int) -> None:
        def read() -> bytes:
            limits.check_size(name, size)
            return whole()

        if names.kind(name) != "archive":
            path = names.unused(name, self.files)
            self.files[path], self._whole[path], self.sizes[path] = read, whole, size
            return
        try:
            archive, members = self._open(read, depth)
        except Refusal as refusal:
            self.refuse(name, refusal)
            return
        for path, info in members:
            self._add(f"{name}/{path}", partial(read_member, archive, info), info.file_size, depth + 1)

    def _open(self, read: Reader, depth: int) -> tuple[ZipFile, list[tuple[str, ZipInfo]]]:
        """Opens an archive and lists its files. It is taken whole or refused whole, from its index."""
        self._archives += 1
        if depth >= limits.NESTING:
            raise Refusal(f"is nested past the limit of {limits.NESTING} zips deep")
        if self._archives > limits.ARCHIVES:
            raise Refusal(f"is past the limit of {limits.ARCHIVES} zips")
        data = read()
        indexed = data.count(b"PK\x01\x02")  # a zip's records, counted without parsing them
        if self._members + indexed > limits.ARCHIVE_MEMBERS:
            raise Refusal(f"has more than the limit of {limits.ARCHIVE_MEMBERS:,} entries")
        repacked = io.BytesIO()
        try:
            archive = open_archive(
                io.BytesIO(data),
                repacked,
                most_bytes=limits.UNPACKED_BYTES - self._repacked,
                most_members=limits.ARCHIVE_MEMBERS - self._members,
            )
        finally:
            self._repacked += repacked.seek(0, io.SEEK_END)
        self._members += len(archive.infolist())
        members = [(member_path(info), info) for info in archive.infolist()]
        wanted = names.without_clutter([path for path, _ in members if names.base(path)])
        for path, info in members:
            try:
                _check_path(path)
                if path in wanted:
                    check_member(info)
            except Refusal as refusal:
                raise Refusal(f"was not opened: {path[:100]} {refusal}") from None
        members = [(path, info) for path, info in members if path in wanted]
        if self._seen + len(members) > limits.FILES:
            raise Refusal(f"has more than the limit of {limits.FILES:,} files")
        self._spend(sum(info.file_size for _, info in members))
        self._seen += len(members)
        return archive, sorted(members, key=lambda member: member[0])

    def _spend(self, size: int) -> None:
        if self._bytes + size > limits.UNPACKED_BYTES:
            raise Refusal(f"takes the submission past the limit of {limits.UNPACKED_BYTES // MB} MB unpacked")
        self._bytes += size

    def _read_file(self, path: Path) -> bytes:
        try:
            if not path.is_file():
                raise Refusal("could not be read as a file")
            self._spend(path.stat().st_size)
            return path.read_bytes()
        except OSError as error:
            raise Refusal(f"could not be read ({error.strerror})") from None


def _worth_a_visit(folder: str, children: dict[str, Path]) -> list[tuple[str, Path]]:
    """Lists the children that are not clutter, last first, for a stack."""
    wanted = names.without_clutter(list(children))
    kept = [name for name in sorted(children, reverse=True) if name in wanted or names.escapes(name)]
    return [(folder + names.storable(name), children[name]) for name in kept]


def _check_path(path: str) -> None:
    if names.escapes(path):
        raise Refusal("is a path that leaves its folder")
    if len(path) > limits.PATH_LENGTH:
        raise Refusal(f"has a path longer than the limit of {limits.PATH_LENGTH:,} characters")
