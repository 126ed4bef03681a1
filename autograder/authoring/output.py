"""Writes a handout's folder and zip without harming anything else that is there."""

import hashlib
import io
import zipfile
from pathlib import Path

from ..errors import CourseError
from ..files import write_atomic
from .sources import Files


def write_handout(files: Files, out: Path, name: str) -> Path:
    """A record beside the folder lists what was written, by digest. Only such files are replaced."""
    inside = {f"{name}/{path}": content for path, content in sorted(files.items())}
    wanted = inside | {f"{name}.zip": _zipped(inside)}
    record = out / f".{name}.sha256"
    before = set(record.read_text(encoding="utf-8").splitlines()) if record.is_file() else set()
    after = {_entry(path, content) for path, content in wanted.items()}
    known = before | after

    def ours(path: str) -> bool:
        file = out / path
        return file.is_file() and not file.is_symlink() and _entry(path, file.read_bytes()) in known

    folders = {out / folder for path in wanted for folder in Path(path).parents}
    blocking = [folder for folder in sorted(folders) if folder.is_file()]
    blocking += [out / p for p in wanted if ((out / p).exists() or (out / p).is_symlink()) and not ours(p)]
    if blocking:
        raise CourseError(
            "Nothing was written, as these files were edited or were not made by `mlcourse handout`:\n"
            + "".join(f"  {path}\n" for path in blocking)
            + "Move or delete them, or give --out another folder."
        )
    _save(record, known)  # A build that is interrupted can then be run again.
    for path, content in wanted.items():
        write_atomic(out / path, content)
    for path in filter(ours, {entry.partition("  ")[2] for entry in before} - wanted.keys()):
        (out / path).unlink()
    _save(record, after)
    return out / f"{name}.zip"


def _entry(path: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {path}"


def _save(record: Path, entries: set[str]) -> None:
    write_atomic(record, "".join(f"{entry}\n" for entry in sorted(entries)))


def _zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            info = zipfile.ZipInfo(path)
            info.create_system, info.external_attr = 3, 0o100644 << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
