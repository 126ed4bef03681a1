"""Decides which submission is whose, and never guesses between two people."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import product

_REMEMBERED = 2**16  # a term asks about the same ids once for each assignment
_THOUSANDS = re.compile(r"\d{1,3}([,.\s]\d{3})+")  # an id that a spreadsheet took for an amount


@dataclass(frozen=True)
class Person:
    """Someone to match, from a download or a sheet."""

    ids: list[str]  # in a sheet, one for each id column, blank or not
    name: str


@dataclass(frozen=True)
class Matches:
    """Who was matched to whom, and how."""

    pairs: dict[int, int]  # a student's position, and their position in the sheet
    by_name: set[int]  # the students who were matched by name
    column: int  # the sheet's id column that fits the students best


@lru_cache(_REMEMBERED)
def id_key(text: str) -> str:
    """Returns an id without its case, or the marks that sheets put before it."""
    return unicodedata.normalize("NFKC", text).strip().lstrip("#'").casefold()


@lru_cache(_REMEMBERED)
def without_zeros(text: str) -> str:
    """Returns what is left of an id once a spreadsheet has taken it for a number."""
    key = id_key(text)
    if (short := re.fullmatch(r"(\d)[.,](\d+)e\+(\d\d)", key)) and len(short[2]) == int(short[3]):
        return short[1] + short[2]  # no digit was rounded away
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", key)


def words(name: str) -> list[str]:
    """Splits a name into words, without case or accents."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", plain))


def alike(one: str, other: str) -> bool:
    """Whether two names have a word in common. Canvas runs the words together."""
    a, b = words(one), words(other)
    return any(len(word) > 1 and word in "".join(rest) for own, rest in ((a, b), (b, a)) for word in own)


def clash(one: str, other: str) -> bool:
    """Whether both names are given, and have nothing in common."""
    if one == other:
        return False
    return bool(words(one) and words(other)) and words(one) != words(other) and not alike(one, other)


def match(students: list[Person], listed: list[Person]) -> Matches:
    """Matches by id, then by other ids. It uses names only if the sheet lacks the students' kind of id."""
    keys = {without_zeros(student.ids[0]) for student in students}
    hits = Counter(c for person in listed for c, text in enumerate(person.ids) if without_zeros(text) in keys)
    columns = sorted(range(len(listed[0].ids) if listed else 1), key=lambda column: -hits[column])
    pairs: dict[int, int] = {}
    for own, column, key in product((slice(1), slice(1, None)), columns, (id_key, without_zeros)):
        mine = _index((student.ids[own] for student in students), key)
        taken = set(pairs.values())
        for s, p in _unique_pairs(mine, _index(([person.ids[column]] for person in listed), key)):
            chance = column != columns[0] and clash(students[s].name, listed[p].name)
            if s not in pairs and p not in taken and not chance:
                pairs[s] = p
                taken.add(p)
    return _by_name(students, listed, pairs) or Matches(pairs, set(), columns[0])


def _by_name(students: list[Person], listed: list[Person], by_id: dict[int, int]) -> Matches | None:
    """Matches by name when that pairs more students than ids do, as the ids are then of different systems."""
    sides = (_index(([person.name] for person in side), name_key) for side in (students, listed))
    named = dict(_unique_pairs(*sides))
    sound = {
        s for s, p in by_id.items() if named.get(s, p) == p and not clash(students[s].name, listed[p].name)
    }
    if len(named.keys() - sound) <= len(sound) or len(named) < len(by_id) - len(sound):
        return None
    kept = {s: by_id[s] for s in sound if name_key(students[s].name) == name_key(listed[by_id[s]].name)}
    return Matches(named | kept, named.keys() - kept.keys(), 0)


def name_key(name: str) -> str:
    """Returns what is common to the ways of writing one name."""
    return " ".join(sorted(words(name)))


def _index(texts: Iterable[list[str]], key: Callable[[str], str]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for position, own in enumerate(texts):
        for text in filter(None, map(key, own)):
            index[text].add(position)
    return index


def _unique_pairs(left: dict[str, set[int]], right: dict[str, set[int]]) -> list[tuple[int, int]]:
    return [
        (min(own), min(right[key])) for key, own in left.items() if len(own) == len(right.get(key, ())) == 1
    ]


class Directory:
    """Finds a student by any of their ids, as someone would type it."""

    def __init__(self, students: Iterable[tuple[str, list[str]]]) -> None:
        """Takes each student's id, with their other ids."""
        self._owners: dict[tuple[str, str], set[str]] = defaultdict(set)
        for id, other_ids in students:
            self._owners["id", id_key(id)].add(id)
            for text in (id, *other_ids):
                self._owners["any", id_key(text)].add(id)
                self._owners["number", without_zeros(text)].add(id)

    def find(self, text: str) -> str | None:
        """Returns the id in grades.csv, or None for a stranger. Raises ValueError if two people fit."""
        if not text:
            raise ValueError("the student is missing. Give the id from grades.csv.")
        number = re.sub(r"\D", "", text) if _THOUSANDS.fullmatch(text) else text
        keys = (("id", id_key(text)), ("any", id_key(text)), ("number", without_zeros(number)))
        owners = next((self._owners[key] for key in keys if key in self._owners), set())
        if len(owners) > 1:
            raise ValueError(f"'{text}' could be {' or '.join(sorted(owners))}. Give the id from grades.csv.")
        return min(owners, default=None)

    def require(self, text: str) -> str:
        """Returns the id in grades.csv, or raises ValueError."""
        if (student := self.find(text)) is None:
            fix = "Give the id from grades.csv; someone who submitted nothing needs --roster."
            ids = {id for owners in self._owners.values() for id in owners}
            near = [f"Did you mean '{id}'?" for id in get_close_matches(text, ids, n=1) if not id.isdigit()]
            raise ValueError(" ".join([f"no student has the id '{text}'.", *near, fix]))
        return student
