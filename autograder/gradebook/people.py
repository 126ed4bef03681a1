"""Finds the same person in the output folders of different assignments."""

from dataclasses import dataclass

from ..lms.matching import clash, id_key, words
from .enrolment import Enrolment


@dataclass(frozen=True)
class Identity:
    """What stays the same about a student from one assignment to the next."""

    id: str  # empty for Moodle, which numbers a class afresh for each assignment
    other_ids: tuple[str, ...]
    name: str

    @classmethod
    def of(cls, seat: Enrolment, source: str) -> "Identity":
        """Describes one row of a folder that was graded from `source`."""
        return cls("" if source == "moodle" else seat.id, tuple(seat.other_ids), seat.name)

    def joined(self, other: "Identity") -> "Identity":
        """Adds what another assignment knows of the same person."""
        if other == self:
            return self
        own = self.id or other.id
        others = dict.fromkeys([*self.other_ids, other.id, *other.other_ids])
        return Identity(own, tuple(text for text in others if text not in ("", own)), other.name or self.name)


class SamePeople:
    """One assignment's students, to look up by what another assignment knows of them."""

    def __init__(self, seats: dict[str, Enrolment], source: str) -> None:
        self.seats = seats
        self.identities = {id: Identity.of(seat, source) for id, seat in seats.items() if not seat.is_group}
        self._by_id: dict[str, list[str]] = {}
        self._by_name: dict[str, list[str]] | None = None
        for id, identity in self.identities.items():
            for key in {id_key(text) for text in (identity.id, *identity.other_ids) if text}:
                self._by_id.setdefault(key, []).append(id)

    def find(self, person: Identity) -> str | None:
        """Returns the person's id here. It goes by name only where one side has no id that lasts."""
        if person.id in self.identities and self.identities[person.id].id:
            return person.id
        for text in filter(None, (person.id, *person.other_ids)):
            ids = self._by_id.get(id_key(text), [])
            ids = [id for id in ids if not clash(self.identities[id].name, person.name)]
            if len(ids) == 1:
                return ids[0]
        namesakes = self._named(person.name)
        if len(namesakes) == 1 and not (_has_ids(person) and _has_ids(self.identities[namesakes[0]])):
            return namesakes[0]
        return None

    def _named(self, name: str) -> list[str]:
        if self._by_name is None:
            self._by_name = {}
            for id, identity in self.identities.items():
                self._by_name.setdefault(_name_key(identity.name), []).append(id)
        return self._by_name.get(key, []) if (key := _name_key(name)) else []


def _has_ids(person: Identity) -> bool:
    return bool(person.id or person.other_ids)


def _name_key(name: str) -> str:
    return " ".join(sorted(words(name)))
