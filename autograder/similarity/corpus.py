"""Weighs what two profiles share by how rare it is in a body of work, and finds the closest quickly."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .profiles import Features, Profile

_FREE = 6  # the weight that any passage may share by chance
_HEAVIEST = 30  # a passage's part in a share, so that one long function cannot outweigh the rest
_CHANCE = 0.45  # independent answers share up to this much of a passage, which counts for nothing
_CERTAIN = 0.9  # from here on, the passage counts in full
_WHOLE = 0.95
_LONG = 2.5
_PROBES = 150  # of a profile's features, the rarest are looked up
_FOLLOWED = 40  # of each one's holders, these are followed; the two limits keep the search linear


@dataclass(frozen=True)
class Overlap:
    """How much of one profile is in another."""

    weight: float = 0  # of the passages that match
    share: float = 0  # their part in the whole
    size: float = 0  # their weight if every feature were rare
    passages: tuple[str, ...] = ()

    def outweighs(self, chance: float) -> bool:
        """Says whether it is beyond `chance`, as is a long work of common forms that all match."""
        return self.weight >= chance or (self.share >= _WHOLE and self.size >= _LONG * chance)


class Corpus:
    """Distinct profiles, with an index from each feature to those that hold it."""

    def __init__(self, profiles: list[Profile]) -> None:
        self.profiles = profiles
        own = [np.unique(profile.features) for profile in profiles]
        features = np.concatenate([np.empty(0, np.uint32), *own])
        order = features.argsort(kind="stable")
        self._holders = np.repeat(np.arange(len(own), dtype=np.int32), [len(f) for f in own])[order]
        self._features, self._starts, self._counts = np.unique(features[order], True, return_counts=True)
        self.ways: dict[str, Counter[int]] = defaultdict(Counter)  # how often each passage took each form
        for profile in profiles:
            forms = np.bincount(profile.passages, profile.features, len(profile.names))
            for name, form in zip(profile.names, forms.tolist()):
                if form:
                    self.ways[name][form] += 1
        self._variety = {name: _variety(forms) for name, forms in self.ways.items()}
        self._weighed: dict[int, WeighedProfile] = {}

    def _look_up(self, features: Features) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Returns where each feature's holders start, and how many they are."""
        if not self._features.size:
            return np.zeros(features.size, np.intp), np.zeros(features.size, np.intp)
        places = self._features.searchsorted(features).clip(max=self._features.size - 1)
        return self._starts[places], self._counts[places] * (self._features[places] == features)

    def _rarity(self, holders: NDArray[np.intp]) -> NDArray[np.float64]:
        """Is 1 for a feature that only a pair holds, and near 0 for one that all hold."""
        size = len(self.profiles) + 3
        return np.asarray(np.log(size / np.maximum(holders, 2)) / np.log(max(size, 3) / 2))

    def member(self, number: int) -> "WeighedProfile":
        """Returns one of the corpus's own profiles, weighed."""
        if number not in self._weighed:
            self._weighed[number] = self.weighed(self.profiles[number])
        return self._weighed[number]

    def weighed(self, profile: Profile) -> "WeighedProfile":
        """Weighs each feature by its rarity, and each passage by the ways found to write it."""
        _, holders = self._look_up(profile.features)
        rarity = self._rarity(holders)
        totals = np.bincount(profile.passages, rarity, len(profile.names)).astype(np.float64)
        variety = np.array([self._variety.get(name, 1.0) for name in profile.names])
        counts = np.bincount(profile.passages, minlength=len(profile.names))
        sizes = np.maximum(counts - _FREE, 0) * variety
        return WeighedProfile(
            profile=profile,
            rarity=rarity,
            totals=totals,
            weights=np.maximum(totals - _FREE, 0) * variety,
            sizes=sizes,
            parts=np.minimum(sizes, _HEAVIEST) * totals / np.maximum(counts, 1),
        )

    def closest(self, profile: Profile, most: int, is_member: bool) -> list[int]:
        """Returns the numbers of the profiles that share most of this one's rare features."""
        starts, holders = self._look_up(np.unique(profile.features))
        shared = np.flatnonzero(holders > is_member)
        probes = shared[holders[shared].argsort(kind="stable")[:_PROBES]]
        starts, followed = starts[probes], holders[probes].clip(max=_FOLLOWED)
        places = np.repeat(starts - (followed.cumsum() - followed), followed) + np.arange(followed.sum())
        others, which = np.unique(self._holders[places], return_inverse=True)
        votes = np.bincount(which, np.repeat(self._rarity(holders[probes]), followed))
        return [int(other) for other in others[np.argsort(-votes, kind="stable")[:most]]]


def _variety(forms: Counter[int]) -> float:
    """Returns the chance that two answers, out of these and one new one, write a passage differently."""
    total = forms.total()
    return 1 - sum(count * (count - 1) for count in forms.values()) / ((total + 1) * total)


@dataclass(frozen=True)
class WeighedProfile:
    """A profile with the weights that a corpus gives it."""

    profile: Profile
    rarity: NDArray[np.float64]  # of each feature
    totals: NDArray[np.float64]  # of each passage's rarities
    weights: NDArray[np.float64]  # of each passage
    sizes: NDArray[np.float64]  # the same, if every feature were rare
    parts: NDArray[np.float64]  # what each passage counts for in a share

    def inside(self, other: Profile) -> Overlap:
        """Measures how much of this profile is anywhere in the other, so that padding hides nothing."""
        if not (whole := self.parts.sum()):
            return Overlap()
        profile = self.profile
        shared = np.bincount(profile.passages, self.rarity * profile.found_in(other), len(profile.names))
        match = ((shared / np.maximum(self.totals, 1e-9) - _CHANCE) / (_CERTAIN - _CHANCE)).clip(0, 1)
        names = tuple(profile.names[i] for i in np.flatnonzero((match > 0.5) & (self.parts > 0)))
        return Overlap(
            weight=float(match @ self.weights),
            share=float(match @ self.parts / whole),
            size=float(match @ self.sizes),
            passages=names,
        )
