"""The Python in a submission: its text, what it defines and what it imports."""

import re
from dataclasses import replace
from functools import cached_property, partial

from ...checkkit.protocol.rules import Rules
from ...checkkit.source.gather import Gathered, gather, helper_search
from ...checkkit.source.helpers import HelperSearch, imported
from ...checkkit.source.notebook_cells import is_notebook
from ...checkkit.source.text import CODE_BYTES, TOO_MUCH_CODE, NotPython, decode
from ..files import names
from ..files.contents import Contents
from ..files.limits import Refusal
from .notebooks import Notebook, read_notebook

__all__ = ["StudentSources", "assigned", "defined", "imported", "taken"]

_DEFINITION = re.compile(
    r"^[^\S\n]*+(?:(?:def|class)[^\S\n]++(\w++)(?!\(self\b)|(\w++) *+= *+lambda\b)", re.MULTILINE
)
_TAKEN = re.compile(r"^from[ \t]++[\w.]++[ \t]++import\b(?:[ \t]*+\([\w\s,]*+|.*+)", re.MULTILINE)


def defined(source: str) -> set[str]:
    """Finds its functions and classes by pattern, so that a file with a syntax error is still recognised."""
    return {function or alias for function, alias in _DEFINITION.findall(source)}


def assigned(source: str) -> set[str]:
    """Finds the variables that it sets at the top level, by pattern."""
    return set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^([\w, ]++)(?::[^=\n]*+)?=(?!=)", source))))


def taken(source: str) -> set[str]:
    """Gives the words in its `from ... import` statements, and `*` if one has it."""
    return set(re.findall(r"\w+|\*", " ".join(_TAKEN.findall(source))))


class StudentSources:
    """The text of each of the student's own modules and notebooks, by path."""

    def __init__(self, contents: Contents, rules: Rules) -> None:
        self._contents = contents
        self._rules = rules
        self._size = 0
        self._notebooks: dict[str, Notebook] = {}
        self.texts: dict[str, str] = {}
        python = [path for path in contents.files if names.kind(path) in ("module", "notebook")]
        own = [path for path in python if not names.is_course_file(path, rules.given)]
        if not own and len(python) == 1 and names.plain(python[0]) not in rules.given:
            own = python  # all there is, such as the work of a student called test_user
        self.passed_over = sorted({*python} - {*own})
        for path in own:
            try:
                text, written = self.read(path)
            except Refusal as refusal:
                contents.refuse(path, refusal)
                continue
            self.texts = {names.folder(path) + name: body for name, body in written.items()} | self.texts
            self.texts[path] = text
            if self._size > CODE_BYTES:
                raise Refusal(TOO_MUCH_CODE)

    def read(self, path: str) -> tuple[str, dict[str, str]]:
        """Gives a file's code, and the modules that it writes if it is a notebook. Raises `Refusal`."""
        data = self._contents.files[path]()
        written = {}
        if names.kind(path) == "notebook" or is_notebook(data):
            notebook = self._notebooks[path] = read_notebook(names.base(path), data, self._rules)
            text, written = notebook.source, notebook.written
        else:
            try:
                text = decode(data)
            except NotPython as error:
                raise Refusal(str(error)) from None
        self._size += len(text) + sum(map(len, written.values()))
        return text, written

    @cached_property
    def _search(self) -> HelperSearch:
        return helper_search(self.texts, self._rules)

    def helpers(self, module: str) -> dict[str, str]:
        """Gives the files that it imports, directly or not: the name that Python looks for, and the path."""
        return self._search.find(module)[0]

    def gather(self, module: str, originals: dict[str, str]) -> Gathered:
        """Makes `module` ready to load. `originals` holds the course's given modules by file name."""
        texts = dict(self.texts)
        copies = [
            p for p in self.passed_over if names.kind(p) == "module" and names.plain(p) in self._rules.given
        ]
        for path in copies[:20]:
            try:
                texts[path] = self.read(path)[0]
            except Refusal:
                continue  # the course's own copy is used
        readers = {path: partial(self._bytes, path) for path in self._contents.files}
        gathered = gather(module, texts, readers, originals, self._rules)
        if notebook := self._notebooks.get(module):
            return replace(
                gathered, notes=notebook.notes + gathered.notes, doubts=notebook.doubts + gathered.doubts
            )
        return gathered

    def _bytes(self, path: str) -> bytes | None:
        try:
            return self._contents.files[path]()
        except Refusal:
            return None
