"""In any order of commands, edits, copies and kills, each view gives a simple model's grades, or none."""

import contextlib
import io
import math
import os
import shutil
import tempfile
import zipfile
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from threading import current_thread, main_thread

import pytest
from django.db.backends.utils import CursorWrapper
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.authoring.scaffold.dates import reschedule
from autograder.course import Course
from autograder.errors import CourseError
from autograder.policy.decisions import ChooseAttempt, Excuse, Extension, Mark, Override
from autograder.services.decide import decide, undo
from autograder.services.export import pack_feedback
from autograder.services.opening import open_term
from autograder.services.totals import totals
from tests.school import DUE, Killed, School

NAMES, WORK = ("ann", "bob"), ("hw1", "hw2")
students, assignments = st.sampled_from(NAMES), st.sampled_from(WORK)
percents = st.sampled_from([20, 50, 100])
kills = st.none() | st.none() | st.integers(0, 40)
SLIP_DAYS = 2


@dataclass(frozen=True)
class HandIn:
    percent: int
    answer: str
    hours: float | None  # after the first due date


@dataclass
class Model:
    """One student's work on one assignment, by the rules in the manual."""

    attempts: list[HandIn] = field(default_factory=list)  # as first seen
    graded: set = field(default_factory=set)  # pairs of an attempt and a version of the checks, for certain
    perhaps_graded: set = field(default_factory=set)  # by a run that was killed
    decided: dict = field(default_factory=dict)  # each value with what stood then, and where it was made

    @property
    def counted(self):
        if "attempt" in self.decided:
            return self.attempts[self.decided["attempt"][0] - 1]
        return (
            self.attempts[-1] if self.attempts[0].hours is None else max(self.attempts, key=lambda a: a.hours)
        )

    def value(self, what, default=None):
        return self.decided[what][0] if what in self.decided else default

    def decide(self, what, value, bonus, place="app"):
        self.decided[what] = value, None, place
        self.decided[what] = value, (self.counted, len(self.attempts), bonus), place

    @property
    def is_settled(self):
        return "excuse" in self.decided or "final" in self.decided

    def days_late(self, moved):
        hours = self.counted.hours
        return (
            0
            if self.is_settled or hours is None
            else max(0, math.ceil(hours / 24) - moved - self.value("extension", 0))
        )

    def score(self, bonus, days_charged):
        if "excuse" in self.decided:
            return "EX"
        percent = self.counted.percent
        raw = self.value("mean", min(0.4 * percent + bonus, 40)) + 0.6 * percent + self.value("mark", 0)
        return self.value("final", round(raw * (1 - days_charged / 10), 4))

    def must_be_held(self, bonus):
        has_result = (self.counted, bonus) in self.graded | self.perhaps_graded
        is_marked = "mark" in self.decided and self.decided["mark"][1][0].answer == self.counted.answer
        return not self.is_settled and not (has_result and is_marked)

    def may_be_held(self, bonus):
        now = self.counted, len(self.attempts), bonus
        facts_changed = any(
            then != now for what, (_, then, _) in self.decided.items() if what not in ("mark", "extension")
        )
        if self.is_settled:
            return facts_changed or len({version for _, version in self.graded | self.perhaps_graded}) > 1
        in_no_order = self.counted.hours is None and len(self.attempts) > 1
        regraded = (
            "mean" in self.decided and len({version for _, version in self.graded | self.perhaps_graded}) > 1
        )
        is_stale = (self.counted, bonus) not in self.graded
        return self.must_be_held(bonus) or is_stale or facts_changed or in_no_order or regraded


class Term(RuleBasedStateMachine):
    def __init__(self, seen):
        super().__init__()
        self.stack, self.seen = contextlib.ExitStack(), seen
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.school = School(folder, self.stack.enter_context(pytest.MonkeyPatch.context()))
        self.school.message = "SECRET"
        self.models = {(id, name): Model() for id in WORK for name in NAMES}
        self.sheets = {id: {} for id in WORK}
        self.downloads = []
        self.moved, self.released = dict.fromkeys(WORK, 0), False
        self.is_past = False

    @initialize(timed=st.booleans())
    def start(self, timed):
        self.timed = timed
        self.configure()
        for id in WORK:
            self.download(id, 50, 50, "so", 5, None)
            for name in NAMES:
                self.decide(id, name, "mark", 2, False)

    def configure(self):
        released = f"released: {self.released}"
        self.school.configure(f"term: {{slip_days: {SLIP_DAYS}}}", written=True, hw1=released, hw2=released)
        text = (path := self.school.root / "grading.yml").read_text()
        for id in WORK:
            text = text.replace(str(DUE[id]), str(DUE[id].replace(day=DUE[id].day + self.moved[id])))
        path.write_text(text.replace("points: 120", "points: 110").replace("How, points: 10", "How"))

    def expected(self, id, name):
        left = SLIP_DAYS
        for earlier in WORK:
            days = self.models[earlier, name].days_late(self.moved[earlier])
            if earlier == id:
                return self.models[id, name].score(self.school.bonus, days - min(days, left))
            left -= min(days, left)

    def agrees(self, id, name, shown, scale=1):
        """`shown` is None or blank for a grade that is held."""
        model, bonus = self.models[id, name], self.school.bonus
        if shown in (None, ""):
            assert model.may_be_held(bonus) or self.expected(id, name) == "EX"
            self.seen["held"] += 1
        else:
            assert not model.must_be_held(bonus)
            expected = self.expected(id, name)
            assert (
                shown == expected
                if "EX" in (shown, expected)
                else abs(float(shown) - expected * scale) < 0.006
            )
            self.seen["right"] += 1

    @invariant()
    def every_grade_is_right_or_held(self):
        if self.downloads:
            term = open_term(self.school.term)
            for id, book in term.books.items():
                assert book.released == self.released
                for grade in book.grades():
                    self.agrees(id, grade.student, grade.final_score)
            for row in totals(term).rows:
                self.total_agrees(row.student, None if row.held else row.total)

    def total_agrees(self, name, shown):
        scores = [score for id in WORK if (score := self.expected(id, name)) != "EX"]
        if shown in (None, ""):
            assert not scores or any(self.models[id, name].may_be_held(self.school.bonus) for id in WORK)
        else:
            assert not any(self.models[id, name].must_be_held(self.school.bonus) for id in WORK)
            assert abs(float(shown) - sum(scores) / len(scores) / 1.1) < 0.006

    def files_agree(self, id):
        for name, row in self.school.table(f"{id}/grades.csv").items():
            self.agrees(id, name, row["score"])
            files = (self.school.term / id / "students" / name).glob("*.*")
            assert self.released or not any("(hidden)" in path.read_text() for path in files)
            if self.released and (self.school.term / id / "students" / name / "results.json").exists():
                self.agrees(id, name, self.school.results(name, id)["score"])

    def grade(self, id, download=None, work=None, kill_at=None, only=NAMES, **options):
        """Kills the run at its n-th write, and then learns whether the download was kept."""
        steps, finished = [kill_at], False

        def mortal(function, is_write=lambda *arguments: True):
            def call(*arguments):
                if steps[0] is not None and current_thread() is main_thread() and is_write(*arguments):
                    steps[0] -= 1
                    if steps[0] < 0:
                        steps[0] = None
                        raise Killed
                return function(*arguments)

            return call

        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
            patch.setattr(os, "replace", mortal(os.replace))
            writes = mortal(
                CursorWrapper._execute, lambda _, sql, *rest: sql.startswith(("INSERT", "UPDATE"))
            )
            patch.setattr(CursorWrapper, "_execute", writes)
            self.school.grade(download, id, students=() if only == NAMES else only, **options)
            finished = True
        new = {name: one for name, one in (work or {}).items() if one not in self.models[id, name].attempts}
        book = self.school.book(id)
        kept = [len(book.inputs(name).attempts) > len(self.models[id, name].attempts) for name in new]
        assert all(kept) or not (any(kept) or finished)
        for name in new if all(kept) else ():
            self.models[id, name].attempts.append(new[name])
        for model in (self.models[id, name] for name in only):
            (model.graded if finished else model.perhaps_graded).add((model.counted, self.school.bonus))
        if finished:
            self.files_agree(id)

    @precondition(lambda self: not self.is_past)
    @rule(
        id=assignments,
        ann=percents,
        bob=percents,
        answer=st.sampled_from(["so", "thus"]),
        hours=st.sampled_from([-1, 5, 30, 60]),
        kill_at=kills,
    )
    def download(self, id, ann, bob, answer, hours, kill_at):
        hours = hours + len(self.downloads) / 60 if self.timed else None  # no two attempts have the same time
        work = {"ann": HandIn(ann, answer, hours), "bob": HandIn(bob, "so", hours)}
        if self.timed:
            path = self.school.timed(id, **{name: (one.percent, hours) for name, one in work.items()})
        else:
            path = self.school.plain(id, ann=ann, bob=bob)
        for name, one in work.items():
            (module,) = path.glob(f"Work_{name}_*.py" if self.timed else f"{name}/*.py")
            module.with_name(module.name.replace(f"{id}.py", "answers.md")).write_text(
                f"## why\n\n{one.answer}\n"
            )
        self.downloads.append((id, path, work))
        roster = self.school.file("roster.csv", "id,group\nann,\nbob,\n")
        self.grade(id, path, work, kill_at, roster=roster)
        roster.write_text("id,group\nann,red\nbob,red\ncy,\n")  # saved over, for some other purpose

    @rule(data=st.data())
    def old_download(self, data):
        id, path, work = data.draw(st.sampled_from(self.downloads))
        with (
            pytest.raises(CourseError, match="Start a new term") if self.is_past else contextlib.nullcontext()
        ):
            self.grade(id, path, work)

    @precondition(lambda self: not self.is_past and self.school.bonus < 15)
    @rule()
    def edit_a_check(self):
        self.school.fix_check(self.school.bonus + 5)

    @precondition(lambda self: not self.is_past)
    @rule(id=assignments, days=st.integers(0, 2), released=st.booleans())
    def edit_grading_yml(self, id, days, released):
        self.moved[id], self.released = days, released
        self.configure()

    @precondition(lambda self: not self.is_past and len(self.downloads) > 3)
    @rule(new_seed=st.booleans())
    def reschedule(self, new_seed):
        for id in WORK:
            self.grade(id)
        reschedule(Course.open(self.school.root), date(2026, 9, 1), new_seed)
        self.is_past = True

    @rule(id=assignments, only=st.sampled_from([NAMES, ("ann",)]), force=st.booleans(), kill_at=kills)
    def grade_what_is_kept(self, id, only, force, kill_at):
        self.grade(id, kill_at=kill_at, only=only, force=force)

    @rule(
        id=assignments,
        name=students,
        what=st.sampled_from(["mark", "mark", "mean", "final", "extension", "excuse", "attempt"]),
        value=st.integers(1, 2),
        undone=st.booleans(),
    )
    def decide(self, id, name, what, value, undone):
        model, book = self.models[id, name], self.school.book(id)
        value = min(value, len(model.attempts)) if what == "attempt" else value
        values = {
            "mark": Mark("why", points=value),
            "mean": Override(value, "mean"),
            "final": Override(value),
            "extension": Extension(days=value),
            "excuse": Excuse(),
            "attempt": ChooseAttempt(value),
        }
        entry = decide(book, name, values[what])
        if undone:
            undo(book, [entry.id])
            if what in model.decided:  # it stands again, but no longer as the sheet's
                model.decided[what] = (*model.decided[what][:2], "app")
        else:
            model.decide(what, value, self.school.bonus)

    @rule(
        id=assignments,
        rows=st.dictionaries(st.tuples(students, st.sampled_from(["mark", "extension"])), st.integers(1, 3)),
    )
    def save_the_sheet(self, id, rows):
        lines = [
            f"{name},{value * (what == 'mark') or ''},{value * (what != 'mark') or ''}"
            for (name, what), value in rows.items()
        ]
        self.school.file(
            self.school.term / id / "adjustments.csv", "\n".join(["student,written_why,extension", *lines])
        )
        for (name, what), value in rows.items():
            if self.sheets[id].get((name, what)) != value:
                self.models[id, name].decide(what, value, self.school.bonus, "sheet")
        for name, what in self.sheets[id].keys() - rows.keys():
            if self.models[id, name].decided.get(what, ("", "", "app"))[2] == "sheet":
                del self.models[id, name].decided[what]
        self.sheets[id] = rows

    @rule(
        id=assignments,
        name=st.sampled_from(["grades.csv", "students", "staff", "report.html", "adjustments.csv"]),
    )
    def delete(self, id, name):
        self.school.delete(f"{id}/{name}")
        self.sheets[id] = {} if name == "adjustments.csv" else self.sheets[id]

    @rule(id=assignments)
    def copy_an_output_folder(self, id):
        shutil.copytree(self.school.term / id, self.school.term / f"{id}-backup", dirs_exist_ok=True)

    @rule()
    def move_the_term(self):
        self.school.term = self.school.term.rename(self.school.term.with_name(f"{self.school.term.name}x"))

    @rule(id=assignments)
    def export(self, id):
        cells = self.school.export(*NAMES, folder=id)
        for name in NAMES:
            self.agrees(id, name, cells.get(name), scale=1 / 1.1)
        self.files_agree(id)

    @rule(id=assignments)
    def pack(self, id):
        with zipfile.ZipFile(io.BytesIO(pack_feedback(self.school.book(id), None, None)[1])) as pages:
            for name in NAMES:
                page = pages.read(f"{name}.html").decode()
                assert self.released or "SECRET" not in page
                if self.released and not self.models[id, name].may_be_held(self.school.bonus):
                    score = self.expected(id, name)
                    assert f'"total">{"Excused" if score == "EX" else f"{round(score, 2):g} <"}' in page

    @rule()
    def total(self):
        for name, row in self.school.total().items():
            self.total_agrees(name, row["total"])
        for id in WORK:
            self.files_agree(id)

    def teardown(self):
        self.stack.close()


LONG = [pytest.mark.exhaustive, pytest.mark.state_machine]


@pytest.mark.parametrize(("number", "examples"), [(0, 2), *(pytest.param(n, 25, marks=LONG) for n in (1, 2))])
def test_any_order_of_events_gives_the_models_grades(number, examples):
    chosen = settings(
        max_examples=examples,
        stateful_step_count=25 if examples > 2 else 12,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    seen = {"right": 0, "held": 0}
    run_state_machine_as_test(seed(number)(lambda: Term(seen)), settings=chosen)
    assert seen["right"] > (seen["held"] if examples > 2 else 0)  # holding everything would not do
