"""Reading zips that nobody has vouched for. No name in one is ever used as a path on disk."""

import contextlib
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from .limits import Refusal

# What zipfile raises for damaged bytes; an unknown version or feature is a RuntimeError.
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


@contextlib.contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise Refusal("is corrupt, or is not in zip format") from None


def open_zip(file: Path | IO[bytes]) -> ZipFile:
    with _refusing_damage():
        return ZipFile(file)


def member_path(info: ZipInfo) -> str:
    """With forward slashes. A folder's ends in one."""
    path = info.filename.replace("\\", "/")
    return "/" * path.startswith("/") + "/".join(
        [part for part in path.split("/") if part not in ("", ".")] + [""] * path.endswith("/")
    )


def check_member(info: ZipInfo) -> None:
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Refusal("is a link, and links are not followed")
    if info.flag_bits & 1:
        raise Refusal("is encrypted with a password")
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile cannot cap the others' output
        raise Refusal("is compressed by a method other than zip's usual one (deflate)")


@contextlib.contextmanager
def open_member(archive: ZipFile, info: ZipInfo) -> Iterator[IO[bytes]]:
    check_member(info)
    with _refusing_damage(), archive.open(info) as file:
        yield file


def read_member(archive: ZipFile, info: ZipInfo) -> bytes:
    """No more than the size it declares, which the caller has checked."""
    with open_member(archive, info) as file:
        return file.read(info.file_size + 1)
