"""Writes the staff's views of a whole class: the report, the similarity pages and the leaderboard."""

import logging

from ..files import write_atomic
from ..policy.grade import Grade
from ..reports.class_report import ClassFacts, class_report
from ..reports.gradescope import UNCONFINED_NOTE
from ..reports.item_analysis import ItemAnalysis
from ..reports.leaderboard import boards, leaderboard, measured
from ..reports.staff_pages import render
from ..similarity.profiles import GivenWork
from ..similarity.reviews import ReviewedLeads, evidence
from ..text import csv_bytes
from .class_list import kept_roster
from .gradebook import Gradebook
from .similarity import alignment, groups_of, matches_table, reviewed

_MOST_PAIRS = 100  # pages, or one for every ten submissions if that is more; the app shows every match
_MOST_IN_A_SET = 4
log = logging.getLogger(__name__)


def write_report(book: Gradebook, grades: list[Grade]) -> None:
    """Writes report.html and the files that go with it, in one pass over the results."""
    assignment, out = book.assignment, book.out
    analysis, groups = ItemAnalysis(), groups_of(book)
    submissions = {grade.result: grade for grade in grades if grade.submission == grade.student}
    values: dict[str, dict[str, float]] = {question: {} for question in boards(assignment)}
    is_unconfined = False
    for result, record in book.records(submissions):
        student = submissions[result].student
        analysis.add(student, min(groups[student], default=""), record.result)
        is_unconfined |= record.result.confinement == "unconfined"
        for question in values:
            if (value := measured(record.result, question)) is not None:
                values[question][student] = round(value, 6)
    if is_unconfined:
        log.warning(UNCONFINED_NOTE)
    leads = reviewed(book)
    facts = ClassFacts(
        source=book.row.source,
        set_aside=book.row.set_aside,
        warnings=[UNCONFINED_NOTE] * is_unconfined + leads.found.warnings,
        groups={student: min(own, default="") for student, own in groups.items()},
    )
    similar = {"leads": leads, "evidence": evidence, "comparisons": _write_pairs(book, leads, grades)}
    write_atomic(out / "report.html", class_report(assignment, grades, analysis, facts, similar))
    write_atomic(out / "staff" / "similar.csv", matches_table(book, leads))
    if roster := kept_roster(book):
        lines = [[" ".join(filter(None, m.person.ids)), m.person.name, m.group] for m in roster.members]
        write_atomic(out / "staff" / "roster.csv", csv_bytes([["ids", "name", "group"], *lines]))
    page, key = out / "leaderboard.html", out / "staff" / "leaderboard.csv"
    if values:
        html, table = leaderboard(assignment, values, {grade.student: grade.name for grade in grades})
        write_atomic(page, html)
        write_atomic(key, table)
    else:
        page.unlink(missing_ok=True)
        key.unlink(missing_ok=True)


def _write_pairs(book: Gradebook, leads: ReviewedLeads, grades: list[Grade]) -> dict[tuple[str, str], str]:
    """Writes a page for the strongest matches. Returns each one's address, by its set's key and student."""
    folder, by_id = book.out / "staff" / "pairs", {grade.student: grade for grade in grades}
    given = GivenWork.of(book.assignment) if leads.found.leads else None
    addresses: dict[tuple[str, str], str] = {}
    written: dict[tuple[str, frozenset[str]], str] = {}
    for lead in leads.found.leads:
        for number, match in enumerate(list(lead.closest.values())[:_MOST_IN_A_SET], 1):
            pair = lead.key, frozenset([match.student, match.other])
            if given and pair not in written and len(written) < max(_MOST_PAIRS, leads.found.compared // 10):
                written[pair] = f"{lead.key}-{number}.html"
                page = render(
                    "staff_pair.html",
                    book.assignment,
                    lead=lead,
                    match=match,
                    rows=by_id,
                    evidence=evidence(lead, match),
                    alignment=alignment(book, given, leads.found, lead, match),
                )
                write_atomic(folder / written[pair], page)
            if pair in written:
                addresses[lead.key, match.student] = f"staff/pairs/{written[pair]}"
    for path in folder.glob("*.html"):
        if path.name not in written.values():
            path.unlink(missing_ok=True)  # a match that no longer holds must not stay under students' names
    return addresses
