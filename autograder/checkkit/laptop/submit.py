"""Writes the one zip that a student uploads."""

import re
import zipfile

from .handout import Handout


def write_submission(handout: Handout, unfinished: list[str]) -> None:
    """Zips the student's code and answers, with a warning for each thing that is not done."""
    if unfinished:
        print(f"Warning: not yet passing their public checks: {', '.join(unfinished)}.")
    names = [handout.code.filename, *handout.code.helpers]
    answers = handout.root / "answers.md"
    if answers.is_file():
        names.append(answers.name)
    text = answers.read_text(encoding="utf-8-sig", errors="replace") if answers.is_file() else ""
    if "\ufffd" in text or "\0" in text:
        print("Warning: answers.md is not UTF-8, so some characters will be lost. Save it as UTF-8.")
    written = list(handout.rules.written)
    if blank := [name for name in written if not _answered(name, text.replace("\0", ""), written)]:
        print(f"Warning: answers.md has no answer to: {', '.join(blank)}.")
    target = handout.root / f"{handout.rules.module}-submission.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            archive.write(handout.root / name, name)
    print(f"Wrote {target.name}, with {', '.join(names)}. Upload that one file.")


def _answered(name: str, text: str, written: list[str]) -> bool:
    """An answer runs to the next question's heading, and may have headings of its own."""
    heading = r"^#+(?:[ `*]*(?:{0})\b|[^\n]*\(`(?:{0})`\))"
    section = re.search(
        rf"{heading.format(name)}[^\n]*(.*?)(?={heading.format('|'.join(written))}|\Z)",
        text,
        re.MULTILINE | re.DOTALL | re.IGNORECASE,
    )
    return bool(section and section[1].strip())
