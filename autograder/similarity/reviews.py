"""Leads with what staff said of them: the log's notes, `staff/similar.csv`, and what recurs in a term."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from ..files import write_atomic
from ..gradebook import Gradebook
from ..gradebook.grades import escape_csv_formula
from ..gradebook.people import SamePeople
from ..policy.decisions import Decision, Memo
from ..store.folder import Store
from .leads import ClassLeads, Lead, current_leads, digest
from .search import Match
from .sources import KNOWN_SETTING

TOPIC = "lead"
COLUMNS = ("student", "name", "matches", "kind", "strength", "evidence", "set", "also", "status", "note")
_SMALL_SET = 6  # every two members of a set up to this size count as a pair


@dataclass(frozen=True)
class Review:
    """What staff last said of one student's part in a lead."""

    status: str = "open"  # or "noted" or "dismissed"
    note: str = ""
    decision: Decision | None = None
    outdated: bool = False  # the work or the match has changed since, so it is open again


@dataclass(frozen=True)
class ReviewedLeads:
    """A class's leads, and their reviews by student and by the id of their slot in the log."""

    found: ClassLeads
    decisions: dict[tuple[str, str], Decision] = field(default_factory=dict)

    @classmethod
    def of(cls, found: ClassLeads, book: Gradebook) -> "ReviewedLeads":
        """Joins leads with the log."""
        slots = [(student, _slot(lead)) for lead in found.leads for student in lead.closest]
        latest = {(student, id): book.latest(student, Memo, f"{TOPIC}/{id}") for student, id in slots}
        return cls(found, {slot: decision for slot, decision in latest.items() if decision})

    def memo(self, lead: Lead, match: Match, status: str, note: str) -> Memo:
        """Returns the ruling that records a review of a member, whose closest match is `match`."""
        return Memo(TOPIC, _slot(lead), {"status": status, "note": note, "of": self._grounds(lead, match)})

    def _grounds(self, lead: Lead, match: Match) -> str:
        return digest([self.found.works.get(f"{lead.medium}/{match.student}"), match.other])

    def members(self, lead: Lead) -> list[tuple[Match, Review]]:
        """Returns each member's closest match with its review."""
        return [(match, self._review(lead, match)) for match in lead.closest.values()]

    def _review(self, lead: Lead, match: Match) -> Review:
        decision = self.decisions.get((match.student, _slot(lead)))
        if decision is None or not isinstance(decision.ruling, Memo):
            return Review()
        data = decision.ruling.data
        outdated = data.get("of") != self._grounds(lead, match)
        return Review("open" if outdated else data["status"], data["note"], decision, outdated)

    def status(self, lead: Lead) -> str:
        """Returns "open" while any member is, and "dismissed" only when all are."""
        statuses = {review.status for _, review in self.members(lead)}
        return next(status for status in ("open", "noted", "dismissed") if status in statuses)


def _slot(lead: Lead) -> str:
    return f"{lead.medium} like {lead.source or 'a classmate'}"


def update_leads(book: Gradebook, submissions: Iterable[str]) -> tuple[ReviewedLeads, bool]:
    """Brings the leads and `staff/similar.csv` up to date, and says whether either has changed."""
    groups = {id: book.seats[id].group for id in submissions}
    added = map(Path, book.ledger.settings.get(KNOWN_SETTING, []))
    leads = ReviewedLeads.of(current_leads(book.assignment, book.store, groups, added), book)
    path, shown = similar_path(book.store), book.store.root / "staff" / ".leads-shown"
    write_atomic(path, _table(leads, book))
    version = digest([leads.found.stamp, [decision.id for decision in leads.decisions.values()]])
    changed = not shown.is_file() or shown.read_bytes() != version.encode()
    write_atomic(shown, version)
    return leads, changed


def similar_path(store: Store) -> Path:
    """Returns where the table of students with a lead is written."""
    return store.root / "staff" / "similar.csv"


def evidence(lead: Lead, match: Match) -> str:
    """Says what a match rests on."""
    count, noun = len(match.passages), "function" if lead.medium == "code" else "paragraph"
    parts = [f"{count} {noun}{'' if count == 1 else 's'} alike"] if count or not match.wrong else []
    if match.wrong:
        parts.append(f"the same rare wrong answers to {', '.join(match.wrong)}")
    return "; ".join(parts)


def _people(book: Gradebook) -> dict[str, list[str]]:
    """Returns the students behind each submission."""
    people = defaultdict(list)
    for seat in book.seats.values():
        people[seat.shares or seat.id].append(seat.id)
    return {id: [own for own in ids if not book.seats[own].is_group] or ids for id, ids in people.items()}


def _table(leads: ReviewedLeads, book: Gradebook) -> bytes:
    """Makes one row for each student, from their strongest lead that is not dismissed."""
    found = defaultdict(list)
    for number, lead in enumerate(leads.found.leads, 1):
        for match, review in leads.members(lead):
            found[match.student].append((number, lead, match, review))
    rows, people = [], _people(book)
    for submission, own in found.items():
        own.sort(key=lambda entry: (entry[3].status == "dismissed", -entry[2].share))
        number, lead, match, review = own[0]
        cells = {
            "matches": match.other,
            "kind": f"{lead.medium}, {'known source' if lead.source else 'classmate'}",
            "strength": f"{match.share:.2f}",
            "evidence": evidence(lead, match),
            "set": str(number),
            "also": ", ".join(f"{m.other} ({x.medium}, {m.share:.2f})" for _, x, m, _ in own[1:]),
            "status": review.status,
            "note": review.note,
        }
        rows += [cells | {"student": id, "name": book.seats[id].name} for id in people.get(submission, [])]
    rows.sort(key=lambda row: (int(row["set"]), row["student"]))
    text = io.StringIO()
    csv.writer(text).writerows(
        [COLUMNS, *([escape_csv_formula(row[column]) for column in COLUMNS] for row in rows)]
    )
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", "replace")


@dataclass(frozen=True)
class Recurrence:
    """Two students who match each other in several assignments, or one who matches known sources."""

    names: tuple[str, ...]
    leads: list[tuple[str, Lead]]  # each with its assignment's id


def recurring(term: list[tuple[Gradebook, ReviewedLeads]]) -> list[Recurrence]:
    """Returns what recurs in a term and was not dismissed, the most frequent first."""
    found: dict[tuple[str, ...], dict[str, Lead]] = defaultdict(dict)
    names: dict[str, str] = {}
    earlier: list[tuple[SamePeople, dict[str, str]]] = []
    for book, leads in term:
        people, persons = _people(book), {}
        here = SamePeople(book.seats, book.source)
        for id in {id for lead in leads.found.leads for s in lead.closest for id in people.get(s, [])}:
            identity = here.identities.get(id)
            same = (known.get(lookup.find(identity) or "") for lookup, known in earlier if identity)
            persons[id] = next(filter(None, same), f"{book.assignment.id}/{id}")
            names[persons[id]] = book.seats[id].name or id
        earlier.append((here, persons))
        for lead in leads.found.leads:
            for who in _involved(leads, lead, book, people):
                found[tuple(sorted(persons[id] for id in who))].setdefault(book.assignment.id, lead)
    repeated = [
        Recurrence(tuple(sorted(names[person] for person in who)), list(own.items()))
        for who, own in found.items()
        if len(own) > 1
    ]
    return sorted(repeated, key=lambda each: (-len(each.leads), -len(each.names), each.names))


def _involved(
    leads: ReviewedLeads, lead: Lead, book: Gradebook, people: dict[str, list[str]]
) -> Iterator[tuple[str, ...]]:
    """Yields each student who matches a known source, or else each pair of the set who are not partners."""
    standing = {
        m.student for m, review in leads.members(lead) if review.status != "dismissed"
    } & people.keys()
    if lead.source:
        yield from ((id,) for submission in standing for id in people[submission])
        return
    pairs = [(m.student, m.other) for m in lead.matches if m.student in standing and m.other in standing]
    for a, b in combinations(standing, 2) if len(standing) <= _SMALL_SET else pairs:
        if _groups(book, a).isdisjoint(_groups(book, b)):
            yield from ((one, other) for one in people[a] for other in people[b])


def _groups(book: Gradebook, submission: str) -> set[str]:
    attempts = book.ledger.attempts.get(submission, [])
    return {book.seats[submission].group, *(attempt.student.group for attempt in attempts[-1:])} - {""}
