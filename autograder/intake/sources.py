"""The Python in a submission: its text, what it defines and what it imports."""

import codecs
import io
import re
import sys
import tokenize
from importlib.util import decode_source

from ..checkkit.rules import Code, Rules
from . import limits, names
from .contents import Contents
from .limits import MB, Refusal
from .notebooks import notebook_source

_DEFINITION = re.compile(r"^[ \t]*+(?:def[ \t]++(\w++)(?!\(self\b)|(\w++) *+= *+lambda\b)", re.MULTILINE)
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from[ \t]++(\w++)[\w.]*+[ \t]++import|import[ \t]++([\w., \t]++))", re.MULTILINE
)


def defined(source: str) -> set[str]:
    """Found by pattern, so that a file with a syntax error is still recognised."""
    return {function or alias for function, alias in _DEFINITION.findall(source)}


def imported(source: str) -> set[str]:
    """The first part of the name of each module that it imports."""
    clauses = (clause for one, many in _IMPORT.findall(source) for clause in (one or many).split(","))
    return {words[0] for clause in clauses if (words := clause.replace(".", " ").split())}


def _decode(data: bytes) -> str:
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


class Sources:
    """The text of each of the student's own modules and notebooks, by path."""

    def __init__(self, contents: Contents, rules: Rules) -> None:
        self._contents, self._rules, self._size = contents, rules, 0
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
            if self._size > limits.CODE_BYTES:
                raise Refusal(f"has more code than the limit of {limits.CODE_BYTES // MB} MB")
        self._modules: dict[str, list[str]] = {}
        for path in sorted(self.texts):
            if names.kind(path) == "module":
                self._modules.setdefault(names.plain(path), []).append(path)

    def read(self, path: str) -> tuple[str, dict[str, str]]:
        data = self._contents.files[path]()
        is_notebook = names.kind(path) == "notebook"
        text, written = notebook_source(data, self._rules.module) if is_notebook else (_decode(data), {})
        self._size += len(text) + sum(map(len, written.values()))
        return text, written

    def helpers(self, module: str) -> dict[str, str]:
        """The files that it imports, directly or not: the name that Python looks for, and the path."""
        found: dict[str, str] = {}
        seen = {self._rules.module, *self._rules.given, *self._rules.libraries}
        waiting = [module] if len(self.texts) > 1 else []
        while waiting:
            for name in sorted(imported(self.texts[waiting.pop()]) - seen):
                seen.add(name)
                files = {n: p for n, p in self._find(name, names.folder(module)).items() if p != module}
                found |= files
                waiting += files.values()
        return dict(sorted(found.items()))

    def _find(self, name: str, root: str) -> dict[str, str]:
        """Beside the module, or else the one such file, which an LMS may have renamed `helpers-1.py`."""
        beside = {
            path.removeprefix(root): path
            for path in self.texts
            if path == f"{root}{name}.py" or (path.startswith(f"{root}{name}/") and path.endswith(".py"))
        }
        if beside or name in sys.stdlib_module_names:
            return beside
        similar = self._modules.get(name.lower(), [])
        similar = [path for path in similar if names.folder(path) == root] or similar
        return {f"{name}.py": similar[0]} if len({self.texts[path] for path in similar}) == 1 else {}

    def code(self, module: str) -> Code:
        helpers = {name: self.texts[path] for name, path in self.helpers(module).items()}
        return Code(names.base(module), self.texts[module], helpers)
