"""Repairs what copying, pasting and merging do to a file. Every line keeps its number."""

import re
import textwrap
from dataclasses import dataclass, field

from ..protocol.statements import parses
from .text import place

_SPACES = "\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
_INVISIBLE = "\xad\u200b\u200c\u200d\u200e\u200f\u2028\u2029\u202a\u202c\u2060\ufeff"
_LOOK_ALIKES = dict(zip("−–—∗×，：；（）［］＝“”‘’", "---**,:;()[]=\"\"''", strict=True))
_PLAIN = dict.fromkeys(_SPACES, " ") | dict.fromkeys(_INVISIBLE, "") | _LOOK_ALIKES
_ODD = f"[{''.join(_PLAIN)}]"

# A closing quote is optional, so that no pattern is tried twice on a long unfinished string.
_SHORT_STRING = r""""(?:\\.|[^\\"\n])*+"?|'(?:\\.|[^\\'\n])*+'?"""
_LONG_STRING = r"""\"{3}(?:\\.?|[^\\"]|"(?!""))*+(?:"{3})?|'{3}(?:\\.?|[^\\']|'(?!''))*+(?:'{3})?"""
_PIECE = re.compile(
    rf"#[^\n]*|(?P<formatted>\b(?:[fF][rR]?|[rR][fF]))?(?:{_LONG_STRING}|{_SHORT_STRING})"
    rf"|(?P<curly>[“”][^“”\"\n]{{1,500}}[“”]|‘[^‘’'\n]{{1,500}}’)|(?P<odd>{_ODD})",
    re.DOTALL,
)
_FIELD = re.compile(r"\{\{|\{[^{}]*")
_IN_FIELD = re.compile(rf"{_SHORT_STRING}|:[^\]]{{0,40}}$|(?P<odd>{_ODD})")
_MARKER = re.compile(r"([<|=>])\1{6}(?: .*)?")
_UNWRITTEN = re.compile(r"pass|\.\.\.|raise NotImplementedError.*")


@dataclass
class Repair:
    """A file's text after repair. `doubts` are guesses, which a person should look at."""

    text: str
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def repair(path: str, source: str) -> Repair:
    """Mends a file that Python would refuse. One that it accepts comes back as it is."""
    result = Repair(source)
    if not source.isascii():
        _replace_odd_characters(path, result)
    lines = result.text.split("\n")
    has_markers = any(map(_MARKER.fullmatch, lines))
    if not (has_markers or "\t" in source or source.lstrip("\n").startswith(" ")) or parses(result.text):
        return result
    if has_markers:
        _resolve_conflicts(path, lines, result)
    _mend_indentation(path, result)
    return result


def _replace_odd_characters(path: str, result: Repair) -> None:
    def mend_character(match: re.Match[str]) -> str:
        return _PLAIN.get(match["odd"], match[0])

    def mend(match: re.Match[str]) -> str:
        text = match[0]
        if match["formatted"]:
            return _FIELD.sub(lambda braces: _IN_FIELD.sub(mend_character, braces[0]), text)
        if match["curly"]:
            return _PLAIN[text[0]] + text[1:-1] + _PLAIN[text[-1]]
        return mend_character(match)

    mended = _PIECE.sub(mend, result.text)
    pairs = enumerate(zip(result.text.split("\n"), mended.split("\n"), strict=True), 1)
    if changed := [number for number, (old, new) in pairs if old != new]:
        others = f", and on {len(changed) - 1} more" if len(changed) > 1 else ""
        result.notes.append(
            f"Repaired {place(path, mended, changed[0])}{others}: no-break spaces, curly quotes or the like "
            "were read as their plain forms. Retype them, as Python itself refuses them."
        )
        result.text = mended


def _resolve_conflicts(path: str, lines: list[str], result: Repair) -> None:
    """Keeps one side of each conflict, and empties the other side's lines and the markers."""
    markers = [(index, line[0]) for index, line in enumerate(lines) if _MARKER.fullmatch(line)]
    kinds = "".join(kind for _, kind in markers)
    guessed = []
    for found in re.finditer(r"<\|?=>|.", kinds):
        rows = [index for index, _ in markers[found.start() : found.end()]]
        dropped = set(rows)
        if len(rows) > 1:
            ours, theirs = range(rows[0] + 1, rows[1]), range(rows[-2] + 1, rows[-1])
            kept, certain = _choose_side(lines, ours, theirs)
            dropped = set(range(rows[0], rows[-1] + 1)) - set(kept)
        else:
            certain = "=" not in kinds  # half a conflict may leave both sides in the file
        if not certain:
            guessed.append(rows[0] + 1)
        for index in dropped:
            lines[index] = ""
    result.text = "\n".join(lines)
    if guessed:
        result.doubts.append(
            f"{place(path, result.text, guessed[0])} has an unresolved merge conflict whose sides differ, "
            "so the code that ran is a guess. Keep the side that you mean, and delete the marker lines."
        )
    else:
        where = place(path, result.text, markers[0][0] + 1)
        result.notes.append(f"Repaired {where}: the markers of a merge conflict were ignored. Delete them.")


def _choose_side(lines: list[str], ours: range, theirs: range) -> tuple[range, bool]:
    """Gives the side to keep, and whether the choice is certain."""
    first, second = _code_lines(lines, ours), _code_lines(lines, theirs)
    if first == second or (first and _is_unwritten(second)):
        return ours, True
    if second and _is_unwritten(first):
        return theirs, True
    return ours if first else theirs, False


def _code_lines(lines: list[str], side: range) -> list[str]:
    text = _PIECE.sub(lambda m: "" if m[0].startswith("#") else m[0], "\n".join(lines[i] for i in side))
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _is_unwritten(code: list[str]) -> bool:
    return len(code) == 1 and bool(_UNWRITTEN.fullmatch(code[0].strip()))


def _mend_indentation(path: str, result: Repair) -> None:
    if parses(result.text):
        return
    if parses(dedented := textwrap.dedent(result.text)):
        result.text = dedented
        result.notes.append(f"Repaired {path}: the whole file is indented. Move it to the margin.")
        return
    readings = [text for width in (4, 8, 2) if parses(text := _expand_tabs(result.text, width))]
    if not readings:
        return
    result.text = readings[0]
    if len({tuple(_depths(text)) for text in readings}) == 1:
        result.notes.append(f"Repaired {path}: it is indented with both tabs and spaces. Use only spaces.")
    else:
        result.doubts.append(
            f"{path} is indented with both tabs and spaces, and its meaning depends on the width of a tab, "
            "so the code that ran is a guess. Use only spaces."
        )


def _expand_tabs(text: str, width: int) -> str:
    return re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(width), text)


def _depths(text: str) -> list[int]:
    """Gives how many blocks deep each line is."""
    open_blocks: list[int] = []
    depths = []
    for indent in re.findall(r"(?m)^( *+)[^\s#]", text):
        while open_blocks and open_blocks[-1] >= len(indent):
            open_blocks.pop()
        depths.append(len(open_blocks))
        open_blocks.append(len(indent))
    return depths
