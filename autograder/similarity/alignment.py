"""Lines up two pieces of work, function by function or paragraph by paragraph."""

from collections import Counter
from dataclasses import dataclass

from ..course.work import Work
from .leads import ClassLeads, Lead
from .profiles import GivenWork, Passage
from .search import Match

MOST_PASSAGES = 200
_LEAST_SHARE = 0.25


@dataclass(frozen=True)
class ShownPassage:
    """A function or a paragraph as it is shown: each line's number, its text, and whether it matches."""

    name: str
    file: str
    lines: list[tuple[int, str, bool]]


@dataclass(frozen=True)
class AlignedPair:
    """A passage of the student's, beside the closest in the other work."""

    own: ShownPassage
    theirs: ShownPassage
    share: float  # of the features of the shorter
    ways: int  # how many forms the class and the known sources gave this function


@dataclass(frozen=True)
class Alignment:
    """Two works side by side, with the longest matches first."""

    pairs: list[AlignedPair]
    unmatched: list[str]  # the student's passages that resemble none of the other's


def align(
    given: GivenWork, work: Work, other: Work, found: ClassLeads, lead: Lead, match: Match
) -> Alignment:
    """Lines up a student's `work` with the `other` side of their match."""
    own = given.own_passages(work, lead.medium)[:MOST_PASSAGES]
    theirs = [
        (p, _features(p)) for p in given.own_passages(other, lead.medium, match.is_known)[:MOST_PASSAGES]
    ]
    pairs, unmatched = [], []
    for passage in own:
        mine = _features(passage)
        closest, its = max(
            theirs, key=lambda p: len(mine & p[1]) / len(mine | p[1]), default=(passage, set())
        )
        shared = mine & its
        if len(shared) < _LEAST_SHARE * len(mine | its):
            unmatched.append(passage.name)
            continue
        pair = AlignedPair(
            own=_shown(passage, shared),
            theirs=_shown(closest, shared),
            share=len(shared) / min(len(mine), len(its)),
            ways=found.ways.get(passage.name, 0),
        )
        pairs.append((len(shared) * pair.share, pair))
    return Alignment([pair for _, pair in sorted(pairs, key=lambda entry: -entry[0])], unmatched)


def _features(passage: Passage) -> set[int]:
    return {feature for feature, _ in passage.features}


def _shown(passage: Passage, shared: set[int]) -> ShownPassage:
    """Marks each line most of whose features are shared. The docstring, which the stub gave, is left out."""
    balance: Counter[int] = Counter()
    for feature, line in passage.features:
        balance[line] += 1 if feature in shared else -1
    lines = [
        (number, text, balance[number] > 0)
        for number, text in enumerate(passage.lines, passage.first)
        if number not in passage.docstring
    ]
    return ShownPassage(passage.name, passage.file, lines)
