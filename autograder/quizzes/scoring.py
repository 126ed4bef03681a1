"""A paper's score from its answers and staff's decisions, and how well each question worked."""

import statistics
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from .answers import Unreadable
from .items import Item, Mark

_FEWEST_FOR_DISCRIMINATION = 5


@dataclass(frozen=True)
class Marked:
    """One question of a paper, which is worth one point."""

    item: Item
    text: str
    late_text: str | None  # what reached the server after the time was up
    points: float | None  # none while it waits for staff
    hints: tuple[str, ...]
    doubt: str  # why it waits
    is_dropped: bool
    is_overridden: bool


def mark_paper(
    items: Sequence[Item],
    answers: Mapping[int, tuple[str, str | None]],
    overrides: Mapping[int, float],
    dropped: Collection[int],
) -> list[Marked]:
    """Marks each answer and late answer, by position. One that is in doubt gets no points, and no zero."""
    marked = []
    for position, item in enumerate(items):
        text, late = answers.get(position, ("", None))
        mark, late_mark = _mark(item, text), _mark(item, text if late is None else late)
        doubt = ""
        if mark is None:
            doubt = "cannot be read"
        elif late_mark is None or late_mark.credit > mark.credit:
            doubt = "was changed by a save that arrived after the time was up"
        points = overrides.get(position, None if doubt or not mark else mark.credit)
        hints, doubt = mark.hints if mark else (), doubt if points is None else ""
        marked.append(
            Marked(item, text, late, points, hints, doubt, position in dropped, position in overrides)
        )
    return marked


def _mark(item: Item, text: str) -> Mark | None:
    try:
        return item.mark(text)
    except Unreadable:
        return None


@dataclass(frozen=True)
class QuestionStatistics:
    """How one question worked, over the papers that are marked in full."""

    mean: float | None  # its difficulty: the share of its point that students earned
    discrimination: float | None  # the correlation of its points with those of the rest of the paper


def question_statistics(papers: Sequence[Sequence[Marked]], position: int) -> QuestionStatistics:
    """Sums up one question. A dropped question is no part of the rest of the paper."""
    whole = [paper for paper in papers if all(q.points is not None for q in paper)]
    own = [paper[position].points or 0 for paper in whole]
    rest = [sum(q.points or 0 for i, q in enumerate(p) if i != position and not q.is_dropped) for p in whole]
    varies = len(whole) >= _FEWEST_FOR_DISCRIMINATION and len(set(own)) > 1 and len(set(rest)) > 1
    return QuestionStatistics(
        statistics.fmean(own) if own else None, statistics.correlation(own, rest) if varies else None
    )
