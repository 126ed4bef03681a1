"""The files and folders of a download, on disk or still in its zip."""

import os
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from ...errors import CourseError
from . import limits, names
from .archives import member_path, open_member, read_member
from .limits import MB, Refusal


@dataclass
class Fetched:
    """Files on disk under the student's names for them, and why any could not be put there."""

    files: dict[str, Path] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


class DownloadItem(ABC):
    name: str
    is_folder: bool

    @property
    def may_be_work(self) -> bool:
        return self.is_folder or names.is_work(self.name)

    @abstractmethod
    def children(self) -> list["DownloadItem"]: ...

    @abstractmethod
    def open(self) -> AbstractContextManager[IO[bytes]]:
        """A file that the LMS wrote."""

    @abstractmethod
    def fetch(self, name: str, into: Fetched) -> None:
        """Adds it under `name`. A folder given no name adds what it holds."""

    def fetched(self) -> dict[str, Path]:
        self.fetch(self.name, result := Fetched())
        return result.files


class OnDisk(DownloadItem):
    def __init__(self, path: Path, ignore: Path | None, name: str = "") -> None:
        self.path, self._ignore = path, ignore
        self.name = names.storable(name or path.name)
        self.is_folder = os.path.isdir(path) and not os.path.islink(path)
        self._holds_output = bool(self.is_folder and ignore and ignore.is_relative_to(path))

    def children(self) -> list[DownloadItem]:
        paths = sorted(self.path.iterdir()) if self.is_folder else []
        items = [OnDisk(path, self._ignore) for path in paths if path != self._ignore]
        return [item for item in items if not item._holds_output or item.children()]

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return self.path.open("rb")

    def fetch(self, name: str, into: Fetched) -> None:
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
        self.archive, self._path, self._scratch = archive, path, scratch
        self._room = 4 * limits.UNPACKED_BYTES + 20 * path.stat().st_size
        self._done: set[Path] = set()

    def top(self) -> DownloadItem:
        members = [
            ZipMember(number, member_path(info), info) for number, info in enumerate(self.archive.infolist())
        ]
        return InZip(self._path.name, True, members, self)

    def place(self, member: "ZipMember") -> Path:
        return self._scratch / str(member.number)

    def unpack(self, member: "ZipMember") -> None:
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


@dataclass(frozen=True, slots=True)
class ZipMember:
    number: int
    path: str  # below the item that holds it
    info: ZipInfo


@dataclass
class InZip(DownloadItem):
    name: str
    is_folder: bool
    members: list[ZipMember]
    unpacker: Unpacker

    def children(self) -> list[DownloadItem]:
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
        return open_member(self.unpacker.archive, self.members[0].info)

    def fetch(self, name: str, into: Fetched) -> None:
        """Only what grading reads is written. For the rest, the name is enough."""
        if self.is_folder:
            paths = [(f"{name}/{m.path}" if name else m.path, m) for m in self.members if names.base(m.path)]
        else:
            paths = [(name or self.name, self.members[0])]
        wanted = names.without_clutter([path for path, _ in paths])
        paths = [(path, member) for path, member in paths if path in wanted or names.escapes(path)]
        read = [(path, member) for path, member in paths if names.kind(path) != "other"]
        if len(paths) > limits.FILES or sum(m.info.file_size for _, m in read) > limits.UNPACKED_BYTES:
            bounds = f"{limits.FILES:,} files or {limits.UNPACKED_BYTES // MB} MB"
            into.faults.append(f"{self.name} was not unpacked: it is past the limit of {bounds}.")
            return
        for path, member in paths:
            into.files[names.unused(path, into.files)] = self.unpacker.place(member)
        for path, member in read:
            try:
                limits.check_size(path, member.info.file_size)
                self.unpacker.unpack(member)
            except Refusal as refusal:
                into.faults.append(f"In the download, {path} {refusal}.")
