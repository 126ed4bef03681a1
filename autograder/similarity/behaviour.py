"""Finds submissions that give the same wrong answers, where few others do."""

from collections import Counter, defaultdict
from dataclasses import dataclass

_MOST_HOLDERS = 5
_LISTED = 0.05  # what one shared wrong answer adds to a share, if the course lists that mistake
_UNLISTED = 0.2  # and if it does not


@dataclass(frozen=True)
class WrongAnswer:
    """How a submission fails one question."""

    question: str
    digest: str  # of the checks that it fails, and of the numbers that it gives
    listed: bool  # whether it is one of the course's known mistakes

    @property
    def weight(self) -> float:
        """What sharing it adds to a pair's strength."""
        return _LISTED if self.listed else _UNLISTED


class RareAnswers:
    """The wrong answers that only a few students give.

    `texts` gives, by its number, each distinct submission's wrong answers and how many handed it in.
    """

    def __init__(self, texts: dict[int, tuple[frozenset[WrongAnswer], int]]) -> None:
        self._holders: dict[WrongAnswer, list[int]] = defaultdict(list)
        students: Counter[WrongAnswer] = Counter()
        for number, (answers, count) in texts.items():
            for answer in answers:
                self._holders[answer].append(number)
                students[answer] += count
        most = min(max(sum(count for _, count in texts.values()) // 10, 2), _MOST_HOLDERS)
        self._rare = {
            number: {answer for answer in answers if students[answer] <= most}
            for number, (answers, _) in texts.items()
        }

    def shared(self, a: int, b: int) -> list[WrongAnswer]:
        """Returns the rare wrong answers that two submissions both give."""
        return sorted(self._rare[a] & self._rare.get(b, set()), key=lambda answer: answer.question)

    def closest(self, number: int, most: int) -> list[int]:
        """Returns the other submissions that share most of this one's rare wrong answers."""
        votes = Counter(other for answer in self._rare[number] for other in self._holders[answer])
        return sorted(votes.keys() - {number}, key=lambda other: (-votes[other], other))[:most]
