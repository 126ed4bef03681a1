"""Cuts an attempt's text into one answer for each written question. This is the only splitter of answers."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..course import Assignment
from ..course.sections import split
from ..text import digest
from .code.answers import find_answers
from .files import names
from .files.contents import Contents
from .files.limits import Refusal

_FORM = re.compile(r"(?m)^(# .*: written answers|Write each answer under its heading, and leave .*)$")
_PICTURE_IN_NOTEBOOK = re.compile(rb'"image/[\w+]+":\s*("[^"]*"|\[[^\]]*\])')
_PLAIN = (".py", ".md", ".ipynb", ".txt", ".csv", ".csv.gz", ".json", ".ini", ".toml")


@dataclass(frozen=True)
class Answer:
    """The part of a student's text that a marker is shown for one question."""

    text: str
    found_by: Literal["heading", "number", "nothing"]  # with nothing to go by, it is the whole text
    digest: str  # equal for answers that can be marked together; nothing for a blank


def split_answers(files: dict[str, Path], assignment: Assignment) -> dict[str, Answer]:
    """Returns each written question's answer. It is blank only if the files hold nothing that could be it."""
    if not assignment.written:
        return {}
    try:
        contents = Contents(files)
        found = find_answers(contents, assignment)
        source = "" if assignment.is_notebook else found.path  # whose pictures belong to its other cells too
        text, others = found.text, _other_content(contents, source, found.documents)
        has_unread = bool(found.remarks or contents.faults)
        may_be_elsewhere = not all(_is_plain(path) for path in contents.files)
    except (Refusal, RecursionError, MemoryError):
        text, others, has_unread, may_be_elsewhere = "", [], True, True
    everything = sorted(path.name for path in files.values())  # the file store names them by content
    answers = {}
    for name, (part, found_by) in split_text(text, assignment).items():
        words = " ".join(part.split())
        is_partial = has_unread or (may_be_elsewhere and not others and (not words or "![" in part))
        may_draw = assignment.is_notebook and "```python" in part  # the same code, on other variables
        beside = everything if is_partial or may_draw else others
        answers[name] = Answer(part, found_by, digest([words, beside]) if words or beside else "")
    return answers


def split_text(
    text: str, assignment: Assignment
) -> dict[str, tuple[str, Literal["heading", "number", "nothing"]]]:
    """Returns each written question's part of a text, and what it was found by."""
    titles = {name: question.title for name, question in assignment.written.items()}
    sections = split(text, titles, len(assignment.config.questions) + 1)
    is_elsewhere = bool(_FORM.sub("", sections.before).strip()) and not any(sections.found.values())
    return {
        name: (_FORM.sub("", text).strip(), "nothing")
        if name not in sections.found or is_elsewhere
        else (sections.found[name], "number" if sections.by_number else "heading")
        for name in titles
    }


def _is_plain(path: str) -> bool:
    """Says whether a file is read as code or text, or is the handout's own."""
    in_handout = names.plain(path) == "handout" or "figures" in path.split("/")[:-1]
    return in_handout or path.lower().endswith(_PLAIN)


def _other_content(contents: Contents, source: str, documents: list[str]) -> list[str]:
    """Digests the documents, and the pictures in a notebook, as any of them may hold an answer."""
    parts = [contents.files[path]() for path in documents if path in contents.files]
    if source and names.kind(source) == "notebook":
        parts += _PICTURE_IN_NOTEBOOK.findall(contents.files[source]())
    return sorted(hashlib.sha256(part).hexdigest() for part in parts)
