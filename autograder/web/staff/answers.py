"""The class's answers to one written question: which are alike, which are marked, and whose turn each is."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import Literal
from weakref import WeakKeyDictionary

from ...course import Assignment
from ...course.sections import split
from ...gradebook import Grade, QuestionGrade
from ...policy.decisions import CLASS, DecisionValue, Memo, Rubric, RubricItem, SavedComment
from ...store.briefs import WorkBrief
from ...submissions.files import names
from .desk import Desk, key_of

SHARES = "shares"  # the topic of the memo that divides a question among markers
BLANK = "blank"
_FORM = re.compile(r"(?m)^(# .*: written answers|Write each answer under its heading, and leave .*)$")


@dataclass(frozen=True)
class Excerpt:
    """The part of a student's text that a marker is shown for one question."""

    text: str
    found_by: Literal["heading", "number", "nothing"]  # with nothing to go by, it is the whole text
    likeness: str  # equal for answers that are the same but for spacing


@dataclass(frozen=True)
class Answer:
    """One submission's answer. Partners who share a submission share it."""

    key: str
    grade: Grade  # of the student, or the group, whose submission it is
    people: list[Grade]
    excerpt: Excerpt
    likeness: str  # `BLANK`, or equal for answers that can be marked together
    result: QuestionGrade
    doubt: str  # why its mark must be looked at again

    @property
    def is_marked(self) -> bool:
        """Whether it needs nobody any more."""
        return self.result.source != "none" and not self.doubt

    @property
    def marked_by(self) -> str:
        """Who made the decision that stands, if there is one."""
        return self.result.decision.by if self.result.decision else ""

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


# By desk and question: the answers as they were last gathered, and the grades that they were made from.
_GATHERED: WeakKeyDictionary[Desk, dict[str, tuple[object, list[Answer]]]] = WeakKeyDictionary()


def excerpts(assignment: Assignment, text: str) -> dict[str, Excerpt]:
    """Cuts a student's text into an excerpt for every written question."""
    return _excerpts(text, *_headings(assignment))


def _headings(assignment: Assignment) -> tuple[tuple[tuple[str, str], ...], int]:
    titles = tuple((name, question.title) for name, question in assignment.config.written.items())
    return titles, len(assignment.config.questions) + 1


@lru_cache(maxsize=20_000)
def _excerpts(text: str, titles: tuple[tuple[str, str], ...], first: int) -> dict[str, Excerpt]:
    sections = split(text, dict(titles), first)
    elsewhere = _FORM.sub("", sections.before).strip()
    whole = _FORM.sub("", text).strip()
    found = {}
    for name, _ in titles:
        part = sections.found.get(name)
        if part is None or (not part and elsewhere and not any(sections.found.values())):
            found[name] = Excerpt(whole, "nothing", " ".join(whole.split()))
        else:
            found[name] = Excerpt(part, "number" if sections.by_number else "heading", " ".join(part.split()))
    return found


class QuestionAnswers:
    """Every answer to one question that counts towards somebody's grade, in an order that hides names."""

    def __init__(self, desk: Desk, question: str) -> None:
        self.desk = desk
        self.question = question
        self.title = desk.assignment.written[question].title
        self.points = desk.assignment.written[question].points
        self.answers = self._current()
        memo = desk.book.latest(CLASS, Memo, Memo(SHARES, question).key)
        shares = memo.value.data if memo and isinstance(memo.value, Memo) else {}
        self.markers: list[str] = shares.get("markers", [])
        self._dealt: dict[str, str] = shares.get("dealt", {})

    def _current(self) -> list[Answer]:
        with self.desk.book.ledger.lock:
            grades, gathered = self.desk.recent_grades(), _GATHERED.setdefault(self.desk, {})
            made_from, answers = gathered.get(self.question, (None, []))
            if made_from is not grades:
                known = {answer.grade.student: answer for answer in answers}
                answers = sorted(self._gather(grades, known), key=lambda answer: answer.key)
                gathered[self.question] = grades, answers
            return answers

    def _gather(self, grades: dict[str, Grade], known: dict[str, Answer]) -> list[Answer]:
        """Makes an answer for each submission, unless `known` has one that was made from the same grades."""
        headings = _headings(self.desk.assignment)
        people: dict[str, list[Grade]] = defaultdict(list)
        for grade in grades.values():
            if grade.submission and not (grade.is_group or grade.excused or grade.overridden):
                people[grade.submission].append(grade)
        answers = []
        for submission, sharers in people.items():
            grade, brief = grades[submission], self.desk.book.brief_seen(submission)
            if brief is None or brief.attempt != grade.attempt or all(g.lateness.cut_off for g in sharers):
                continue
            old = known.get(submission)
            if old and old.grade is grade and old.people == sharers:
                answers.append(old)
                continue
            excerpt = _excerpts(brief.work.written, *headings)[self.question]
            flags = [flag for sharer in sharers for flag in sharer.flags if "mark" in flag.actions]
            answer = Answer(
                key=key_of(submission),
                grade=grade,
                people=sharers,
                excerpt=excerpt,
                likeness=self._likeness(grade, brief.work, excerpt),
                result=grade.breakdown[self.question],
                doubt=next((flag.text for flag in flags if flag.question == self.question), ""),
            )
            answers.append(answer)
        return answers

    def _likeness(self, grade: Grade, work: WorkBrief, excerpt: Excerpt) -> str:
        """Equal words are an equal answer only if no picture or document could say more."""
        has_pictures = "![" in excerpt.text or "<img" in excerpt.text.lower()
        in_notebook = bool(work.written_from) and names.kind(work.written_from) == "notebook"
        if not (work.documents or has_pictures or in_notebook or work.problem):
            return f"text {excerpt.likeness}" if excerpt.likeness else BLANK
        attempts = self.desk.book.ledger.attempts[grade.submission]
        files = next(attempt.files for attempt in attempts if attempt.number == grade.attempt)
        return f"files {sorted(files.values())}" if files else f"only {grade.submission}"

    @property
    def ungraded(self) -> int:
        """How many submissions wait to be graded. Their answers are not in the pile until then."""
        grades = self.desk.recent_grades().values()
        waiting = {grade.submission for grade in grades if grade.submission and grade.status == "not graded"}
        return len(waiting - {answer.grade.student for answer in self.answers})

    @property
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
        decision = self.desk.book.latest(CLASS, Rubric, self.question)
        return bool(decision and decision.value)

    @property
    def rubric(self) -> Rubric:
        """The rubric in the log, or else the course's, or else one item for a right answer."""
        decision = self.desk.book.latest(CLASS, Rubric, self.question)
        if decision and isinstance(decision.value, Rubric):
            return decision.value
        rows = self.desk.guides[self.question].rubric
        if not any(marks > 0 for marks, _ in rows):
            rows = [(self.points or 1, "a right and complete answer"), *rows]
        items = [RubricItem(str(number), marks, text) for number, (marks, text) in enumerate(rows, 1)]
        return Rubric(self.question, sum(marks for marks, _ in rows if marks > 0), items)

    def find(self, key: str) -> Answer | None:
        """Returns the answer with this key."""
        return next((answer for answer in self.answers if answer.key == key), None)

    def twins(self, answer: Answer) -> list[Answer]:
        """Returns the other answers that are the same, and so far have the same mark from the same marker."""
        standing = (answer.likeness, answer.value, answer.marked_by)
        return [
            other
            for other in self.answers
            if other is not answer and (other.likeness, other.value, other.marked_by) == standing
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
        taken = self.desk.presence.others(marker)
        elsewhere = {a.likeness for a in self.answers if (self.question, a.key) in taken and not a.is_marked}
        waiting = [
            answer
            for answer in self.answers
            if not answer.is_marked and answer.key != after and answer.likeness not in elsewhere
        ]
        own = [answer for answer in waiting if self.is_for(answer, marker)]
        choices = own or (waiting if helping else [])
        return min(choices, key=lambda answer: (answer.key < after, answer.key), default=None)

    def division(self, markers: list[str]) -> Memo:
        """Deals the unmarked answers out evenly. Identical ones stay together, and count as one."""
        turns: dict[str, str] = {}
        dealt = {}
        for answer in self.answers if markers else []:
            if not answer.is_marked:
                dealt[answer.key] = turns.setdefault(answer.likeness, markers[len(turns) % len(markers)])
        return Memo(SHARES, self.question, {"markers": markers, "dealt": dealt})

    def marker_figures(self) -> list[MarkerFigures]:
        """Returns each marker's progress and mean."""
        marked = [answer for answer in self.answers if answer.is_marked]
        judged = [answer for answer in marked if answer.result.source == "mark" and answer.likeness != BLANK]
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


def piles(desk: Desk) -> list[QuestionAnswers]:
    """Returns a pile for each of an assignment's written questions."""
    return [QuestionAnswers(desk, question) for question in desk.assignment.written]


def saved_comments(desk: Desk, question: str) -> list[SavedComment]:
    """Returns the comments kept for a written question or, with none, for code, oldest first."""
    with desk.book.ledger.lock:
        values = [decision.value for decision in desk.book.ledger.slots.get(CLASS, {}).values()]
    return [r for r in values if isinstance(r, SavedComment) and r.question == question]


def _mean(answers: list[Answer]) -> float | None:
    return fmean(answer.share for answer in answers) if answers else None
