"""The people of a term, what holds for each all term, and who may yet turn out to be the same."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..db import models
from ..lms.matching import Directory, alike
from ..policy.decisions import Accommodation, Decision, Latest, SamePerson
from .decision_log import DecisionLog

if TYPE_CHECKING:
    from .term import Term

LOOSE_SOURCES = ("folder", "moodle")  # whose ids need not be the same from one assignment to the next
_MOST_COMPARED = 200


@dataclass
class Person:
    """One enrolment."""

    pk: int
    id: str  # the `student` column of term.csv
    name: str
    other_ids: list[str] = field(default_factory=list)
    id_lasts: bool = False  # whether another system knows them by `id` in every assignment


class People:
    """The term's students, with those whom staff have said are one person taken together."""

    def __init__(self, term: "Term") -> None:
        self._term = term
        students = models.Enrolment.objects.filter(role="student").order_by("pk")
        self.all = {
            pk: Person(pk, id, name) for pk, id, name in students.values_list("pk", "student_id", "name")
        }
        lasting = models.ExternalId.objects.filter(scope="", enrolment__role="student").order_by("pk")
        for pk, value in lasting.values_list("enrolment_id", "value"):
            if value == self.all[pk].id:
                self.all[pk].id_lasts = True
            elif value not in self.all[pk].other_ids:
                self.all[pk].other_ids.append(value)
        about_people = models.Decision.objects.filter(enrolment__role="student")
        self._log = DecisionLog(about_people, "enrolment_id")
        list(self._log.read(lambda pk: self.all[pk].id))
        self._in_one_log = set(about_people.filter(assignment__isnull=False).values_list("pk", flat=True))
        self._same: dict[int, int] = {}
        self._join()
        self._patterns: tuple[int, dict[int, frozenset[str]], dict[frozenset[str], list[int]]] = (-1, {}, {})
        self._unlinked: dict[tuple[frozenset[str], frozenset[str]], bool] = {}

    def _join(self) -> None:
        by_id = {person.id: pk for pk, person in self.all.items()}
        for pk in self.all:
            said = self._log.latest(pk).get((SamePerson.kind, ""))
            if said and isinstance(said.value, SamePerson) and said.value.other in by_id:
                first, second = sorted(map(self.canonical, (pk, by_id[said.value.other])))
                if first != second:
                    self._same[second] = first
                    kept, other = self.all[first], self.all[second]
                    kept.other_ids += [
                        id for id in [other.id] * other.id_lasts + other.other_ids if id not in kept.other_ids
                    ]
                    kept.name = kept.name or other.name

    def canonical(self, person: int) -> int:
        """Returns the enrolment that stands for a person."""
        while person in self._same:
            person = self._same[person]
        return person

    def _with_twins(self, person: int) -> list[int]:
        first = self.canonical(person)
        return [first, *(other for other in self._same if self.canonical(other) == first)]

    @property
    def log(self) -> list[tuple[int, Decision]]:
        """Every decision about a person, after their enrolment."""
        return self._log.entries

    def is_listed_everywhere(self, decision: Decision) -> bool:
        """Says whether a decision about a person belongs in every assignment's log, and not just in one."""
        return decision.id not in self._in_one_log

    def own_decisions(self, person: int) -> Latest:
        """Returns the latest decisions about exactly this enrolment."""
        return self._log.latest(person)

    def decisions(self, person: int) -> Latest:
        """Returns the decisions in force about a person."""
        if not self._same:
            return self._log.latest(person)
        entries = (d for twin in self._with_twins(person) for d in self._log.latest(twin).values() if d.value)
        return {(d.kind, d.key): d for d in sorted(entries, key=lambda d: d.id)}

    def faults(self, person: int) -> list[str]:
        """Names the decisions about a person that cannot be read."""
        return self._log.faults(person)

    def accommodation(self, person: int) -> Accommodation:
        """Returns what holds for a person all term."""
        decision = self.decisions(person).get((Accommodation.kind, ""))
        return decision.value if decision and isinstance(decision.value, Accommodation) else Accommodation()

    def directory(self) -> Directory:
        """Returns what finds a person's own id in the term by any of their ids."""
        return Directory((person.id, person.other_ids) for person in self.all.values())

    def assignments_of(self) -> dict[int, frozenset[str]]:
        """Returns, for each person who has a row anywhere, the assignments that have one."""
        if self._patterns[0] != self._term.revision:
            found = defaultdict(set)
            for name, book in self._term.books.items():
                for submitter in book.submitters.values():
                    if submitter.person:
                        found[self.canonical(submitter.person)].add(name)
            patterns = {person: frozenset(names) for person, names in found.items()}
            groups = defaultdict(list)
            for person, pattern in patterns.items():
                groups[pattern].append(person)
            self._patterns, self._unlinked = (self._term.revision, patterns, groups), {}
        return self._patterns[1]

    def maybe_same(self, person: int, assignment: str) -> list[int]:
        """Returns those with a row in `assignment` who could be this person, the likeliest first."""
        person = self.canonical(person)
        own, found = self.assignments_of().get(person, frozenset()), []
        if not own or self._is_nobody_else(person):
            return []
        for pattern, others in self._patterns[2].items():
            if assignment not in pattern or not own.isdisjoint(pattern):
                continue
            books = [self._term.books[name] for name in own | pattern]
            sources = {book.row.source for book in books}
            if len(sources) == 1 and sources.isdisjoint(LOOSE_SOURCES):
                continue
            others = [other for other in others[:_MOST_COMPARED] if not self._is_nobody_else(other)]
            similar = [other for other in others if alike(self._words(person), self._words(other))]
            if self._are_unlinked(own, pattern):
                found += [*similar, *(other for other in others if other not in similar)]
            elif not all(book.has_roster for book in books):
                found += similar
        return found

    def _is_nobody_else(self, person: int) -> bool:
        said = self.decisions(person).get((SamePerson.kind, ""))
        return said is not None and said.value == SamePerson("")

    def _words(self, person: int) -> str:
        return self.all[person].name or self.all[person].id

    def _are_unlinked(self, one: frozenset[str], other: frozenset[str]) -> bool:
        """Says whether so few are known in both sets of assignments that their ids must be of two kinds."""
        if (one, other) not in self._unlinked:
            groups = self._patterns[2].items()
            sizes = [sum(len(people) for names, people in groups if names & side) for side in (one, other)]
            both = sum(len(people) for names, people in groups if names & one and names & other)
            self._unlinked[one, other] = 2 * both < min(sizes)
        return self._unlinked[one, other]
