"""What staff decide about a sitting: time, devices, make-ups, scores and regrade requests."""

from collections.abc import Mapping
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from ...db import models
from ...errors import CourseError
from ...quizzes.answers import Unreadable
from ..site.regrades import checked_text
from ..term import Term
from .scores import may_ask_for_regrade, released_score
from .sittings import Paper, Sitting, items_of, new_paper, sittings, standing_decisions
from .taking import extra_time, seconds_left

ON_PAPER = "paper"  # the device of a paper that staff typed in
_MOST_MINUTES, _MOST_PERCENT = 600, 300


class Staff:
    """One member of staff, deciding about one sitting. Each decision is logged under their name."""

    def __init__(self, term: Term, sitting: Sitting, author: models.User) -> None:
        if not sitting.is_drawn:
            raise CourseError("Draw the papers first.")
        self._term, self._sitting, self._author = term, sitting, author

    def _log(
        self,
        kind: str,
        value: float | None,
        paper: Paper | None = None,
        position: int | None = None,
        note: str = "",
    ) -> None:
        models.SittingDecision.objects.create(
            sitting=self._sitting.row,
            enrolment_id=paper.enrolment_id if paper else None,
            paper=paper,
            position=position,
            kind=kind,
            value=value,
            note=note,
            author=self._author,
        )

    def add_time(self, minutes: float, paper: Paper | None = None) -> None:
        """Adds to every clock that ran until its end or still runs, or to one, which then runs again."""
        if not 0 < minutes <= _MOST_MINUTES:
            raise CourseError(f"Give more than 0 minutes, and at most {_MOST_MINUTES}.")
        more, now, is_released = timedelta(minutes=minutes), timezone.now(), self._sitting.row.released_at
        with self._term.writing():
            if paper is None:
                running = self._sitting.papers().filter(is_finished=False)
                running.filter(ends_at__gt=now if is_released else now - more).update(
                    ends_at=F("ends_at") + more
                )
            else:
                paper.refresh_from_db()
                if not paper.ends_at or paper.device == ON_PAPER:
                    raise CourseError("They have not started on the site.")
                if is_released and not seconds_left(paper):
                    raise CourseError("They can see the solutions. Give a make-up instead.")
                Paper.objects.filter(pk=paper.pk).update(
                    ends_at=max(paper.ends_at, now) + more, is_finished=False
                )
            self._log("time", minutes, paper)

    def set_extra_time(self, person: int, percent: float) -> None:
        """Gives a student this much more time in every sitting, one that they are in included."""
        if not 0 <= percent <= _MOST_PERCENT:
            raise CourseError(f"Extra time is from 0% to {_MOST_PERCENT}%.")
        with self._term.writing():
            gain = (percent - extra_time(person).get(person, 0)) / 100
            for sitting in sittings(self._term).values() if gain > 0 else ():
                running = sitting.papers().filter(enrolment=person, ends_at__gt=timezone.now())
                running.update(ends_at=F("ends_at") + timedelta(minutes=gain * sitting.config.minutes))
            models.SittingDecision.objects.create(
                enrolment_id=person, kind="extra time", value=percent, author=self._author
            )

    def let_move(self, paper: Paper) -> None:
        """Ends the device that a student is on, and lets them go on from the next."""
        with self._term.writing():
            if not Paper.objects.filter(pk=paper.pk, ends_at__gt=timezone.now()).update(device=""):
                raise CourseError("Their clock is not running. Add time first.")
            self._log("move", 1, paper)

    def give_make_up(self, person: int) -> Paper:
        """Draws a paper with fresh numbers, which counts in place of any earlier one."""
        paper = new_paper(self._term, self._sitting.row.problems, person)
        with self._term.writing():
            if (last := self._sitting.paper_of(person)) and seconds_left(last):
                raise CourseError("They are sitting it now.")
            paper.sitting, paper.number = self._sitting.row, last.number + 1 if last else 1
            paper.awaits_code = bool(self._sitting.config.own_code)
            paper.save()
            if last:
                self._log("make-up", paper.number, last)
        return paper

    def take_back_make_up(self, paper: Paper) -> None:
        """Deletes a make-up that nothing has happened to, so that the paper before it counts again."""
        with self._term.writing():
            unused = Paper.objects.filter(pk=paper.pk, number__gt=1, started_at=None, sittingdecision=None)
            if not unused.delete()[0]:
                raise CourseError("Only a make-up that is neither sat nor scored can be taken back.")
            self._log("make-up", None, self._sitting.paper_of(paper.enrolment_id))

    def type_in(self, paper: Paper, texts: Mapping[int, str]) -> None:
        """Stores what a student wrote on their printed paper, to be marked like any other."""
        items = items_of(paper)
        for position, text in texts.items():
            try:
                items[position].mark(text)
            except Unreadable as error:
                raise CourseError(f"Question {position + 1}: {error}") from None
        with self._term.writing():
            paper.refresh_from_db()
            if paper.started_at and paper.device != ON_PAPER:
                raise CourseError("They sat it on the site. Change a question's points instead.")
            paper.started_at = paper.ends_at = paper.ends_at or timezone.now()
            paper.device, paper.is_finished, paper.awaits_code = ON_PAPER, True, False
            paper.save()
            for position, text in texts.items():
                models.PaperAnswer.objects.update_or_create(
                    paper=paper, position=position, defaults={"text": text}
                )
            self._log("typed in", 1, paper, note="; ".join(texts.values()))

    def set_points(self, paper: Paper, position: int, points: float | None, note: str = "") -> None:
        """Overrides one question's points, or with None goes back to the key's."""
        if points is not None and not 0 <= points <= 1:
            raise CourseError("A question has from 0 to 1 points.")
        with self._term.writing():
            self._log("points", points, paper, position, note)

    def set_score(self, paper: Paper, points: float | None, is_excused: bool, note: str = "") -> None:
        """Overrides the whole score, excuses the student, or with neither goes back to the answers.

        The score is kept as a share, so that it means the same after a question is dropped.
        """
        with self._term.writing():
            out_of, standing = len(self._counted()), standing_decisions(self._sitting, [paper.pk])
            if points is not None and not 0 <= points <= out_of:
                raise CourseError(f"The score is from 0 to {out_of}.")
            for kind, value in (("score", points and points / out_of), ("excuse", 1 if is_excused else None)):
                if value is not None or (kind, paper.pk, None) in standing:
                    self._log(kind, value, paper, note=note)

    def set_dropped(self, position: int, is_dropped: bool) -> None:
        """Leaves a question out of everybody's score and of what it is out of, or puts it back."""
        with self._term.writing():
            if is_dropped and self._counted() == {position}:
                raise CourseError("One question must stay.")
            self._log("drop", 1 if is_dropped else None, position=position)

    def _counted(self) -> set[int]:
        standing = standing_decisions(self._sitting, [])
        return {i for i in range(len(self._sitting.row.problems)) if ("drop", None, i) not in standing}

    def reply(self, id: int, text: str, points: float | None) -> None:
        """Settles a regrade request, with any new points, in one step."""
        text = checked_text(text, "Write a reply to the student.")
        with self._term.writing():
            if not (asked := waiting_regrades().filter(pk=id, paper__sitting=self._sitting.row).first()):
                raise CourseError("Somebody has already replied to this request.")
            if points is not None:
                if ("score", asked.paper_id, None) in standing_decisions(self._sitting, [asked.paper_id]):
                    raise CourseError("Their whole score is overridden, so these points would not count.")
                self.set_points(asked.paper, asked.position, points, "Regrade request")
            asked.reply, asked.replied_by = text, self._author
            asked.save()


def ask_for_regrade(term: Term, sitting: Sitting, person: int, position: int, text: str) -> None:
    """Sends a student's request to the TAs. They have one open at a time for each question."""
    text = checked_text(text, "Say what you think was missed.")
    with term.transaction():
        score = released_score(sitting, person)
        if not score or position >= len(score.questions) or not may_ask_for_regrade(term, sitting, score):
            raise CourseError("Regrade requests are not open for that question.")
        if waiting_regrades().filter(paper=score.paper, position=position).exists():
            raise CourseError("A request about that question is already waiting for a reply.")
        models.PaperRegrade.objects.create(paper=score.paper, position=position, text=text)


def waiting_regrades() -> QuerySet[models.PaperRegrade]:
    """Returns the requests about any sitting that have no reply, oldest first."""
    found = models.PaperRegrade.objects.filter(replied_by=None).order_by("pk")
    return found.select_related("paper__sitting", "paper__enrolment")


def regrades_of(sitting: Sitting, person: int) -> list[models.PaperRegrade]:
    """Returns a student's requests about a sitting, oldest first."""
    own = models.PaperRegrade.objects.filter(paper__sitting=sitting.row.pk or 0, paper__enrolment=person)
    return list(own.order_by("pk"))


def history(sitting: Sitting, person: int | None) -> list[models.SittingDecision]:
    """Returns the decisions about one student in a sitting or, with None, about all of them at once."""
    found = models.SittingDecision.objects.filter(sitting=sitting.row.pk or 0, enrolment=person)
    return list(found.select_related("author").order_by("-pk"))
