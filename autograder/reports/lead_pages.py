"""The pages under `staff/pairs/`, which show a lead's matches side by side."""

from functools import cache

from ..course import Assignment
from ..files import write_atomic
from ..gradebook import Row
from ..similarity.alignment import align
from ..similarity.profiles import GivenWork
from ..similarity.reviews import ReviewedLeads, evidence
from ..store.folder import Store
from .staff_pages import render

MOST_PAGES = 100  # or one for every ten submissions, if that is more; the app shows every match
MOST_IN_A_SET = 4


def write_lead_pages(
    assignment: Assignment, store: Store, leads: ReviewedLeads, rows: dict[str, Row]
) -> dict[tuple[str, str], str]:
    """Writes a page for the strongest matches. Returns each one's address, by its lead's key and student."""
    given, folder = cache(lambda: GivenWork.of(assignment)), store.root / "staff" / "pairs"
    addresses: dict[tuple[str, str], str] = {}
    written: dict[tuple[str, frozenset[str]], str] = {}
    for lead in leads.found.leads:
        for number, match in enumerate(list(lead.closest.values())[:MOST_IN_A_SET], 1):
            pair = lead.key, frozenset([match.student, match.other])
            if pair not in written and len(written) < max(MOST_PAGES, leads.found.compared // 10):
                written[pair] = f"{lead.key}-{number}.html"
                page = render(
                    "staff_pair.html",
                    assignment,
                    lead=lead,
                    match=match,
                    rows=rows,
                    evidence=evidence(lead, match),
                    alignment=align(given(), store, leads.found, lead, match),
                )
                write_atomic(folder / written[pair], page)
            if pair in written:
                addresses[lead.key, match.student] = f"staff/pairs/{written[pair]}"
    for path in folder.glob("*.html"):
        if path.name not in written.values():
            path.unlink()  # a lead that no longer holds must not stay on disk under students' names
    return addresses
