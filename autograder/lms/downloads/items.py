"""The files and folders of a download, on disk or still in its zip."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from ...errors import CourseError
from ...submissions.files import limits, names
from ...submissions.files.archives import member_path, open_member, read_member
from ...submissions.files.limits import MB, Refusal


@dataclass
class Fetched:
    """Files on disk under the student's names for them, and why any could not be put there."""

    files: dict[str, Path] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


class DownloadItem(ABC):
    """A file or a folder in a download."""

    name: str
    is_folder: bool

    @property
    def may_be_work(self) -> bool:
        """Whether it could hold a student's code."""
        return self.is_folder or names.is_work(self.name)

    @abstractmethod
    def children(self) -> list["DownloadItem"]:
        """Lists what a folder holds, by name. A file holds nothing."""

    @abstractmethod
    def open(self) -> AbstractContextManager[IO[bytes]]:
        """Opens a file that the LMS wrote."""

    @abstractmethod
    def fetch(self, name: str, into: Fetched) -> None:
        """Adds it under `name`. A folder given no name adds what it holds."""

    def fetched(self) -> dict[str, Path]:
        """Returns its files on disk, under its own name."""
        self.fetch(self.name, result := Fetched())
        return result.files


class OnDisk(DownloadItem):
    """An item on disk. The folders in `ignore` are left out of whatever holds it."""

    def __init__(self, path: Path, ignore: Sequence[Path] = (), name: str = "") -> None:
        self.path = path
        self._ignore = ignore
        self.name = names.storable(name or path.name)
        self.is_folder = os.path.isdir(path) and not os.path.islink(path)
        self._holds_output = self.is_folder and any(folder.is_relative_to(path) for folder in ignore)

    def children(self) -> list[DownloadItem]:
        """Lists what the folder holds, apart from the ignored folder."""
        paths = sorted(self.path.iterdir()) if self.is_folder else []
        items = [OnDisk(path, self._ignore) for path in paths if path not in self._ignore]
        return [item for item in items if not item._holds_output or item.children()]

    def open(self) -> AbstractContextManager[IO[bytes]]:
        """Opens the file."""
        return self.path.open("rb")

    def fetch(self, name: str, into: Fetched) -> None:
        """Adds its path, or the paths of what it holds. Nothing is copied."""
        if self.is_folder and (self._holds_output or not name):
            try:
                children = self.children()
            except OSError as error:
                into.faults.append(f"{self.name} could not be read ({error.strerror}).")
                return
            for child in children:
                child.fetch(f"{name}/{child.name}" if name else child.name, into)
        else:
            into.files[names.unused(name or self.name, into.files)] = self.path


class Unpacker:
    """Writes members to numbered files, so that no name in the zip can choose a place on disk."""

    def __init__(self, archive: ZipFile, path: Path, scratch: Path) -> None:
        self.archive = archive
        self._path = path
        self._scratch = scratch
        self._room = limits.download_bytes(path.stat().st_size)
        self._spare_room = self._room
        self._done: set[Path] = set()

    def top(self) -> DownloadItem:
        """Returns the whole archive as a folder."""
        members = [
            ZipMember(number, member_path(info), info) for number, info in enumerate(self.archive.infolist())
        ]
        return InZip(self._path.name, True, members, self)

    def place(self, member: "ZipMember") -> Path:
        """Returns where the member is written."""
        return self._scratch / str(member.number)

    def unpack(self, member: "ZipMember") -> None:
        """Writes a file that grading needs, once."""
        if (place := self.place(member)) in self._done:
            return
        data = read_member(self.archive, member.info)
        self._room -= len(data)
        if self._room < 0:
            raise CourseError(
                f"{self._path} unpacks to over 20 times its size. Unpack it, and give the folder."
            )
        place.write_bytes(data)
        self._done.add(place)

    def unpack_if_possible(self, member: "ZipMember") -> None:
        """Writes a file that grading does not need. These have their own room, so they never stop a run."""
        place = self.place(member)
        if place in self._done or member.info.file_size > self._spare_room:
            return
        with suppress(Refusal):
            place.write_bytes(read_member(self.archive, member.info))
            self._spare_room -= member.info.file_size
            self._done.add(place)


@dataclass(frozen=True, slots=True)
class ZipMember:
    """A member of the download's archive, and its position there."""

    number: int
    path: str  # below the item that holds it
    info: ZipInfo


@dataclass
class InZip(DownloadItem):
    """An item that is still in the download's archive."""

    name: str
    is_folder: bool
    members: list[ZipMember]
    unpacker: Unpacker

    def children(self) -> list[DownloadItem]:
        """Lists what the folder holds, from the archive's index."""
        files: list[DownloadItem] = []
        folders: dict[str, list[ZipMember]] = {}
        for member in self.members if self.is_folder else []:
            name, slash, rest = member.path.partition("/")
            below = ZipMember(member.number, rest, member.info)
            if slash:
                folders.setdefault(name or "..", []).append(below)
            elif name:
                files.append(InZip(name, False, [below], self.unpacker))
        inner = [InZip(name, True, members, self.unpacker) for name, members in folders.items()]
        return sorted([*files, *inner], key=lambda item: item.name)

    def open(self) -> AbstractContextManager[IO[bytes]]:
        """Opens the file without writing it to disk."""
        return open_member(self.unpacker.archive, self.members[0].info)

    def fetch(self, name: str, into: Fetched) -> None:
        """Unpacks it. A file that grading does not read, and that does not fit, keeps only its name."""
        files = self._files(name)
        graded = [(path, member) for path, member in files if names.kind(path) != "other"]
        size = sum(member.info.file_size for _, member in graded)
        if len(files) > limits.FILES or size > limits.UNPACKED_BYTES:
            bounds = f"{limits.FILES:,} files or {limits.UNPACKED_BYTES // MB} MB"
            into.faults.append(f"{self.name} was not unpacked: it is past the limit of {bounds}.")
            return
        for path, member in files:
            into.files[names.unused(path, into.files)] = self.unpacker.place(member)
        for path, member in graded:
            try:
                limits.check_size(path, member.info.file_size)
                self.unpacker.unpack(member)
            except Refusal as refusal:
                into.faults.append(f"In the download, {path} {refusal}.")
        for path, member in files:
            if names.kind(path) == "other" and size + member.info.file_size <= limits.UNPACKED_BYTES:
                size += member.info.file_size
                self.unpacker.unpack_if_possible(member)

    def _files(self, name: str) -> list[tuple[str, ZipMember]]:
        """Its files apart from clutter, each with its path under `name`."""
        if self.is_folder:
            prefix = f"{name}/" if name else ""
            files = [(prefix + member.path, member) for member in self.members if names.base(member.path)]
        else:
            files = [(name or self.name, self.members[0])]
        wanted = names.without_clutter([path for path, _ in files])
        return [(path, member) for path, member in files if path in wanted or names.escapes(path)]
