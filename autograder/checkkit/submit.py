"""Writes the one zip that a student uploads."""

import re
import zipfile

from .handout import Handout


def write_submission(handout: Handout, unfinished: list[str]) -> None:
    if unfinished:
        print(f"Warning: not yet passing their public checks: {', '.join(unfinished)}.")
    names = [handout.code.filename, *handout.code.helpers]
    answers = handout.root / "answers.md"
    if answers.is_file():
        names.append(answers.name)
    text = answers.read_text(encoding="utf-8-sig", errors="replace") if answers.is_file() else ""
    if blank := [name for name in handout.rules.written if not _answered(name, text)]:
        print(f"Warning: answers.md has no answer to: {', '.join(blank)}.")
    target = handout.root / f"{handout.rules.module}-submission.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            archive.write(handout.root / name, name)
    print(f"Wrote {target.name}, with {', '.join(names)}. Upload that one file.")


def _answered(name: str, text: str) -> bool:
    section = re.search(
        rf"^##\s*{name}\b[^\n]*(.*?)(?=^##\s|\Z)", text, re.MULTILINE | re.DOTALL | re.IGNORECASE
    )
    return bool(section and section[1].strip())
