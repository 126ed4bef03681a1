"""Matches each submission with the known sources, and what is left of it with the rest of the class."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median

from .behaviour import RareAnswers, WrongAnswer
from .corpus import Corpus, Overlap
from .profiles import Medium, Profile

_CANDIDATES = 3  # compared in full with each submission, from the known sources and from the class
_LARGE_CLASS = 20  # distinct submissions, from which a class shows what is usual
_NEARLY = 0.02  # of two sources that match this closely, the one listed first is named
_BEHAVIOUR_ALONE = 0.4  # two rare wrong answers that the course does not list


@dataclass(frozen=True)
class Bars:
    """What an overlap must reach to be a lead."""

    weight: float  # less than this is shared by chance, however short the answers are
    share: float  # when nothing is known about the class
    lowest_share: float  # in a large class whose answers vary


BARS = {
    "code": Bars(weight=40, share=0.7, lowest_share=0.45),
    "written": Bars(weight=20, share=0.15, lowest_share=0.15),
}


@dataclass(frozen=True)
class Author:
    """Whose a submission is."""

    id: str
    groups: frozenset[str] = frozenset()  # by the LMS or the roster

    def is_stranger_to(self, other: "Author") -> bool:
        """Says whether the two are neither the same nor partners."""
        return self.id != other.id and self.groups.isdisjoint(other.groups)


@dataclass(frozen=True)
class Match:
    """One submission's likeness to a known source or to another submission."""

    student: str
    other: str  # the source's title, or the other submission's id
    is_known: bool
    share: float  # of the weight of one of the two, how much is in the other
    passages: list[str]  # the student's functions or paragraphs that match
    wrong: list[str] = field(default_factory=list)  # questions to which both give the same rare wrong answer


@dataclass
class _DistinctWork:
    """A profile, and all who handed in work with it."""

    profile: Profile
    authors: list[Author]
    wrong: frozenset[WrongAnswer] = frozenset()
    marked: set[str] = field(default_factory=set)  # those whose file still has the reference's markers


@dataclass(frozen=True)
class _Likeness:
    own: Overlap  # how much of the submission is in the other
    theirs: Overlap
    wrong: list[WrongAnswer] = field(default_factory=list)

    def share(self, least_weight: float) -> float:
        """Returns the larger of the two shares, leaving out one that rests on too little."""
        return max(
            (side.share for side in (self.own, self.theirs) if side.outweighs(least_weight)), default=0
        )

    def strength(self, bars: Bars) -> float:
        """Returns the share with the evidence of wrong answers, which also lets shorter code count."""
        behaviour = sum(answer.weight for answer in self.wrong)
        if behaviour >= _BEHAVIOUR_ALONE:
            return 1 + self.share(0)
        return self.share(bars.weight * (1 - 2.5 * behaviour)) + behaviour


class Search:
    """Compares the code of a class, or its written answers."""

    def __init__(self, medium: Medium) -> None:
        self._bars = BARS[medium]
        self._sources: dict[str, tuple[str, Profile]] = {}  # by digest, with the first title
        self._texts: dict[str, _DistinctWork] = {}
        self.ways: dict[str, int] = {}  # after `matches`: how many forms each passage took

    def add_source(self, title: str, profile: Profile) -> None:
        """Adds a known source."""
        if profile.features.size:
            self._sources.setdefault(profile.digest, (title, profile))

    def add(
        self,
        author: Author,
        profile: Profile,
        wrong: frozenset[WrongAnswer] = frozenset(),
        marked: bool = False,
    ) -> None:
        """Adds a submission. `marked` says that it has the comments that mark the reference's solutions."""
        if profile.features.size:
            text = self._texts.setdefault(profile.digest, _DistinctWork(profile, [], wrong))
            text.authors.append(author)
            text.wrong &= wrong
            if marked:
                text.marked.add(author.id)

    def matches(self) -> list[Match]:
        """Returns each submission's closest known source and closest classmates, where they are leads."""
        titles = [title for title, _ in self._sources.values()]
        known = Corpus([profile for _, profile in self._sources.values()])
        texts = list(self._texts.values())
        found, rest = [], []
        for text in texts:
            number, likeness = self._closest_source(text.profile, known)
            authors = text.authors
            if likeness.strength(self._bars) < self._bars.share:
                authors = [
                    a for a in authors if a.id in text.marked and likeness.share(0) >= self._bars.share
                ]
            found += [self._match(author, titles[number], True, likeness) for author in authors]
            is_explained = len(authors) == len(text.authors)
            rest.append(text.profile.without(known.profiles[number]) if is_explained else text.profile)
        corpus = Corpus(known.profiles + rest)
        self.ways = {name: len(forms) for name, forms in corpus.ways.items()}
        found += self._in_class(texts, corpus, titles, {match.student for match in found})
        return list({(match.student, match.other, match.is_known): match for match in found}.values())

    def _closest_source(self, profile: Profile, known: Corpus) -> tuple[int, _Likeness]:
        """Only the known sources weigh this, so a class of copies is judged as a class of one."""
        weighed, best = known.weighed(profile), (0, _Likeness(Overlap(), Overlap()))
        for number in sorted(known.closest(profile, _CANDIDATES, is_member=False)):
            likeness = _Likeness(weighed.inside(known.profiles[number]), known.member(number).inside(profile))
            if self._rank(likeness) > self._rank(best[1]) + _NEARLY:
                best = number, likeness
        return best

    def _rank(self, likeness: _Likeness) -> float:
        return 2 * likeness.strength(self._bars) + likeness.own.share + likeness.theirs.share

    def _in_class(
        self, texts: list[_DistinctWork], corpus: Corpus, titles: list[str], done: set[str]
    ) -> Iterator[Match]:
        """Weighs by the whole class, which also shows up a source of which only rare parts were taken."""
        first = len(titles)
        rare = RareAnswers({first + i: (text.wrong, len(text.authors)) for i, text in enumerate(texts)})
        compared = [self._compare(first + i, corpus, rare, texts, first) for i in range(len(texts))]
        bar = self._bar(compared, first)
        for text, likenesses in zip(texts, compared):
            leads = [(other, like) for other, like in likenesses.items() if like.strength(self._bars) >= bar]
            leads.sort(key=lambda lead: -self._rank(lead[1]))
            for author in text.authors:
                source = next(((other, like) for other, like in leads if other < first), None)
                if source and author.id not in done:
                    yield self._match(author, titles[source[0]], True, source[1])
                for other, likeness in leads:
                    stranger = other >= first and _stranger(author, texts[other - first].authors)
                    if stranger and (not source or self._rank(likeness) > self._rank(source[1]) + 1):
                        yield self._match(author, stranger.id, False, likeness)
                        yield self._match(stranger, author.id, False, _turned(likeness))

    def _compare(
        self, number: int, corpus: Corpus, rare: RareAnswers, texts: list[_DistinctWork], first: int
    ) -> dict[int, _Likeness]:
        """Compares one text with its likeliest matches, and with itself if strangers share it."""

        def may_match(other: int) -> bool:
            theirs = texts[other - first].authors if other >= first else [Author("")]
            return any(_stranger(author, theirs) for author in texts[number - first].authors)

        profile, weighed = corpus.profiles[number], corpus.member(number)
        near = [other for other in corpus.closest(profile, 4 * _CANDIDATES, True) if other != number]
        others = [*filter(may_match, near)][:_CANDIDATES] + rare.closest(number, _CANDIDATES) + [number]
        return {
            other: _Likeness(
                own=weighed.inside(corpus.profiles[other]),
                theirs=corpus.member(other).inside(profile),
                wrong=rare.shared(number, other),
            )
            for other in filter(may_match, dict.fromkeys(others))
        }

    def _bar(self, compared: list[dict[int, _Likeness]], first: int) -> float:
        """Returns twice what a typical submission shares with its closest match, within the bars."""
        if len(compared) < _LARGE_CLASS:
            return self._bars.share
        typical = median(
            max((likeness.share(0) for other, likeness in own.items() if other != number), default=0)
            for number, own in enumerate(compared, first)
        )
        return min(max(2 * typical, self._bars.lowest_share), self._bars.share)

    def _match(self, author: Author, other: str, is_known: bool, likeness: _Likeness) -> Match:
        return Match(
            student=author.id,
            other=other,
            is_known=is_known,
            share=round(likeness.share(self._bars.weight) or likeness.share(0), 2),
            passages=list(likeness.own.passages),
            wrong=[answer.question for answer in likeness.wrong],
        )


def _stranger(author: Author, others: list[Author]) -> Author | None:
    return next((other for other in others if author.is_stranger_to(other)), None)


def _turned(likeness: _Likeness) -> _Likeness:
    return _Likeness(likeness.theirs, likeness.own, likeness.wrong)
