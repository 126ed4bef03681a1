"""The Python in a submission: its text, what it defines and what it imports."""

import codecs
import io
import re
import sys
import tokenize
from functools import cached_property
from importlib.util import decode_source

from ...checkkit.protocol.rules import Code, Rules
from ..files import limits, names
from ..files.contents import Contents
from ..files.limits import MB, Refusal
from .notebooks import notebook_source

_DEFINITION = re.compile(r"^[ \t]*+(?:def[ \t]++(\w++)(?!\(self\b)|(\w++) *+= *+lambda\b)", re.MULTILINE)
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from[ \t]++(\w++)[\w.]*+[ \t]++import|import[ \t]++([\w., \t]++))", re.MULTILINE
)


_TAKEN = re.compile(r"^from[ \t]++[\w.]++[ \t]++import\b(?:[ \t]*+\([\w\s,]*+|.*+)", re.MULTILINE)


def defined(source: str) -> set[str]:
    """Found by pattern, so that a file with a syntax error is still recognised."""
    return {function or alias for function, alias in _DEFINITION.findall(source)}


def imported(source: str) -> set[str]:
    """The first part of the name of each module that it imports."""
    clauses = (clause for one, many in _IMPORT.findall(source) for clause in (one or many).split(","))
    return {words[0] for clause in clauses if (words := clause.replace(".", " ").split())}


def taken(source: str) -> set[str]:
    """The words in its `from ... import` statements, and `*` if one has it."""
    return set(re.findall(r"\w+|\*", " ".join(_TAKEN.findall(source))))


def _decode(data: bytes) -> str:
    if data.startswith(b"{\\rtf"):
        raise Refusal("is rich text (RTF), as TextEdit and WordPad save it. Save it as plain text")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        if codecs.lookup(encoding).name in ("punycode", "idna"):  # these take quadratic time
            raise LookupError(f"{encoding} is an encoding for host names")
        text = decode_source(data)
        if "\0" in text:
            raise ValueError("it holds null bytes")
    except (SyntaxError, ValueError, LookupError) as error:
        cause = error.__context__ if isinstance(error.__context__, UnicodeError) else error
        raise Refusal(f"is not text that Python can read ({str(cause)[:200]}). Save it as UTF-8") from None
    return names.storable(text)


class StudentSources:
    """The text of each of the student's own modules and notebooks, by path."""

    def __init__(self, contents: Contents, rules: Rules) -> None:
        self._contents, self._rules, self._size = contents, rules, 0
        self.texts: dict[str, str] = {}
        self._reserved = {rules.module, *rules.given, *rules.libraries}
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
            if self._size > limits.CODE_BYTES:
                raise Refusal(f"has more code than the limit of {limits.CODE_BYTES // MB} MB")

    def read(self, path: str) -> tuple[str, dict[str, str]]:
        data = self._contents.files[path]()
        is_notebook = names.kind(path) == "notebook"
        text, written = notebook_source(data, self._rules.module) if is_notebook else (_decode(data), {})
        self._size += len(text) + sum(map(len, written.values()))
        return text, written

    def helpers(self, module: str) -> dict[str, str]:
        """The files that it imports, directly or not: the name that Python looks for, and the path."""
        found: dict[str, str] = {}
        seen, beside = set(self._reserved), self._importable(names.folder(module))
        waiting = [module] if len(self.texts) > 1 else []
        while waiting:
            for name in sorted(imported(self.texts[waiting.pop()]) - seen):
                seen.add(name)
                options = beside.get(name) or self._elsewhere(name, names.folder(module))
                files = {known_as: path for known_as, path in options.items() if path != module}
                found |= files
                waiting += files.values()
        return dict(sorted(found.items()))

    def _importable(self, root: str) -> dict[str, dict[str, str]]:
        """For each name that a module in the folder `root` can import, the file or the package's files."""
        found: dict[str, dict[str, str]] = {}
        for path in self.texts:
            if path.startswith(root) and (inner := path.removeprefix(root)).endswith(".py"):
                found.setdefault(inner.removesuffix(".py").partition("/")[0], {})[inner] = path
        return found

    @cached_property
    def _by_plain_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.texts):
            if names.kind(path) == "module" and (name := names.plain(path)) not in sys.stdlib_module_names:
                found.setdefault(name, []).append(path)
        return found

    def _elsewhere(self, name: str, root: str) -> dict[str, str]:
        """The one such file, which may be in another folder, or renamed `helpers-1.py` by an LMS."""
        similar = self._by_plain_name.get(name.lower(), [])
        similar = [path for path in similar if names.folder(path) == root] or similar
        return {f"{name}.py": similar[0]} if len({self.texts[path] for path in similar}) == 1 else {}

    def unresolved(self, module: str) -> list[str]:
        """The modules that it imports for which there are several files."""
        if len(self.texts) < 3:
            return []
        root = names.folder(module)
        missing = imported(self.texts[module]) - self._reserved - self._importable(root).keys()
        return sorted(n for n in missing if n.lower() in self._by_plain_name and not self._elsewhere(n, root))

    def code(self, module: str) -> Code:
        helpers = {name: self.texts[path] for name, path in self.helpers(module).items()}
        return Code(names.base(module), self.texts[module], helpers)
