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
from .syntax import NAME, own_nodes, statements, written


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
    draft, edit = repair.candidate.draft, repair.candidate.edit
    own = [(doubt, s) for doubt, s in suspects.ranked if s.material.draft.function is draft.function]
    doubt, suspect = min(own, key=lambda one: abs(one[1].place.node.lineno - edit.line))
    statement = suspect.place.node
    old, new = tokens(draft.text[edit.start : edit.end]), tokens(edit.text)
    common = sum(min(old.count(token), new.count(token)) for token in set(old))
    unused = abandoned(draft, edit)
    line = tokens(draft.head(statement))
    added, removed = len(new) - common, len(old) - common
    phrases, start = suspect.material.phrases, draft.span(statement)[0]
    head = draft.head(statement)
    is_within = start <= edit.start <= edit.end <= start + len(head) and edit.change == "changed"
    mended = tokens(
        head[: edit.start - start] + edit.text + head[edit.end - start :] if is_within else edit.text
    )
    dropped = (
        set(line).intersection(draft.locals).difference(mended, draft.parameters) if is_within else set()
    )
    brought = set(mended).intersection(draft.locals).difference(line)
    called = [token for token in set(mended).difference(line, draft.locals) if token.isidentifier()]
    facts = suspect.facts
    return {
        "doubt of its line": doubt,
        "doubt of its edit": repair.candidate.surprise,
        "cost": edit.cost,
        "only removes": not added and removed > 0,
        "swaps a token or two": 0 < added <= 2 and 0 < removed <= 2,
        "only adds": added > 0 and not removed,
        "rewrites": added > 3 and removed > 1,
        "adds much": added > 6,
        "adds a branch or a loop": any(
            word in new and word not in old for word in ("if", "for", "and", "lambda")
        ),
        "drops a variable": len(dropped),
        "variables brought in": min(len(brought), 3),
        "words brought in": min(len(called), 3),
        "deletes the line": edit.text == "pass",
        "spoils a right answer's line": facts["a right answer's expression"]
        and mended not in phrases.expressions,
        "becomes a right answer's line": phrases.is_line(mended) and not facts["a right answer's line"],
        "strange pairs gained": max(
            -3, min(3, len(pairs(mended) - phrases.pairs) - len(pairs(line) - phrases.pairs))
        ),
        "returns what agrees": len(line) == 1 and isinstance(statement, ast.Return) and facts["agrees"],
        "lone name": len(line) == 1 and line[0] in draft.locals,
        "wraps the whole": bool(written(statement))
        and not removed
        and " ".join(line) in " ".join(mended)
        and len(line) > 1,
        "another line is idle": any(
            s.facts["discards a value"] or s.facts["second name"] for _, s in own if s is not suspect
        ),
        "discards a value": facts["discards a value"],
        "view that is changed": facts["view that is changed"],
        "raises": facts["raises"],
        "constant moves from 0": old == ("0",) and new == ("1",),
        "moved from another line": repair.is_moved,
        "adds a line": edit.change != "changed",
        "tokens added": math.log(1 + len(new) - common),
        "tokens removed": math.log(1 + len(old) - common),
        "length before": math.log(1 + len(line)),
        "length after": math.log(1 + max(len(line) + len(new) - len(old), 0)),
        "goes round a line": bool(unused),
        "goes round a value that differs": any(suspects.probe.comparison.differs(s.value) for s in unused),
        "drops a helper": any(name in old and name not in new for name in draft.helpers),
        "reads an unread variable": not draft.unread.isdisjoint(new),
        "a return": isinstance(statement, ast.Return),
        "a test or a loop": hasattr(statement, "body"),
        "second name": suspect.facts["second name"],
        "only starts a variable": suspect.facts["only starts a variable"],
        "in a helper": suspect.facts["in a helper"],
    }


def _of_values(repair: Repair, before: Comparison) -> dict[str, float]:
    after, edit, original = repair.after, repair.candidate.edit, repair.candidate.draft.function
    old, new = ([place.node for place in statements(f.node)] for f in (original, repair.mended))
    last_above = edit.line - (edit.change == "added before")
    by_old_line = {s.lineno - (len(new) - len(old)) * (s.lineno > last_above): s for s in new}
    pairs = [(s, by_old_line[s.lineno]) for s in old if s.lineno in by_old_line and after is not before]
    here = [(a, b) for a, b in pairs if a.lineno == edit.line]
    elsewhere = [(a, b) for a, b in pairs if a.lineno != edit.line]
    elsewhere += [(p.node, p.node) for f in before.functions if f is not original for p in statements(f.node)]
    partings = [statement for _, statement in before.partings()]
    read = {name for a, _ in here for name in NAME.findall(repair.candidate.draft.head(a))}
    feeding = [b for a, b in elsewhere if a.lineno < edit.line and written(a) & read]
    assigning = [(a, b) for a, b in here if written(a)]
    return {
        "leaves a parting": any(a in partings and after.statement_differs(b) for a, b in elsewhere),
        "its line comes to agree": any(
            not before.statement_agrees(a) and after.statement_agrees(b) for a, b in here
        ),
        "its line agreed": any(before.statement_agrees(a) for a, _ in here),
        "its line still differs": any(after.statement_differs(b) for _, b in here),
        "its variable was held": any(before.is_held(a) for a, _ in assigning),
        "its variable comes to be held": any(
            after.is_held(b) and not before.is_held(a) for a, b in assigning
        ),
        "its variable is no longer held": any(
            before.is_held(a) and not after.is_held(b) for a, b in assigning
        ),
        "comes to fit its name": any(
            after.fits_its_name(b) and not before.fits_its_name(a) for a, b in here + elsewhere
        ),
        "no longer fits its name": any(
            before.fits_its_name(a) and not after.fits_its_name(b) for a, b in here + elsewhere
        ),
        "leaves a name misused": any(after.belies_its_name(b) for b in feeding),
        "reads what is not held": any(after.statement_agrees(b) and not after.is_held(b) for b in feeding),
        "spoils a value": any(
            before.statement_agrees(a) and after.statement_differs(b) for a, b in here + elsewhere
        ),
        "idles an operation": any(_idle(after, b) > _idle(before, a) for a, b in elsewhere),
        "stops a line running": any(_ran(before, a) and not _ran(after, b) for a, b in elsewhere),
    }


def _idle(comparison: Comparison, statement: ast.stmt) -> int:
    return sum(map(comparison.is_idle, own_nodes(statement)))


def _ran(comparison: Comparison, statement: ast.stmt) -> bool:
    return any(comparison.matches(node) or comparison.differs(node) for node in own_nodes(statement))
