"""Writes the one zip that a student uploads."""

import re
import tempfile
import zipfile
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import unquote

from .handout import Handout
from .work import UnreadableFile, own_files

_ANSWERS = "answers.md"
_PICTURE = re.compile(r"""!\[[^\]\n]*\]\(\s*<?([^)>"\n]+)|<img[^>\n]*?src=["']([^"'\n]+)""")
_CAME_WITH_THE_HANDOUT = """
    check.py conftest.py pytest.ini requirements.txt README.md data/README.md handout.* explore.* figures/*
    *-submission.zip *.pyc *~ Thumbs.db desktop.ini
""".split()  # noqa: SIM905
_MOST_LISTED = 12


def write_submission(handout: Handout) -> Path:
    """Zips the work, then unpacks the zip and makes what is read from there the work to check."""
    names = [*handout.work.paths.values()]
    if (handout.root / _ANSWERS).is_file():
        names += [_ANSWERS, *(name for name in _pictures(handout) if (handout.root / name).is_file())]
    target = handout.root / f"{handout.rules.module}-submission.zip"
    try:
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name in dict.fromkeys(names):
                archive.write(handout.root / name, name)
    except OSError as error:
        raise UnreadableFile(
            f"{target.name} could not be written ({error}). Close it, and try again."
        ) from None
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(target) as archive:
        archive.extractall(folder)
        unpacked = handout.read(Path(folder))
    unpacked.doubts.extend(doubt for doubt in handout.work.doubts if doubt not in unpacked.doubts)
    handout.work = unpacked
    return target


def report_submission(handout: Handout, target: Path, unfinished: list[str]) -> None:
    """Says what is in the zip and what is not, with a warning for each thing that is not done."""
    if unfinished:
        print(f"Warning: not yet passing their public checks: {', '.join(unfinished)}.")
    text = _answers(handout)
    if "\ufffd" in text or "\0" in text:
        print("Warning: answers.md is not UTF-8, so some characters will be lost. Save it as UTF-8.")
    written = list(handout.rules.written)
    if blank := [name for name in written if not _answered(name, text.replace("\0", ""), written)]:
        print(f"Warning: answers.md has no answer to: {', '.join(blank)}.")
    with zipfile.ZipFile(target) as archive:
        packed = archive.namelist()
    if missing := [name for name in _links(text) if Path(name).as_posix() not in packed]:
        print(f"Warning: answers.md shows pictures that are not in this folder: {', '.join(missing)}.")
    left_out = [
        path
        for path in own_files(handout.root)
        if path not in packed + handout.course_files
        and not any(fnmatch(path, pattern) for pattern in _CAME_WITH_THE_HANDOUT)
    ]
    if left_out:
        more = f" and {len(left_out) - _MOST_LISTED} more" if len(left_out) > _MOST_LISTED else ""
        print(f"Left out, and so not graded: {', '.join(left_out[:_MOST_LISTED])}{more}.")
    print(f"Wrote {target.name}, with {', '.join(packed)}, and ran the checks on it.", end=" ")


def _answers(handout: Handout) -> str:
    path = handout.root / _ANSWERS
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _links(text: str) -> list[str]:
    links = [unquote("".join(groups)).strip().replace("\\", "/") for groups in _PICTURE.findall(text)]
    return [link for link in links if not link.startswith("data:")]


def _pictures(handout: Handout) -> list[str]:
    """Lists the files inside the folder that the answers show as pictures."""
    inside = set(own_files(handout.root))
    return [path for link in _links(_answers(handout)) if (path := Path(link).as_posix()) in inside]


def _answered(name: str, text: str, written: list[str]) -> bool:
    """An answer runs to the next question's heading, and may have headings of its own."""
    heading = r"^#+(?:[ `*]*(?:{0})\b|[^\n]*\(`(?:{0})`\))"
    section = re.search(
        rf"{heading.format(name)}[^\n]*(.*?)(?={heading.format('|'.join(written))}|\Z)",
        text,
        re.MULTILINE | re.DOTALL | re.IGNORECASE,
    )
    return bool(section and section[1].strip())
