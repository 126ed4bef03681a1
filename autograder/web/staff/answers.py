"""The class's answers to one written question: which are alike, which are marked, and whose turn each is."""

import operator
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from weakref import WeakKeyDictionary

from ...course.guides import Guide, read_guides
from ...policy.decisions import DecisionValue, MarkerAssignment, Rubric, RubricItem, SavedComment
from ...policy.grade import Flag, Grade, QuestionGrade
from ...services.gradebook import Gradebook
from .keys import key_of
from .presence import Presence


@dataclass(frozen=True)
class Answer:
    """One submission's answer. Partners who share a submission share it."""

    key: str
    grade: Grade  # of the student, or the group, whose submission it is
    people: list[Grade]
    attempt: int  # its id
    likeness: str  # equal for answers that can be marked together; nothing for a blank
    result: QuestionGrade
    doubt: str  # why its mark must be looked at again
    bonus: Flag | None  # which says that its points are above the maximum

    @property
    def is_blank(self) -> bool:
        """Whether the submission holds nothing that could be it."""
        return not self.likeness

    @cached_property
    def is_marked(self) -> bool:
        """Whether it needs nobody any more."""
        return self.result.source != "none" and not self.doubt

    @property
    def marked_by(self) -> str:
        """Who made the decision that stands, if there is one."""
        return self.result.decision.decided_by if self.result.decision else ""

    @property
    def value(self) -> DecisionValue | None:
        """The mark or the override that stands."""
        return self.result.decision.value if self.result.decision else None

    @property
    def share(self) -> float:
        """The part of the question that it earned, from 0 to 1, even where the question carries no points."""
        result = self.result
        if result.out_of:
            return min(max((sum(item.marks for item in result.items) + result.extra) / result.out_of, 0), 1)
        return (result.points or 0) / result.max_points if result.max_points else 0


@dataclass(frozen=True)
class MarkerFigures:
    """One marker's part in one question."""

    name: str
    marked: int
    waiting: int  # in their share
    counted: int  # answers behind `mean`, which leaves out blanks and overrides
    mean: float | None
    others_mean: float | None


@dataclass
class _Memory:
    """What the app keeps about an assignment between requests."""

    presence: Presence = field(default_factory=Presence)
    gathered: dict[str, tuple[list[Grade], list[Answer], int]] = field(default_factory=dict)  # by question
    guides: tuple[object, dict[str, Guide]] = (None, {})  # after what they were read from


_MEMORY: WeakKeyDictionary[Gradebook, _Memory] = WeakKeyDictionary()


def _memory(book: Gradebook) -> _Memory:
    return _MEMORY.setdefault(book, _Memory())


def presence(book: Gradebook) -> Presence:
    """Returns who has which of an assignment's answers open."""
    return _memory(book).presence


class QuestionAnswers:
    """Every answer to one question that counts towards somebody's grade, in an order that hides names."""

    def __init__(self, book: Gradebook, question: str) -> None:
        self.book = book
        self.question = question
        self.title = book.assignment.written[question].title
        self.points = book.assignment.written[question].points
        with book.term.reading():
            grades, gathered = book.grades(), _memory(book).gathered
            made_from, answers, unread = gathered.get(question, ([], [], 0))
            if len(made_from) != len(grades) or not all(map(operator.is_, made_from, grades)):
                answers, unread = self._gather(grades, {answer.grade.student: answer for answer in answers})
                gathered[question] = grades, answers, unread
        self.answers = answers
        self.ungraded = unread  # submissions that were last read before this question was set
        self._decided = {
            decision.kind: decision.value for decision in book.class_decisions() if decision.key == question
        }
        division = self._decided.get(MarkerAssignment.kind)
        self.markers = division.markers if isinstance(division, MarkerAssignment) else []
        self._dealt = division.dealt if isinstance(division, MarkerAssignment) else {}

    def _gather(self, grades: list[Grade], known: dict[str, Answer]) -> tuple[list[Answer], int]:
        """Makes an answer for each submission, unless `known` has one that was made from the same grades."""
        by_id, everyone = {grade.student: grade for grade in grades}, self.book.all_inputs()
        people: dict[str, list[Grade]] = defaultdict(list)
        for grade in grades:
            if grade.submission and not (grade.is_group or grade.excused or grade.overridden):
                people[grade.submission].append(grade)
        answers, unread = [], 0
        for submission, sharers in people.items():
            grade, old = by_id[submission], known.get(submission)
            if old and old.grade is grade and old.people == sharers:
                answers.append(old)
                continue
            attempt = everyone[submission].counted
            if attempt is None or all(sharer.lateness.cut_off for sharer in sharers):
                continue
            if self.question not in attempt.answers:
                unread += 1
                continue
            flags = [flag for sharer in sharers for flag in sharer.flags if flag.question == self.question]
            answer = Answer(
                key=key_of(submission),
                grade=grade,
                people=sharers,
                attempt=attempt.id,
                likeness=attempt.answers[self.question],
                result=grade.breakdown[self.question],
                doubt=next((flag.text for flag in flags if "mark" in flag.actions), ""),
                bonus=next((flag for flag in grade.flags if flag in flags and flag.kind == "bonus"), None),
            )
            answers.append(answer)
        return sorted(answers, key=lambda answer: answer.key), unread

    @cached_property
    def guide(self) -> Guide:
        """The question's wording, model answer and rubric, as the course's files have them now."""
        assignment, memory = self.book.assignment, _memory(self.book)
        paths = (assignment.written_path, assignment.folder / "README.md")
        sources = [assignment.written, *(path.exists() and path.stat().st_mtime_ns for path in paths)]
        if memory.guides[0] != sources:
            memory.guides = sources, read_guides(assignment)
        return memory.guides[1][self.question]

    @cached_property
    def marked(self) -> int:
        """How many answers need nobody any more."""
        return sum(answer.is_marked for answer in self.answers)

    @property
    def unmarked(self) -> int:
        """How many answers are waiting."""
        return len(self.answers) - self.marked

    @property
    def mean(self) -> float | None:
        """The mean share earned by the marked answers."""
        return _mean([answer for answer in self.answers if answer.is_marked])

    @property
    def rubric_is_recorded(self) -> bool:
        """Whether the log has the rubric, which it does from the first mark on."""
        return Rubric.kind in self._decided

    @property
    def rubric(self) -> Rubric:
        """The rubric in the log, or else the course's, or else one item for a right answer."""
        if isinstance(recorded := self._decided.get(Rubric.kind), Rubric):
            return recorded
        rows = self.guide.rubric
        if not any(marks > 0 for marks, _ in rows):
            rows = [(self.points or 1, "a right and complete answer"), *rows]
        items = [RubricItem(str(number), marks, text) for number, (marks, text) in enumerate(rows, 1)]
        return Rubric(self.question, sum(marks for marks, _ in rows if marks > 0), items)

    def find(self, key: str) -> Answer | None:
        """Returns the answer with this key."""
        return next((answer for answer in self.answers if answer.key == key), None)

    def twins(self, answer: Answer) -> list[Answer]:
        """Returns the other answers that are the same, and so far have the same mark from the same marker."""
        standing = (answer.value, answer.marked_by)
        return [
            other
            for other in self.answers
            if other.likeness == answer.likeness
            and other is not answer
            and (other.value, other.marked_by) == standing
        ]

    def assigned_to(self, answer: Answer) -> str:
        """Returns whose share an answer is in. One that came in after the division goes by its key."""
        if not self.markers:
            return ""
        return self._dealt.get(answer.key) or self.markers[int(answer.key, 16) % len(self.markers)]

    def is_for(self, answer: Answer, marker: str) -> bool:
        """Says whether an answer is in the marker's share, as all are until the work is divided."""
        return not self.markers or self.assigned_to(answer).casefold() == marker.casefold()

    def waiting_for(self, marker: str) -> int:
        """Counts the unmarked answers in a marker's share."""
        return sum(not answer.is_marked and self.is_for(answer, marker) for answer in self.answers)

    def next_unmarked(self, marker: str, after: str = "", helping: bool = False) -> Answer | None:
        """Returns the next that nobody else has open: of the marker's share or, if `helping`, of anyone's."""
        taken = presence(self.book).others(marker)
        unmarked = [answer for answer in self.answers if not answer.is_marked]
        elsewhere = {a.likeness for a in unmarked if taken and (self.question, a.key) in taken}
        start = bisect(unmarked, after, key=lambda answer: answer.key)
        in_turn = unmarked[start:] + unmarked[:start]
        waiting = [answer for answer in in_turn if answer.key != after and answer.likeness not in elsewhere]
        own = next((answer for answer in waiting if self.is_for(answer, marker)), None)
        return own or (waiting[0] if helping and waiting else None)

    def division(self, markers: list[str]) -> MarkerAssignment:
        """Deals the unmarked answers out evenly. Identical ones stay together, and count as one."""
        turns: dict[str, str] = {}
        dealt = {}
        for answer in self.answers if markers else []:
            if not answer.is_marked:
                dealt[answer.key] = turns.setdefault(answer.likeness, markers[len(turns) % len(markers)])
        return MarkerAssignment(self.question, markers, dealt)

    def marker_figures(self) -> list[MarkerFigures]:
        """Returns each marker's progress and mean."""
        marked = [answer for answer in self.answers if answer.is_marked]
        judged = [answer for answer in marked if answer.result.source == "mark" and not answer.is_blank]
        everyone = {name.casefold(): name for name in [*self.markers, *(a.marked_by for a in marked)]}
        figures = []
        for folded, name in sorted(everyone.items()):
            own = [answer for answer in judged if answer.marked_by.casefold() == folded]
            figures.append(
                MarkerFigures(
                    name=name,
                    marked=sum(answer.marked_by.casefold() == folded for answer in marked),
                    waiting=self.waiting_for(name) if self.markers else 0,
                    counted=len(own),
                    mean=_mean(own),
                    others_mean=_mean([a for a in judged if a.marked_by.casefold() != folded]),
                )
            )
        return figures


def piles(book: Gradebook) -> list[QuestionAnswers]:
    """Returns a pile for each of an assignment's written questions."""
    return [QuestionAnswers(book, question) for question in book.assignment.written]


def saved_comments(book: Gradebook, question: str) -> list[SavedComment]:
    """Returns the comments kept for a written question or, with none, for code, oldest first."""
    values = [decision.value for decision in book.class_decisions()]
    return [r for r in values if isinstance(r, SavedComment) and r.question == question]


def _mean(answers: list[Answer]) -> float | None:
    return fmean(answer.share for answer in answers) if answers else None
