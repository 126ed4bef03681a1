"""Each student's score in a sitting, computed whenever it is asked for, and the sitting's column."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta

from django.utils import timezone

from ...course import Course
from ...course.config import OutsideColumn
from ...db import models
from ...policy.totals import TermCell
from ...quizzes.scoring import Marked, mark_paper
from ..term import Term
from .sittings import Paper, Sitting, items_of, sittings, standing_decisions
from .taking import seconds_left

NOT_SAT = TermCell("held", held_for="They have not sat it. Give a make-up or a score, or excuse them.")


@dataclass(frozen=True)
class Score:
    """How the paper that counts for one student stands."""

    paper: Paper
    questions: list[Marked]
    cell: TermCell
    is_overridden: bool = False

    @property
    def is_over(self) -> bool:
        """Whether they have sat it, and can no longer answer."""
        return self.paper.started_at is not None and not seconds_left(self.paper)


def scores(sitting: Sitting, people: list[int] | None = None) -> dict[int, Score]:
    """Returns the score of each of these students who has a paper, or of all, by enrolment."""
    chosen = sitting.papers() if people is None else sitting.papers().filter(enrolment__in=people)
    papers = {paper.enrolment_id: paper for paper in chosen}
    answers: dict[int, dict[int, tuple[str, str | None]]] = defaultdict(dict)
    rows = models.PaperAnswer.objects.filter(paper__in=chosen.order_by())
    for id, position, text, late in rows.values_list("paper", "position", "text", "late_text"):
        answers[id][position] = text, late
    decided = {key: decision.value or 0 for key, decision in standing_decisions(sitting).items()}
    positions, found = range(len(sitting.row.problems)), {}
    dropped = {i for i in positions if ("drop", None, i) in decided}
    out_of, weight = len(positions) - len(dropped), sitting.config.weight
    for person, paper in papers.items():
        overrides = {i: decided[key] for i in positions if (key := ("points", paper.pk, i)) in decided}
        marked = mark_paper(items_of(paper), answers[paper.pk], overrides, dropped)
        counted = {number: question for number, question in enumerate(marked, 1) if not question.is_dropped}
        share = decided.get(("score", paper.pk, None))
        if ("excuse", paper.pk, None) in decided:
            cell = TermCell("excused")
        elif share is not None:
            cell = TermCell(
                "counted" if share or paper.started_at else "missing", share * out_of, out_of, weight
            )
        elif not paper.started_at:
            cell = NOT_SAT
        elif seconds_left(paper):
            cell = TermCell("held", held_for="They are sitting it now.")
        elif doubts := [f"The answer to question {n} {q.doubt}." for n, q in counted.items() if q.doubt]:
            cell = TermCell("held", held_for=" ".join(doubts))
        else:
            cell = TermCell("counted", sum(q.points or 0 for q in counted.values()), out_of, weight)
        cell = replace(cell, score=cell.score and round(cell.score, 4))
        found[person] = Score(paper, marked, cell, share is not None)
    return found


def released_score(sitting: Sitting, person: int) -> Score | None:
    """Returns a score only if its student may see it. It has no questions unless they have sat them."""
    score = scores(sitting, [person]).get(person) if sitting.row.released_at else None
    if score and not score.is_over:
        return replace(score, questions=[]) if score.cell.state != "held" else None
    return score


def may_ask_for_regrade(term: Term, sitting: Sitting, score: Score) -> bool:
    """Says whether the window is open. It starts at release, or when a later paper ends."""
    released, ended = sitting.row.released_at, score.paper.ends_at
    window = timedelta(days=term.course.config.regrade_days)
    return bool(released and ended and not term.is_past and timezone.now() < max(released, ended) + window)


def has_begun(sitting: Sitting) -> bool:
    """Says whether anybody has sat it or been given a score. Until then it is in no total."""
    scored = any(kind == "score" for kind, _, _ in standing_decisions(sitting))
    return scored or sitting.papers().exclude(started_at=None).exists()


def has_unreleased_scores(term: Term) -> bool:
    """Says whether totals hold a score that students may not yet see."""
    return any(s.config.weight and not s.row.released_at and has_begun(s) for s in sittings(term).values())


def sitting_columns(
    term: Term, only: int | None = None
) -> tuple[Course, dict[str, dict[int, TermCell] | None]]:
    """Returns the course with each sitting as an outside column, and each one's cells if it has begun."""
    config, people = term.course.config, term.people
    outside, columns = dict(config.term.outside), dict[str, dict[int, TermCell] | None]()
    same = (
        None if only is None else [pk for pk in people.all if people.canonical(pk) == people.canonical(only)]
    )
    for name, sitting in sittings(term).items():
        name += "_sitting" * (name in outside or name in config.assignments)  # grading.yml took it since
        outside[name] = OutsideColumn(points=sitting.config.questions, weight=sitting.config.weight)
        columns[name] = _cells(term, sitting, same) if has_begun(sitting) else None
    config = config.model_copy(update={"term": config.term.model_copy(update={"outside": outside})})
    return replace(term.course, config=config), columns


def _cells(term: Term, sitting: Sitting, only: list[int] | None) -> dict[int, TermCell]:
    cells = dict.fromkeys(term.people.all, NOT_SAT)
    for enrolment, score in scores(sitting, only).items():
        if score.cell != NOT_SAT:
            is_second = cells.get(person := term.people.canonical(enrolment), NOT_SAT) != NOT_SAT
            cells[person] = (
                TermCell("held", held_for="They sat it under two ids.") if is_second else score.cell
            )
    return cells
