"""Finds submissions that share code which the rest of the class does not have."""

import hashlib
import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..checkkit.protocol.rules import Code
from ..intake.records import Student
from .fingerprints import GivenCode, Hashes

FEWEST_FINGERPRINTS = 30  # about four lines; less is shared by chance
MOST_HOLDERS = 50  # a passage in more submissions is common knowledge; the cap also keeps the search linear
MOST_LEADS = 50  # or one for every 20 submissions, if that is more


@dataclass(frozen=True)
class Lead:
    students: tuple[str, str]
    overlap: float  # the share of the shorter submission that is in both and rare in the class
    shared: Hashes


@dataclass(frozen=True)
class SimilarityFindings:
    compared: int = 0  # distinct submissions
    typical: float = 0  # the median submission's overlap with its closest match
    leads: list[Lead] = field(default_factory=list)
    unlisted: int = 0  # leads past the limit
    same_code: list[list[str]] = field(default_factory=list)  # sets of students, one from each group


@dataclass
class _Submission:
    fingerprints: Hashes
    authors: dict[tuple[str, str], str]  # a student's id for each group or lone student with this code


class SimilaritySearch:
    def __init__(self, handout: GivenCode) -> None:
        self._handout = handout
        self._submissions: dict[bytes, _Submission] = {}

    def add(self, student: Student, code: Code) -> None:
        own = self._handout.own_code(code)
        digest = hashlib.sha256(own.text.encode("utf-8", "replace")).digest()
        if digest not in self._submissions:
            self._submissions[digest] = _Submission(self._handout.fingerprints(own), {})
        author = ("group", student.group) if student.group else ("student", student.id)
        self._submissions[digest].authors.setdefault(author, student.id)

    def findings(self) -> SimilarityFindings:
        submissions = [s for s in self._submissions.values() if len(s.fingerprints) >= FEWEST_FINGERPRINTS]
        if not submissions:
            return SimilarityFindings()
        index = _Index([s.fingerprints for s in submissions])
        closest, candidates = [], {}
        for a, submission in enumerate(submissions):
            matches = (m for m in index.matches(a) if _strangers(submission, submissions[m[1]]))
            overlap, b, count = next(matches, (0.0, a, 0))
            closest.append(overlap)
            if count >= FEWEST_FINGERPRINTS:
                candidates[min(a, b), max(a, b)] = overlap
        typical = float(np.median(closest))
        bar = min(max(2 * typical, 0.25), 0.6)
        standing_out = {pair: overlap for pair, overlap in candidates.items() if overlap >= bar}
        most = max(MOST_LEADS, len(submissions) // 20)
        leads = [
            Lead(_strangers(submissions[a], submissions[b])[0], standing_out[a, b], index.shared(a, b))
            for a, b in heapq.nlargest(most, standing_out, key=standing_out.__getitem__)
        ]
        same = sorted((list(s.authors.values()) for s in submissions if len(s.authors) > 1), key=len)
        return SimilarityFindings(len(submissions), typical, leads, len(standing_out) - len(leads), same)


def _strangers(a: _Submission, b: _Submission) -> list[tuple[str, str]]:
    """An author of each who are not in one group, if there are any."""
    for group, first in a.authors.items():
        for other, second in b.authors.items():
            if group != other:
                return [(first, second)]
    return []


class _Index:
    """For each fingerprint, the submissions that hold it. The fewer they are, the more it weighs."""

    def __init__(self, fingerprints: list[Hashes]) -> None:
        self._fingerprints, size = fingerprints, len(fingerprints)
        self._rare = min(max(size // 3, 4), MOST_HOLDERS)
        # One sorted array of (fingerprint, submission) is the whole index.
        self._entries = np.empty(sum(map(len, fingerprints)), np.uint64)
        end = 0
        for number, own in enumerate(fingerprints):
            self._entries[end : (end := end + len(own))] = own.astype(np.uint64) << 32 | number
        self._entries.sort()
        self._totals = np.array([self._weights(self._find(own)[1]).sum() for own in fingerprints])

    def _find(self, fingerprints: Hashes) -> tuple[np.ndarray, np.ndarray]:
        """Where each one's entries start, and how many they are."""
        keys = fingerprints.astype(np.uint64) << 32
        starts = self._entries.searchsorted(keys)
        return starts, self._entries.searchsorted(keys | 0xFFFFFFFF) - starts

    def _weights(self, holders: np.ndarray) -> np.ndarray:
        return np.asarray(np.log((len(self._fingerprints) + 2) / np.maximum(holders, 2)))

    def matches(self, number: int) -> Iterator[tuple[float, int, int]]:
        """The overlap, the other submission and the count of shared fingerprints, closest first."""
        starts, holders = self._find(self._fingerprints[number])
        rare = holders <= self._rare
        starts, holders = starts[rare], holders[rare]
        places = np.repeat(starts - (holders.cumsum() - holders), holders) + np.arange(holders.sum())
        others, which, counts = np.unique(
            self._entries[places].astype(np.uint32), return_inverse=True, return_counts=True
        )
        weight = np.bincount(which, np.repeat(self._weights(holders), holders))
        overlaps = weight / np.minimum(self._totals[others], self._totals[number])
        for i in np.argsort(-overlaps, kind="stable"):
            if others[i] != number:
                yield float(overlaps[i]), int(others[i]), int(counts[i])

    def shared(self, a: int, b: int) -> Hashes:
        both = np.intersect1d(self._fingerprints[a], self._fingerprints[b])
        return both[self._find(both)[1] <= self._rare]
