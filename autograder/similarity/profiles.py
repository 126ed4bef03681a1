"""What is compared: the features of each function, or of each paragraph, without what the handout gave."""

import ast
import hashlib
import re
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ..checkkit.protocol.cells import Cell, split_steps
from ..checkkit.protocol.rules import Code
from ..checkkit.protocol.statements import DEFINITIONS, bound_names
from ..checkkit.trusted.listing import Listing
from ..course import Assignment
from ..course.stubs import make_stub
from ..course.work import Work
from .structure import ModuleNames, features

Medium = Literal["code", "written"]
MEDIA: tuple[Medium, ...] = ("code", "written")
Features = NDArray[np.uint32]

MOST_CHARACTERS = 200_000  # of one submission's code, and of its written answers
MOST_FEATURES = 20_000
_PHRASE = 4  # words in a feature of prose
_MOSTLY = 0.8
_NOT_WORK = (*DEFINITIONS, ast.Import, ast.ImportFrom)
_WORD = re.compile(r"[^\W\d_]{2,}")
_FENCED = re.compile(r"^[^\S\n]*+(```|~~~)[`~ {]*+(\w*+)[^\n]*+\n(.*?)^[^\S\n]*+\1", re.DOTALL | re.MULTILINE)
_PYTHON = ("", "py", "py3", "python", "python3", "ipython", "ipython3")
_NOT_PROSE = re.compile(r"```.*?```|\$\$.*?\$\$|\$[^$]{1,400}\$|^#[^\n]*", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Passage:
    """A function or a paragraph, with the line of each of its features."""

    name: str
    file: str
    first: int  # the number of its first line
    lines: list[str]
    features: list[tuple[int, int]]
    uses: frozenset[str] = frozenset()  # the names outside it that a function uses
    docstring: range = range(0)  # its line numbers


@dataclass(frozen=True)
class Profile:
    """The features of a whole submission, in little memory."""

    names: list[str]  # of its passages
    features: Features  # sorted; one that several passages hold appears once for each
    passages: NDArray[np.uint16]  # which passage holds each

    @classmethod
    def of(cls, passages: list[Passage]) -> "Profile":
        """Makes the profile of some passages."""
        keys = {feature << 16 | i for i, passage in enumerate(passages) for feature, _ in passage.features}
        ordered = np.sort(np.fromiter(keys, np.uint64, len(keys)))
        names = [passage.name for passage in passages]
        return cls(names, (ordered >> 16).astype(np.uint32), ordered.astype(np.uint16))

    @property
    def digest(self) -> str:
        """Is equal for submissions with the same features."""
        return hashlib.sha256(self.features.tobytes()).hexdigest()[:16]

    def found_in(self, other: "Profile") -> NDArray[np.bool_]:
        """Says for each feature whether the other profile has it too."""
        if not other.features.size:
            return np.zeros(self.features.size, bool)
        places = other.features.searchsorted(self.features)
        return np.asarray(other.features.take(places, mode="clip") == self.features)

    def without(self, other: "Profile") -> "Profile":
        """Returns what is left without the other's features, or the passages that are mostly those."""
        shared = self.found_in(other)
        balance = np.bincount(self.passages, shared - 0.5, len(self.names))
        own = ~shared & (balance[self.passages] < 0)
        return Profile(self.names, self.features[own], self.passages[own])


class GivenWork:
    """What every student was given, which is no evidence of anything. With `cells`, work is a notebook."""

    def __init__(
        self,
        stub: str = "",
        modules: tuple[str, ...] = (),
        prose: str = "",
        graded: Iterable[str] = (),
        cells: bool = False,
    ) -> None:
        self._graded = frozenset(graded)
        self._passages = _functions_and_cells if cells else _functions
        self._stub = _all_features(self._passages(Code("", stub), frozenset()))
        self._modules = self._stub.union(*(_all_features(_functions(Code("", text))) for text in modules))
        self._prose = _all_features(_paragraphs(prose))

    @classmethod
    def of(cls, assignment: Assignment) -> "GivenWork":
        """Reads an assignment's stub, and the other code and the prose of its handout."""
        paths = [*assignment.given_paths, assignment.folder / "explore.py", assignment.check_paths[0]]
        modules = tuple(path.read_text("utf-8-sig") for path in paths if path.is_file())
        readme = assignment.folder / "README.md"
        prose = readme.read_text("utf-8-sig") if readme.is_file() else ""
        printed = tuple(fenced_code(prose))
        return cls(
            make_stub(assignment),
            modules + printed,
            "\n\n".join([prose, _form(assignment)]),
            assignment.functions,
            assignment.is_notebook,
        )

    def own_passages(self, work: Work, medium: Medium, is_source: bool = False) -> list[Passage]:
        """Returns the student's own functions or paragraphs. A known source keeps its unused functions."""
        if medium == "written":
            return _limited(_paragraphs(work.written), self._prose)
        functions = (
            self._passages(work.code, frozenset() if is_source else self._graded) if work.code else iter([])
        )
        return _limited((function for function in functions if not self._is_given(function)), self._stub)

    def profile(self, work: Work, medium: Medium, is_source: bool = False) -> Profile:
        """Returns the profile of the student's own code or prose."""
        return Profile.of(self.own_passages(work, medium, is_source))

    def _is_given(self, function: Passage) -> bool:
        given = sum(feature in self._modules for feature, _ in function.features)
        return given >= _MOSTLY * len(function.features)


def code_part(assignment: Assignment, source: str) -> Profile:
    """Returns the profile of a solution without its reasoning and challenge, which a copy may leave out."""
    questions = assignment.config.questions
    graded = [name for name, question in assignment.functions.items() if questions[question].part == "code"]
    return GivenWork(make_stub(assignment), graded=graded, cells=assignment.is_notebook).profile(
        Work(Code("", source)), "code"
    )


def fenced_code(markdown: str) -> list[str]:
    """Returns the blocks of code in a Markdown text."""
    blocks = _FENCED.findall(markdown)
    return [textwrap.dedent(text) for _, language, text in blocks if language.lower() in _PYTHON]


def _form(assignment: Assignment) -> str:
    return "\n\n".join(question.title for question in assignment.written.values())


def _all_features(passages: Iterator[Passage]) -> set[int]:
    return {feature for passage in passages for feature, _ in passage.features}


def _limited(passages: Iterator[Passage], given: set[int]) -> list[Passage]:
    kept, room = [], MOST_FEATURES
    for passage in passages:
        if given:
            passage.features[:] = [pair for pair in passage.features if pair[0] not in given]
        del passage.features[room:]
        if passage.features:
            kept.append(passage)
        if not (room := room - len(passage.features)):
            break
    return kept


def _functions(code: Code, graded: frozenset[str] = frozenset()) -> Iterator[Passage]:
    """Yields the functions and methods that parse, without any that those in `graded` never reach.

    With half of `graded` missing, the names may have been changed, so all are kept. Code at the top level is
    scratch work.
    """
    listing = Listing(_shortened(code))
    names, found = ModuleNames(), []
    for file, statements in listing.statements.items():
        for statement in statements:
            found += [(file, name, node) for name, node in _definitions(statement, names)]
    functions = []
    for file, name, node in found:
        lines = listing.lines[file][node.lineno - 1 : node.end_lineno]
        own, uses = features(node, names)
        functions.append(Passage(name, file, node.lineno, lines, own, frozenset(uses), _docstring(node)))
    if 2 * len(graded & (names.own | {function.name for function in functions})) <= len(graded):
        return iter(functions)
    return _reached(functions, graded | names.aliased | set(names.imported.values()))


def _functions_and_cells(code: Code, graded: frozenset[str]) -> Iterator[Passage]:
    """Yields all of a notebook's functions, and the rest of each cell as a function of what it sets."""
    yield from _functions(code)
    listing, names = Listing(_shortened(code)), ModuleNames()
    statements = listing.statements[code.filename]
    for statement in statements:
        list(_definitions(statement, names))
    for cell in [step for step in split_steps(_shortened(code).source) if isinstance(step, Cell)]:
        lines = cell.text.split("\n")
        own = [
            s for s in statements if 0 <= s.lineno - cell.line < len(lines) and not isinstance(s, _NOT_WORK)
        ]
        if own:
            made = ", ".join(sorted({name for statement in own for name in bound_names(statement)}))
            function = ast.increment_lineno(ast.parse(f"def cell(): return [{made}]"), cell.line - 1).body[0]
            assert isinstance(function, ast.FunctionDef)
            function.body[:0] = own
            yield Passage(
                f"cell {cell.number}", code.filename, cell.line, lines, features(function, names)[0]
            )


def _reached(functions: list[Passage], entries: frozenset[str]) -> Iterator[Passage]:
    """A class is reached with all of its methods."""
    uses: dict[str, list[str]] = defaultdict(list)
    for function in functions:
        uses[function.name.partition(".")[0]] += function.uses
    reached, waiting = set(), [name.partition(".")[0] for name in entries]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += uses[name]
    return (function for function in functions if function.name.partition(".")[0] in reached)


def _docstring(node: ast.FunctionDef | ast.Lambda) -> range:
    match node:
        case ast.FunctionDef(body=[ast.Expr(ast.Constant(str())) as first, second, *_]):
            return range(max(first.lineno, node.lineno + 1), min((first.end_lineno or 0) + 1, second.lineno))
    return range(0)


def _shortened(code: Code) -> Code:
    room, helpers = MOST_CHARACTERS - len(code.source), {}
    for file, text in code.helpers.items():
        helpers[file] = text[: max(room, 0)]
        room -= len(text)
    return Code(code.filename, code.source[:MOST_CHARACTERS], helpers)


def _definitions(
    statement: ast.AST, names: ModuleNames, owner: str = ""
) -> Iterator[tuple[str, ast.FunctionDef | ast.Lambda]]:
    """Yields the functions that a statement defines, and adds what it names to `names`."""
    named = names.members if owner else names.own
    match statement:
        case ast.FunctionDef(name):
            named.add(name)
            if owner:
                attributes = (node for node in ast.walk(statement) if isinstance(node, ast.Attribute))
                named.update(node.attr for node in attributes if isinstance(node.ctx, ast.Store))
            yield owner + name, statement
        case ast.Import() | ast.ImportFrom():
            names.note_import(statement)
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
            named.add(name)
            if isinstance(value, ast.Lambda):
                yield owner + name, value
            elif value:
                names.aliased.update(node.id for node in ast.walk(value) if isinstance(node, ast.Name))
        case ast.ClassDef(name):
            named.add(name)
            for member in statement.body:
                yield from _definitions(member, names, f"{name}.")
        case ast.If() | ast.Try():
            for member in statement.body:
                yield from _definitions(member, names, owner)


def _paragraphs(text: str) -> Iterator[Passage]:
    """Yields each paragraph. Formulas, code and headings are left out, as right ones are all alike."""
    lines = text[:MOST_CHARACTERS].splitlines()
    prose = _NOT_PROSE.sub(lambda match: " \0\n" * match[0].count("\n") + " \0", "\n".join(lines))
    words: list[tuple[str, int]] = []
    first = count = 0
    plain = unicodedata.normalize("NFKC", prose).casefold()  # a paste from a PDF has ligatures
    for number, line in enumerate([*plain.split("\n"), ""], 1):
        if line.strip():
            first = first or number
            words += [(word, number) for word in _WORD.findall(line)]
            continue
        if len(words) >= _PHRASE:
            count += 1
            yield Passage(f"paragraph {count}", "", first, lines[first - 1 : number - 1], _phrases(words))
        words, first = [], 0


def _phrases(words: list[tuple[str, int]]) -> list[tuple[int, int]]:
    plain = [word for word, _ in words]
    return [
        (crc32(" ".join(plain[start : start + _PHRASE]).encode("utf-8", "replace")), words[start + 1][1])
        for start in range(len(words) - _PHRASE + 1)
    ]
