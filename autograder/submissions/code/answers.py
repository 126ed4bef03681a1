"""Finds a student's written answers: in answers.md, in a file of another name, or in a notebook's text."""

import contextlib
import io
import json
import re
from dataclasses import dataclass, field

from ...course import Assignment
from ..files import limits, names
from ..files.contents import Contents
from ..files.limits import MB, Refusal

_TEXTS = (".md", ".markdown", ".txt", ".rst", ".qmd", ".rmd")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".tex", ".html", ".htm")
_PICTURES = (".png", ".jpg", ".jpeg", ".heic", ".webp")
_HINT = re.compile(r"answer|written|write[-_ ]?up|report|response|question|theory")
_PHOTO = re.compile(r"^(img|pxl|photo|scan|page)(?![a-z])")
_NOT_ANSWERS = ("handout", "requirements", "license", "licence", "latinmodern-math")
_MOST_READ = 12  # files
_FEWEST_WORDS = 12  # of prose, where neither the file's name nor a heading says that it holds answers


@dataclass(frozen=True)
class FoundAnswers:
    """The text to mark, and the other files that a marker should open."""

    text: str = ""
    path: str = ""
    documents: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Text:
    """One file's prose, and how much of it is the student's own."""

    path: str
    text: str
    own: frozenset[str]  # its lines, apart from headings and the handout's words
    answered: frozenset[str]  # the questions whose heading has some of those lines under it

    @property
    def is_form(self) -> bool:
        return names.kind(self.path) == "answers"

    @property
    def has_answers(self) -> bool:
        if self.answered:
            return True
        if names.plain(self.path) in ("readme", "explore"):
            return False
        if _HINT.search(names.base(self.path).lower()):
            return bool(self.own)
        return len(re.findall(r"[^\W\d_]{2,}", " ".join(self.own))) >= _FEWEST_WORDS

    @property
    def rank(self) -> tuple[bool, bool, int, int]:
        """Sorts the likeliest last: the course's own form if it is filled in, or else the fullest."""
        filled = self.is_form and self.has_answers
        named = filled and names.plain(self.path) == "answers"
        return named, self.has_answers, len(self.answered) + filled, len(self.text)


def find_answers(contents: Contents, assignment: Assignment) -> FoundAnswers:
    """Chooses the text that holds the written answers, and lists the documents that may hold more."""
    asked = bool(assignment.config.written)
    paths = [path for path in contents.files if _may_be_prose(path, asked)]
    paths.sort(key=lambda path: (names.kind(path) != "answers", not _HINT.search(names.base(path).lower())))
    documents = [path for path in contents.files if asked and _is_document(path, assignment)]
    given = _handout_lines(assignment) if paths else set()
    texts, remarks = [], []
    for path in paths[:_MOST_READ]:
        try:
            texts.append(_measure(path, _read(contents, path), assignment, given))
        except Refusal as refusal:
            if _HINT.search(names.base(path).lower()):
                remarks.append(f"{path} {refusal}.")
    texts = [text for text in texts if text.has_answers or text.is_form]
    if not texts:
        return FoundAnswers(documents=documents, remarks=remarks)
    best = max(texts, key=lambda text: text.rank)
    others = [text for text in texts if not text.own <= best.own]
    if rivals := [text.path for text in others if text.is_form or text.answered]:
        remarks.append(
            f"The written answers are taken from {best.path}, and not from {names.listed(rivals)}."
        )
    if "\ufffd" in best.text or "\0" in best.text:
        remarks.append(f"{best.path} is not saved as UTF-8, so some characters are lost.")
    documents += [text.path for text in others]
    return FoundAnswers(best.text.replace("\0", ""), best.path, documents, remarks)


def _may_be_prose(path: str, asked: bool) -> bool:
    kind = names.kind(path)
    if kind == "answers":
        return True
    if not asked or _is_handouts(path):
        return False
    return kind == "notebook" or (kind == "other" and path.lower().endswith(_TEXTS))


def _is_handouts(path: str) -> bool:
    return names.plain(path) in _NOT_ANSWERS or bool({"data", "figures"} & set(path.split("/")[-2:-1]))


def _is_document(path: str, assignment: Assignment) -> bool:
    """Whether it is a document, or a picture whose name suggests a page of answers rather than a plot."""
    name = names.base(path).lower()
    if _is_handouts(path):
        return False
    if name.endswith(_PICTURES):
        return (
            bool(_HINT.search(name) or _PHOTO.search(name)) or names.plain(path) in assignment.config.written
        )
    return name.endswith(_DOCUMENTS)


def _read(contents: Contents, path: str) -> str:
    data = contents.files[path]()
    if names.kind(path) == "notebook":
        data = _text_cells(data).encode("utf-8", "replace")
    if len(data) > limits.FILE_BYTES["answers"]:
        raise Refusal(f"has more text than the limit of {limits.FILE_BYTES['answers'] // MB} MB")
    with io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace") as file:
        return file.read()


def _text_cells(notebook: bytes) -> str:
    with contextlib.suppress(ValueError, RecursionError, KeyError, TypeError):  # reading its code reports it
        cells = [cell for cell in json.loads(notebook)["cells"] if cell["cell_type"] != "code"]
        return "\n\n".join("".join(cell["source"]).strip() for cell in cells) + "\n"
    return ""


def _letters(line: str) -> str:
    """The line without case, spaces or marks, so that it is recognised in any markup."""
    return re.sub(r"[\W_]", "", line.casefold())


def _handout_lines(assignment: Assignment) -> set[str]:
    """The lines that students were given, which are nobody's answer."""
    lines = {_letters("Write each answer under its heading, and leave the headings as they are.")}
    for name in ("README.md", "explore.py"):
        if (path := assignment.folder / name).is_file():
            lines.update(map(_letters, path.read_text(encoding="utf-8", errors="replace").split("\n")))
    return lines


def _measure(path: str, text: str, assignment: Assignment, given: set[str]) -> _Text:
    own, answered = set(), set()
    question = ""
    for line in text.replace("\0", "").split("\n"):
        if asked := _question_in(line, assignment):
            question = asked
        if line.startswith("#"):
            if not asked and _letters(line) in given:
                question = ""
        elif (letters := _letters(line)) and letters not in given:
            own.add(line.strip())
            if question:
                answered.add(question)
    return _Text(path, text, frozenset(own), frozenset(answered))


def _question_in(line: str, assignment: Assignment) -> str:
    """The written question that the line is a heading for, by id or by title."""
    for name, question in assignment.config.written.items():
        if line.startswith(("#", "**")):
            if re.search(rf"\b{name}\b", line, re.IGNORECASE):
                return name
            if (title := _letters(question.title)) and title in _letters(line):
                return name
        elif re.match(rf"`?{name}`?\s*(:|$)", line, re.IGNORECASE):
            return name
    return ""
