"""Fingerprints of the code that a student wrote, blind to names, comments and layout."""

import builtins
import keyword
import re
import sys
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ..checkkit.protocol.rules import Code

Hashes = NDArray[np.uint32]

PASSAGE = 25  # characters of filtered code in a fingerprint, as in copydetect
WINDOW = 6  # any shared run of PASSAGE + WINDOW - 1 characters gives a shared fingerprint
MOST_LINES = 2000
LONGEST_LINE = 300
_STRING = r"""'[^'\n]*'|"[^"\n]*\""""
_COMMENT_OR_DOCSTRING = re.compile(r"""#[^\n]*|\"{3}.*?\"{3}|'{3}.*?'{3}|""" + f"({_STRING})", re.DOTALL)
_TOKEN = re.compile(rf"({_STRING})|([^\W\d]\w*)|(\S)")
_LANGUAGE = {*keyword.kwlist, *dir(builtins)}


@cache
def _copydetect() -> ModuleType:
    """`copydetect.utils`, without the package's `__init__`, which spends over a second on matplotlib."""
    installed = find_spec("copydetect")
    assert installed and installed.submodule_search_locations
    bare = ModuleSpec("_copydetect", None)
    bare.submodule_search_locations = installed.submodule_search_locations
    sys.modules[bare.name] = module_from_spec(bare)
    return import_module(f"{bare.name}.utils")


def _filtered(line: str) -> str:
    """Names become V and strings S, as in copydetect, whose own lexer would take 30 ms a file."""
    return "".join(
        "S" if string else name if name in _LANGUAGE else "V" if name else other
        for string, name, other in _TOKEN.findall(line)
    )


def files_of(code: Code) -> list[tuple[str, str]]:
    """Each file's name and text, the module first, with lines ending as Python counts them."""
    files = [(code.filename, code.source), *code.helpers.items()]
    return [(name, text.replace("\r\n", "\n").replace("\r", "\n")) for name, text in files]


def _bare_lines(text: str) -> list[str]:
    text = _COMMENT_OR_DOCSTRING.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    return [line.strip()[:LONGEST_LINE] for line in text.split("\n")]


def _hashes(text: str) -> Hashes:
    """Not copydetect's `hash()`, which would choose other fingerprints in every process."""
    data = text.encode("ascii", "replace")
    return np.array([crc32(data[i : i + PASSAGE]) for i in range(len(data) - PASSAGE + 1)], np.uint32)


@dataclass(frozen=True)
class OwnCode:
    """What is left of a submission without the handout: filtered lines by (file, line) number."""

    lines: dict[tuple[int, int], str]

    @property
    def text(self) -> str:
        return "".join(self.lines.values())

    def lines_with(self, fingerprints: Hashes) -> set[tuple[int, int]]:
        """The lines that lie mostly inside the given fingerprints."""
        covered = np.zeros(len(self.text), bool)
        for start in np.flatnonzero(np.isin(_hashes(self.text), fingerprints)):
            covered[start : start + PASSAGE] = True
        parts = np.split(covered, np.cumsum([len(line) for line in self.lines.values()]))
        return {place for place, part in zip(self.lines, parts) if 2 * part.sum() > len(part)}


class GivenCode:
    """The code that every student was given, which is no evidence of anything."""

    def __init__(self, sources: list[str]) -> None:
        lines = [line for source in sources for line in _bare_lines(source) if line]
        self._lines = {"", *lines}
        self._hashes = set(_hashes("".join(map(_filtered, lines))).tolist())

    def own_code(self, code: Code) -> OwnCode:
        """Functions are sorted by their code, as they are so short that most passages span two."""
        lines = (
            ((file, number), line)
            for file, (_, text) in enumerate(files_of(code))
            for number, line in enumerate(_bare_lines(text), 1)
        )
        functions: list[dict[tuple[int, int], str]] = [{}]
        room = MOST_LINES
        for place, line in lines:
            if line.startswith("def "):
                functions.append({})
            if room and line not in self._lines:
                functions[-1][place], room = _filtered(line), room - 1
        functions.sort(key=lambda function: "".join(function.values()))
        return OwnCode({place: line for function in functions for place, line in function.items()})

    def fingerprints(self, own: OwnCode) -> Hashes:
        chosen, _ = _copydetect().winnow(_hashes(own.text), WINDOW)
        return np.array([value for value in chosen.tolist() if value not in self._hashes], np.uint32)
