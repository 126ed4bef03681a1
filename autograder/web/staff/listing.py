"""Code as numbered, coloured lines, and the difference between two versions of a file."""

import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher

from markupsafe import Markup, escape
from pygments.lexers import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, String

LONGEST_COLOURED = 100_000  # characters
_COLOURS = {
    Keyword: "keyword",
    String: "string",
    Comment: "remark",
    Number: "literal",
    Name.Function: "definition",
    Name.Class: "definition",
}


@dataclass(frozen=True)
class ChangedLine:
    """One line of a difference."""

    change: str  # "added", "removed", "same", or "gap" for the lines left out
    number: int | None
    html: Markup


def coloured_lines(source: str) -> list[Markup]:
    """Returns each line of Python as HTML. Lines must end in a bare line feed."""
    source = source.rstrip("\n")
    if len(source) > LONGEST_COLOURED:
        return [visible(line) for line in source.split("\n")]
    lines: list[list[Markup]] = [[]]
    for _, kind, text in PythonLexer().get_tokens_unprocessed(source):
        colour = next((name for family, name in _COLOURS.items() if kind in family), "")
        for position, piece in enumerate(text.split("\n")):
            if position:
                lines.append([])
            html = visible(piece)
            lines[-1].append(Markup('<span class="{}">{}</span>').format(colour, html) if colour else html)
    return [Markup("").join(pieces) for pieces in lines]


def visible(text: str) -> Markup:
    """Escapes `text`, and marks the characters that look like nothing or like a plain space or quote."""
    if text.isascii() and text.isprintable():
        return escape(text)
    return Markup("").join(map(_character, text))


def difference(before: str, after: str) -> list[ChangedLine]:
    """Returns the lines that changed, with two lines around each change."""
    old, new = before.split("\n"), after.split("\n")
    lines: list[ChangedLine] = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(2):
        if lines:
            lines.append(ChangedLine("gap", None, Markup("…")))
        for change, old_start, old_end, new_start, new_end in group:
            if change != "equal":
                lines += [ChangedLine("removed", n + 1, visible(old[n])) for n in range(old_start, old_end)]
            kind = "same" if change == "equal" else "added"
            lines += [ChangedLine(kind, n + 1, visible(new[n])) for n in range(new_start, new_end)]
    return lines


def _character(character: str) -> Markup:
    name = unicodedata.name(character, "control character").lower()
    if character in "‘’“”−–":
        return Markup('<mark title="{}">{}</mark>').format(name, character)
    if character.isprintable() or character == "\t":
        return escape(character)
    return Markup('<mark title="{}">U+{}</mark>').format(name, f"{ord(character):04X}")
