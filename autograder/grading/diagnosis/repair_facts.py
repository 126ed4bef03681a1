"""Gathers the evidence that a repair is on the wrong line, and does not make up for a bug on another.

A step that is missing from one line can be put on the line before it or the line after. The true repair
tends to be the one after which the student's variables hold what the right answers' variables do.
"""

import ast
import math
from dataclasses import dataclass

from ...checkkit.trusted.listing import ListedFunction
from .candidates import Candidate
from .liveness import abandoned
from .parting import Comparison
from .phrases import pairs, tokens
from .suspects import Suspects
from .syntax import NAME, statements, written


@dataclass(frozen=True)
class Repair:
    """A candidate that passes, its function, and how that function's values compare with the right ones."""

    candidate: Candidate
    mended: ListedFunction
    after: Comparison
    is_moved: bool  # from the line where it was found, to one that it went round


def options(repairs: list[Repair], suspects: Suspects, untried: float) -> list[dict[str, float]]:
    """Gives the facts of each repair, and last those of a bug on a line that has none.

    `untried` is as `Rivals.untried` gives it.
    """
    found = [_of_edit(repair, suspects) | _of_values(repair, suspects.probe.comparison) for repair in repairs]
    rest = {"another line": 1.0, "chance of an untried edit": math.log(max(untried, 0) + 1e-3)}
    blank = dict.fromkeys([*found[0], *rest], 0.0)
    return [blank | facts for facts in [*found, rest]]


def _of_edit(repair: Repair, suspects: Suspects) -> dict[str, float]:
    """Taking something away is evidence that the line was wrong. Almost any line can have more put on it."""
    draft, edit = repair.candidate.draft, repair.candidate.edit
    own = [(doubt, s) for doubt, s in suspects.ranked if s.material.draft.function is draft.function]
    doubt, suspect = min(own, key=lambda one: abs(one[1].place.node.lineno - edit.line))
    statement, phrases, comparison = suspect.place.node, suspect.material.phrases, suspects.probe.comparison
    old, new = draft.token_counts(edit)
    added, removed = (new - old).total(), (old - new).total()
    head = draft.edited_head(statement, edit)
    line, mended = tokens(draft.head(statement)), tokens(head or edit.text)
    dropped = set(line).intersection(draft.locals).difference(mended, draft.parameters) if head else ()
    words = [token for token in set(mended).difference(line, draft.locals) if token.isidentifier()]
    strange = len(pairs(mended) - phrases.pairs) - len(pairs(line) - phrases.pairs)
    is_return = isinstance(statement, ast.Return)
    return {
        "doubt of its line": doubt,
        "moved from another line": repair.is_moved,
        "adds a line": edit.change != "changed",
        "tokens added": math.log(1 + added),
        "tokens removed": math.log(1 + removed),
        "swaps a token or two": 0 < added <= 2 and 0 < removed <= 2,
        "adds a branch or a loop": any(
            new[word] and not old[word] for word in ("if", "for", "and", "lambda")
        ),
        "words brought in": min(len(words), 3),
        "variables dropped": len(dropped),
        "drops a helper": bool(suspects.dropped_by(draft, edit)),
        "goes round a value that differs": any(comparison.differs(s.value) for s in abandoned(draft, edit)),
        "becomes a right answer's line": phrases.is_line(mended) and not phrases.is_line(line),
        "strange pairs gained": max(-3, min(3, strange)),
        "a return": is_return,
        "returns a name that agrees": is_return and len(line) == 1 and suspect.facts["agrees"],
        "view that is changed": suspect.facts["view that is changed"],
        "only starts a variable": suspect.facts["only starts a variable"],
    }


def _of_values(repair: Repair, before: Comparison) -> dict[str, float]:
    after, draft, edit = repair.after, repair.candidate.draft, repair.candidate.edit
    old, new = ([place.node for place in statements(node)] for node in (draft.node, repair.mended.node))
    last_above = edit.line - (edit.change == "added before")
    by_old_line = {s.lineno - (len(new) - len(old)) * (s.lineno > last_above): s for s in new}
    both = [(s, by_old_line[s.lineno]) for s in old if s.lineno in by_old_line and after is not before]
    here = [(a, b) for a, b in both if a.lineno == edit.line]
    read = {name for a, _ in here for name in NAME.findall(draft.head(a))}
    feeding = [b for a, b in both if a.lineno < edit.line and written(a) & read]
    return {
        "its line agreed": any(before.statement_agrees(a) for a, _ in here),
        "its variable comes to be held": any(after.is_held(b) and not before.is_held(a) for a, b in here),
        "spoils a value": any(before.statement_agrees(a) and after.statement_differs(b) for a, b in both),
        "no longer fits its name": any(
            before.fits_its_name(a) and not after.fits_its_name(b) for a, b in both
        ),
        "leaves a name misused": any(map(after.belies_its_name, feeding)),
    }
