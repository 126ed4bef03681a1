"""Measures how much a line reads like the right answers' lines, by its pairs of neighbouring tokens."""

import re
from collections.abc import Collection, Iterable
from itertools import pairwise

Tokens = tuple[str, ...]

_TOKEN = re.compile(r"\d*\.?\d+(?:e-?\d+)?|(?:self\.)?\w+|\*\*|//|[-+*/<>=!]=|[-+*/@<>&|~:%\[\]]")
_START = re.compile(r"\s*(?:\(?[\w., ]+\)? = |return\b|(?:el)?if\b|while\b|for\b.*?\bin\b)")
_SILENT = frozenset(("np", "numpy", "math", "float", "linalg", "axis"))
_SYNONYMS = {"0.0": "0", "1.0": "1", "2.0": "2", "newaxis": "None", "dot": "@", "absolute": "abs"}


def tokens(text: str) -> Tokens:
    """Splits a line or an expression, leaving out brackets, prefixes, and the names that it assigns to."""
    start = _START.match(text)
    found = _TOKEN.findall(text, start.end() if start else 0)
    return tuple([_SYNONYMS.get(token, token) for token in found if token not in _SILENT])


def pairs(line: Tokens) -> set[tuple[str, str]]:
    """Gives the pairs of neighbouring tokens. A lone token pairs with nothing."""
    return set(pairwise(line)) if len(line) > 1 else {("", token) for token in line}


def outline(line: Tokens, variables: Collection[str]) -> Tokens:
    """Puts one sign in place of every variable."""
    return tuple(["_" if token in variables else token for token in line])


class Phrases:
    """What the right answers say in one function: `spelt` in the student's names, and as `outlines`."""

    def __init__(self, spelt: Iterable[Tokens], lines: Iterable[Tokens], outlines: Iterable[Tokens]) -> None:
        self.expressions, self.outlines = set(spelt), set(outlines)
        self._lines = {line: pairs(line) | set(zip(line)) for line in lines}
        self.pairs = {pair for line in self.expressions for pair in pairs(line)}
        self.outline_pairs = {pair for line in self.outlines for pair in pairs(line)}

    def is_line(self, line: Tokens) -> bool:
        """Tells whether a right answer has that very line."""
        return line in self._lines

    def extends(self, line: Tokens) -> bool:
        """Tells whether a right answer has a line's tokens in order, and up to four more."""
        longer = (iter(other) for other in self._lines if 0 < len(other) - len(line) <= 4)
        return len(line) > 2 and any(all(token in rest for token in line) for rest in longer)

    def likeness(self, line: Tokens) -> float:
        """Gives the share of tokens and pairs that a line has in common with the nearest other one."""
        own = pairs(line) | set(zip(line))
        shares = (len(own & other) / len(own | other) for other in self._lines.values() if other != own)
        return max(shares, default=0)
