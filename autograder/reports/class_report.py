"""`report.html`: the class at a glance, for staff."""

from base64 import b64encode
from collections import Counter, defaultdict
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from statistics import fmean, quantiles

from ..course import Assignment
from ..policy.grade import Grade
from .item_analysis import FEWEST, ItemAnalysis
from .staff_pages import render
from .templating import address

_BINS = 10
_URGENCY = {"grader error": 0, "needs review": 1}


@dataclass(frozen=True)
class Distribution:
    """The class's final scores, summed up."""

    counts: list[int]  # in equal bins from 0 to the maximum; the last holds the maximum
    mean: float
    quartiles: list[float]


@dataclass(frozen=True)
class ClassFacts:
    """What the report says beside the grades."""

    source: str  # the kind of download
    set_aside: dict[str, str]
    warnings: list[str]
    groups: dict[str, str]  # by student


def class_report(
    assignment: Assignment,
    rows: list[Grade],
    analysis: ItemAnalysis,
    facts: ClassFacts,
    similar: dict[str, object],
) -> str:
    """Returns report.html. `similar` has the values for its part on similar work."""
    by_id = {row.student: row for row in rows}
    columns = [*assignment.questions, *(name for name, w in assignment.written.items() if w.points)]
    people = [row for row in rows if not row.is_group]
    scores = [
        row.score for row in people if row.score is not None and row.status != "missing" and not row.in_review
    ]
    page_of = {row.student: address(row.student) for row in rows if row.result}
    script = files(__package__).joinpath("templates/report.js").read_text(encoding="utf-8")
    return render(
        "report.html",
        assignment,
        run=facts,
        rows=by_id,
        pages=page_of,
        people_count=len(people),
        unmarked=sum(bool(row.unmarked) for row in people),
        statuses=Counter(row.status for row in people).most_common(),
        attention=_attention(rows),
        needing=sum(bool(row.attention) for row in rows),
        max_score=assignment.max_score,
        scores=distribution(scores, assignment.max_score),
        analysis=analysis,
        fewest=FEWEST,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        written=assignment.config.written,
        columns=columns,
        table=[
            _table_row(row, columns, page_of.get(row.student), facts.groups.get(row.student, ""))
            for row in rows
        ],
        **similar,
    )


def distribution(scores: list[float], max_score: float) -> Distribution | None:
    """Counts the scores in ten bins, and finds their mean and quartiles."""
    if not scores or not max_score:
        return None
    bins = Counter(min(max(int(round(_BINS * score / max_score, 6)), 0), _BINS - 1) for score in scores)
    quartiles = quantiles(scores, method="inclusive") if len(scores) > 1 else scores * 3
    return Distribution([bins[number] for number in range(_BINS)], fmean(scores), quartiles)


def _attention(rows: list[Grade]) -> list[tuple[str, list[str]]]:
    """Each reason with its students: work without a sound grade first, then the rarer reasons."""
    students: dict[str, list[Grade]] = defaultdict(list)
    for row in rows:
        for reason in row.attention:
            students[reason].append(row)

    def urgency(reason: str) -> tuple[int, int]:
        return max(_URGENCY.get(row.status, 2) for row in students[reason]), len(students[reason])

    return [(reason, [row.student for row in students[reason]]) for reason in sorted(students, key=urgency)]


def _table_row(row: Grade, columns: list[str], page: str | None, group: str) -> list[object]:
    """In the order that report.js reads."""
    numbers = [row.final_score, row.penalty or None, *(row.breakdown[name].points for name in columns)]
    return [
        page,
        bool(row.attention),
        " ".join(filter(None, [group, *row.other_ids, *row.attention, *row.notes])),
        row.name or row.student,
        row.student,
        f"{row.status}, held" if row.held else row.status,
        *(None if number is None else round(number, 2) for number in numbers),
    ]
