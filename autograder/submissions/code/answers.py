"""Finds a student's written answers: in answers.md, in a file of another name, or in a notebook's text."""

import contextlib
import io
import json
import re
from dataclasses import dataclass, field, replace

from ...course import Assignment
from ..files import limits, names
from ..files.contents import Contents
from ..files.limits import MB, Refusal
from .notebook_choice import find_notebooks

_TEXTS = (".md", ".markdown", ".txt", ".rst", ".qmd", ".rmd")
# Code, settings and data. Any other file may hold an answer, whatever its name.
_NEVER_ANSWERS = tuple(
    f".{suffix}"
    for suffix in """
        aux bat bbl bib cfg cls css csv csv.gz db ini js json lock log mat npy npz out parquet pickle pkl
        pt pth sh sty synctex.gz toc toml tsv ttf woff2 yaml yml
    """.split()  # noqa: SIM905
)
_HINT = re.compile(r"answer|written|write[-_ ]?up|report|response|question|theory")
_BOILERPLATE = ("requirements", "license", "licence", "makefile", "latinmodern-math")
_WRITTEN_ON = re.compile(rb"/Subtype\s*/(Ink|FreeText|Text|Stamp)\b")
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
    """Chooses the text that holds the written answers, and lists every other file that may hold more."""
    found = _in_any_file(contents, assignment)
    return (
        _in_their_cells(contents, assignment, found)
        if assignment.is_notebook and assignment.written
        else found
    )


def _in_their_cells(contents: Contents, assignment: Assignment, elsewhere: FoundAnswers) -> FoundAnswers:
    """Takes an imported notebook's answers from their cells. It is a document too if it may hold more."""
    notebooks = find_notebooks(contents, assignment)
    if not (layout := notebooks.layouts.get(notebooks.path)):
        return replace(elsewhere, documents=list(dict.fromkeys([*elsewhere.documents, *notebooks.layouts])))
    text = "".join(
        f"## {assignment.heading(n)}\n\n{layout.written.get(n, '')}\n\n" for n in assignment.written
    )
    given = tuple(f"/{name}" for name in assignment.files)
    others = [p for p in (elsewhere.path, *elsewhere.documents) if p and not f"/{p}".endswith(given)]
    documents = [path for path in others if path not in notebooks.layouts]
    documents += [
        path for path, other in notebooks.layouts.items() if not other.own_lines <= layout.own_lines
    ]
    if "(attachment:" in text or (layout.has_stray_text and not all(layout.written.values())):
        documents.append(notebooks.path)
    return FoundAnswers(text, notebooks.path, documents, elsewhere.remarks)


def _in_any_file(contents: Contents, assignment: Assignment) -> FoundAnswers:
    asked = bool(assignment.config.written)
    paths = [path for path in contents.files if _may_be_prose(path, asked)]
    paths.sort(key=lambda path: (names.kind(path) != "answers", not _HINT.search(names.base(path).lower())))
    documents = [path for path in contents.files if asked and _is_document(path, contents, assignment)]
    remarks = []
    for path in documents:
        try:
            limits.check_size(path, contents.sizes[path])
        except Refusal as refusal:
            remarks.append(f"{path} {refusal}.")
    given = _handout_lines(assignment) if paths else set()
    texts, unread = [], paths[_MOST_READ:]
    for path in paths[:_MOST_READ]:
        try:
            texts.append(_measure(path, _read(contents, path), assignment, given))
        except Refusal as refusal:
            unread.append(path)
            if _HINT.search(names.base(path).lower()):
                remarks.append(f"{path} {refusal}.")
    if asked:
        documents += [*unread, *(path for path in contents.faults if names.kind(path) != "module")]
    candidates = [text for text in texts if text.has_answers or text.is_form]
    best = max(candidates, key=lambda text: text.rank, default=_Text("", "", frozenset(), frozenset()))
    others = [text for text in texts if not text.own <= best.own]
    if rivals := [text.path for text in others if text.is_form or text.answered]:
        remarks.append(
            f"The written answers are taken from {best.path}, and not from {names.listed(rivals)}."
        )
    if "\ufffd" in best.text or "\0" in best.text:
        remarks.append(f"{best.path} is not saved as UTF-8, so some characters are lost.")
        documents.append(best.path)
    documents += [text.path for text in others]
    return FoundAnswers(best.text.replace("\0", ""), best.path, documents, remarks)


def _may_be_prose(path: str, asked: bool) -> bool:
    kind = names.kind(path)
    if kind == "answers":
        return True
    if not asked or names.plain(path) in _BOILERPLATE or f"/{path}".endswith("/data/README.md"):
        return False
    return kind == "notebook" or (kind == "other" and path.lower().endswith(_TEXTS))


def _is_document(path: str, contents: Contents, assignment: Assignment) -> bool:
    """Whether it may hold an answer that is not plain text, as any picture or document of their own may."""
    name = names.base(path)
    if names.kind(path) != "other" or name.lower().endswith(_TEXTS + _NEVER_ANSWERS):
        return False
    if names.plain(path) in _BOILERPLATE or name in [data.name for data in assignment.data_paths]:
        return False
    plain = names.plain(path) + name[len(names.stem(name)) :].lower()
    if plain == "handout.pdf":
        return _is_written_on(contents, path)
    figures = (assignment.folder / "figures").glob("*") if "/figures/" in f"/{path}" else []
    return plain != "handout.html" and name not in [figure.name for figure in figures]


def _is_written_on(contents: Contents, path: str) -> bool:
    """Whether a handout's PDF has been annotated, or saved again by another program, as on a tablet."""
    try:
        data = contents.files[path]()
    except Refusal:
        return True
    is_as_typeset = b"Typst" in data and data.count(b"%%EOF") == 1 and not _WRITTEN_ON.search(data)
    return bool(data) and not is_as_typeset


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
