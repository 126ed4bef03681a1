"""Makes the edits of one statement, and gathers the evidence on each by the names in `weights.toml`."""

import ast
import math
import re
from functools import cache, cached_property
from itertools import chain
from typing import Any

from .borrowings import borrowings, transplants
from .donors import Piece
from .draft import Edit
from .liveness import abandoned
from .phrases import outline, pairs, tokens
from .repairs import repairs
from .suspects import Suspect, Suspects
from .syntax import own_nodes

_PLAIN = str.maketrans("'", '"', "() ")
_KEEPS_VALUE = re.compile(r"\.copy\(\)|dtype=float")


class EditFacts:
    """One statement's edits. Weighing them costs more than making them, so the plainest can go first."""

    def __init__(self, suspects: Suspects, suspect: Suspect) -> None:
        self._suspect, self._comparison = suspect, suspects.probe.comparison
        draft = self._draft = suspect.material.draft
        phrases = self._phrases = suspect.material.phrases
        statement = suspect.place.node
        self._start, self._head = draft.span(statement)[0], draft.head(statement)
        self._locals = set(draft.locals)
        self._line = tokens(self._head)
        self._pairs, self._outline_pairs = pairs(self._line), pairs(outline(self._line, self._locals))
        self._known, self._strange = self._pairs & phrases.pairs, self._pairs - phrases.pairs
        self._undefined = self._locals - draft.defined_at(statement)
        self._own = set(self._line) & self._locals - set(draft.parameters)
        self._unread = draft.unread - set(self._line)
        self._calls = {function.node.name for function in suspects.functions} & set(self._line)
        self._nodes = [
            (*draft.span(node), node) for node in own_nodes(statement) if isinstance(node, ast.expr)
        ]
        self._wants_a_copy = any(
            suspect.facts[fact] for fact in ("view that is changed", "changes an argument")
        )
        self._site = cache(self._at)
        self._seen: dict[tuple[str, str], dict[str, Any]] = {}

    @cached_property
    def _made(self) -> list[tuple[Edit, Piece | None]]:
        """Its edits, dearest first, each with the piece of a right answer that it puts in."""
        draft, place = self._draft, self._suspect.place
        own = ((edit, None) for edit in chain(repairs(draft, place), transplants(draft, place)))
        made = chain(own, borrowings(draft, place, self._suspect.material.pieces))
        return sorted(made, key=_plainness)[::-1]

    def take(self, dearest: float = math.inf) -> tuple[list[Edit], list[dict[str, float]]]:
        """Returns the new edits that cost no more than `dearest`, and the facts of each."""
        edits, facts = [], []
        while self._made and _plainness(self._made[-1]) <= dearest:
            edit, piece = self._made.pop()
            if edit.text.startswith("(") and _is_same(
                edit.text[1:-1], self._draft.text[edit.start : edit.end]
            ):
                continue
            text = self._draft.edited_head(self._suspect.place.node, edit) or edit.text
            key = (edit.change, text.replace(" ", "") or text)  # only spaces are a change of depth
            if key in self._seen:
                self._seen[key]["a right answer has it too"] |= piece is not None
            elif found := self._facts(edit, piece, text):
                self._seen[key] = found
                edits.append(edit)
                facts.append(found)
        return edits, facts

    def _facts(self, edit: Edit, piece: Piece | None, text: str) -> dict[str, float]:
        """Returns nothing for an edit that reads a variable before it has a value."""
        phrases, is_added = self._phrases, edit.change != "changed"
        is_moved = not is_added and text is edit.text and edit.start != self._start
        line = self._line if is_moved else tokens(text)
        words = set(line)
        if edit.text.startswith("(") and not words.isdisjoint(self._undefined) and " for " not in text:
            return {}
        new, plain = pairs(line), outline(line, self._locals)
        gained = new - self._pairs
        known = len(gained & phrases.pairs)
        lost = set() if is_added else self._own - words
        old, kind, inside_right, is_right, is_first_wrong = self._site(edit.start, edit.end)
        keeps, copies = old in edit.text, _KEEPS_VALUE.search(edit.text) is not None
        growth = len(line) - len(self._line) * (not is_added)
        return {
            "cost": edit.cost,
            "borrowed": piece is not None,
            "a right answer has it too": False,
            "doubt of its spelling": piece.cost if piece else 0,
            "a value that is missing": bool(piece and piece.is_missing),
            "adds a line": is_added,
            "moves a line": is_moved,
            "changes only what is assigned to": line == self._line and not is_moved,
            "becomes a right answer's line": not is_moved and phrases.is_line(line),
            "becomes a right answer's expression": not is_moved and line in phrases.expressions,
            "becomes a right answer's outline": not is_moved and plain in phrases.outlines,
            "known pairs gained": min(known, 4),
            "strange pairs gained": min(len(gained) - known, 4),
            "gains no strange pair": known == len(gained) > 0,
            "known pairs lost": 0 if is_added else min(len(self._known - new), 4),
            "strange pairs lost": 0 if is_added else min(len(self._strange - new), 4),
            "strange in outline": not pairs(plain) - self._outline_pairs <= phrases.outline_pairs,
            "longer": min(max(growth, 0), 12),
            "shorter": min(max(-growth, 0), 12),
            "reads an unread variable": not words.isdisjoint(self._unread),
            "variables dropped": len(lost),
            "abandons a line": bool(lost and abandoned(self._draft, edit)),
            "drops a call": not is_added and not self._calls <= words,
            "another kind of value": bool(piece and piece.kind and kind and piece.kind != kind),
            "a lone name or number": len(line) == 1 < len(self._line),
            "replaces the whole": len(old) > len(self._head) // 2
            and not keeps
            and 2 * len(gained) > len(new),
            "inside a part that agrees": inside_right and not copies,
            "replaces a part that agrees": is_right and not keeps,
            "wraps a part that agrees": is_right and keeps,
            "at the first part that differs": is_first_wrong,
            "copies what is changed": copies and self._wants_a_copy,
        }

    def _at(self, start: int, end: int) -> tuple[str, str, bool, bool, bool]:
        """Gives the text and kind there, and if it is in a part that agrees, is one, or differs first."""
        comparison = self._comparison
        around = sorted(
            (b - a, i, node) for i, (a, b, node) in enumerate(self._nodes) if a <= start < end <= b
        )
        exact = [node for length, _, node in around if length == end - start]
        differing = next((node for _, _, node in around if comparison.differs(node)), None)
        return (
            self._draft.text[start:end],
            self._draft.kind(exact[0]) if exact else "",
            any(comparison.agrees(node) for _, _, node in around if node not in exact),
            any(map(comparison.agrees, exact)),
            differing is not None and sum(map(comparison.differs, ast.walk(differing))) == 1,
        )


def _plainness(made: tuple[Edit, Piece | None]) -> float:
    """An edit's cost, less an allowance for having come from a right answer."""
    return made[0].cost - (made[1] is not None)


def _is_same(new: str, old: str) -> bool:
    if new.translate(_PLAIN) != old.translate(_PLAIN):
        return False
    try:
        return ast.dump(ast.parse(f"_[{new}]")) == ast.dump(ast.parse(f"_[{old}]"))
    except SyntaxError:
        return False
