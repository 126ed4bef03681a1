"""Reading archives that nobody has vouched for. No name in one is ever used as a path on disk."""

import bz2
import contextlib
import copy
import errno
import gzip
import io
import lzma
import shutil
import stat
import tarfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any, cast
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from . import limits, names
from .limits import MB, Refusal

# What the libraries raise for damaged bytes; an unknown version or feature of zip is a RuntimeError.
_DAMAGE = (
    BadZipFile,
    tarfile.TarError,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
_TAR_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@contextlib.contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # the machine's fault, and not the archive's
        raise Refusal("is corrupt, or is not in zip or tar format") from None


def open_archive(file: IO[bytes], spare: IO[bytes], most_bytes: int, most_members: int) -> ZipFile:
    """Opens a zip or a tar, whatever it is called.

    A tar has no index, so it is copied into `spare` as a zip, and refused past either limit.
    """
    with _refusing_damage():
        start = file.read(tarfile.BLOCKSIZE)
        file.seek(0)
        if _is_tar_header(start):
            return _repack(file, spare, most_bytes, most_members)
        for magic, decompressed in _TAR_OPENERS.items():
            if start.startswith(magic):
                return _repack(decompressed(file), spare, most_bytes, most_members)
        return ZipFile(file)


def _is_tar_header(block: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(block, "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


class _Capped:
    """A stream that refuses to be read past a limit, as even a tar's headers can be of any size."""

    def __init__(self, stream: IO[bytes], most: int) -> None:
        self._stream = stream
        self._most = most
        self._given = 0

    def check(self, size: int) -> None:
        """Refuses a `size` that is past the limit."""
        if size > self._most:
            raise Refusal(f"unpacks to more than the limit of {self._most // MB} MB")

    def read(self, size: int) -> bytes:
        """Returns up to `size` more bytes."""
        data = self._stream.read(size)
        self._given += len(data)
        self.check(self._given)
        return data


def _repack(stream: IO[bytes], spare: IO[bytes], most_bytes: int, most_members: int) -> ZipFile:
    """Copies a tar's files and links into a zip. As in unpacking, the last member of a name wins."""
    capped = _Capped(stream, most_bytes)
    size = 0
    with tarfile.open(fileobj=cast(IO[bytes], capped), mode="r|") as tar, ZipFile(spare, "w") as archive:
        for number, member in enumerate(tar, 1):
            if number > most_members:
                raise Refusal(f"has more than the limit of {most_members:,} entries")
            size += max(member.size, 0)
            capped.check(size)
            name = names.storable(member.name)[: limits.PATH_LENGTH + 1]
            info = ZipInfo(f"{name}/" if member.isdir() else name)
            if older := archive.NameToInfo.pop(info.filename, None):
                archive.filelist.remove(older)
            if not member.isfile() and not member.isdir():
                info.external_attr = stat.S_IFLNK << 16
            with archive.open(info, "w", force_zip64=True) as target:
                if member.isfile() and (source := tar.extractfile(member)):
                    shutil.copyfileobj(source, target)
        while capped.read(MB):  # a compressed stream's checksum is at its end
            pass
    return ZipFile(spare)


def member_path(info: ZipInfo) -> str:
    """Returns the member's path with forward slashes. A folder's ends in one."""
    given = info.filename.replace("\\", "/")
    parts = [part for part in given.split("/") if part not in ("", ".")]
    if given.endswith("/"):
        parts.append("")
    path = "/".join(parts)
    return f"/{path}" if given.startswith("/") else path


def check_member(info: ZipInfo) -> None:
    """Refuses a link, and a member that cannot be decompressed."""
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Refusal("is a link, and links are not followed")
    if info.flag_bits & 1:
        raise Refusal("is encrypted with a password")
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA):
        raise Refusal("is compressed by a method other than deflate, bzip2 or LZMA")


@contextlib.contextmanager
def open_member(archive: ZipFile, info: ZipInfo) -> Iterator[IO[bytes]]:
    """Opens a member, which gives no more than the size that it declares."""
    check_member(info)
    with _refusing_damage():
        if info.compress_type in (ZIP_BZIP2, ZIP_LZMA):
            yield io.BytesIO(_decompress(archive, info))
        else:
            with archive.open(info) as file:
                yield file


def read_member(archive: ZipFile, info: ZipInfo) -> bytes:
    """Returns a member's bytes: no more than the size it declares, which the caller has checked."""
    with open_member(archive, info) as file:
        return file.read(info.file_size + 1)


def _decompress(archive: ZipFile, info: ZipInfo) -> bytes:
    """Decompresses a bzip2 or LZMA member, whose output zipfile itself would not cap."""
    if max(info.file_size, info.compress_size) > limits.UNPACKED_BYTES:
        raise Refusal(f"is larger than the limit of {limits.UNPACKED_BYTES // MB} MB")
    raw = copy.copy(info)
    raw.compress_type = ZIP_STORED
    raw.file_size = info.compress_size
    del raw.CRC  # it is that of the decompressed bytes, and is checked below
    packed = archive.read(raw)
    if info.compress_type == ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(packed, info.file_size)
    else:  # a zip has 4 bytes before LZMA's 5 of settings; a .lzma file has 8 for the size after them
        alone = packed[4:9] + b"\xff" * 8 + packed[9:]
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE, memlimit=300 * MB).decompress(alone, info.file_size)
    if len(data) != info.file_size or zlib.crc32(data) != info.CRC:
        raise BadZipFile(info.filename)
    return data
