"""Any order of downloads, decisions, regrades, kills and deletions gives the grades of a simple model."""

import contextlib
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.policy.decisions import ChooseAttempt, Excuse, Extension, Override
from autograder.store.ledger import Ledger

STUDENTS = st.sampled_from(["ann", "bob"])
PERCENTS = st.sampled_from([0, 50, 100])
DERIVED = ["grades.csv", "students", "staff/records", "report.html", "staff/book.json", "staff/run.json"]
DAMAGED = ["staff/records/ann.json", "staff/book.json", "staff/run.json"]


class Model:
    """One student, by the rules in the manual."""

    def __init__(self):
        self.attempts = []  # of percent and hours late, as first seen
        self.decided = {}

    def score(self, bonus):
        if "excuse" in self.decided:
            return None
        if "final" in self.decided:
            return self.decided["final"]
        timed = self.attempts[0][1] is not None
        percent, hours = max(self.attempts, key=lambda a: a[1]) if timed else self.attempts[-1]
        if "attempt" in self.decided:
            percent, hours = self.attempts[self.decided["attempt"] - 1]
        raw = self.decided.get("mean", min(0.4 * percent + bonus, 40)) + 0.6 * percent
        days = max(0, -(-(hours or 0) // 24) - self.decided.get("extension", 0))
        return round(raw * (1 - days / 10), 4)


class Folder(RuleBasedStateMachine):
    def __init__(self, make_school, killed):
        super().__init__()
        self.stack, self.killed = contextlib.ExitStack(), killed
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.school = make_school(folder, self.stack.enter_context(pytest.MonkeyPatch.context()))
        self.models = {"ann": Model(), "bob": Model()}
        self.downloads = []
        self.bonuses = {0}  # those that a record may still hold

    @initialize(timed=st.booleans())
    def start(self, timed):
        self.timed = timed
        self.download(50, 50, -1, None)

    def grade(self, download=None, work=None, kill_at=None, **options):
        """Kills the run at its n-th write or result, and then learns whether the download was kept."""
        steps = [kill_at]

        def mortal(function):
            def call(*arguments):
                if steps[0] is not None:
                    steps[0] -= 1
                    if steps[0] < 0:
                        raise self.killed
                return function(*arguments)

            return call

        finished = False
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(self.killed):
            patch.setattr(os, "replace", mortal(os.replace))
            patch.setattr(Ledger, "_insert", mortal(Ledger._insert))
            self.school.grade(download, **options)
            finished = True
        new = {id: one for id, one in (work or {}).items() if one not in self.models[id].attempts}
        kept = [len(self.school.book().attempts(id)) > len(self.models[id].attempts) for id in new]
        assert all(kept) or not (any(kept) or finished)
        for id in new if all(kept) else ():
            self.models[id].attempts.append(new[id])
        if finished:
            self.bonuses = {self.school.bonus}
            self.check_every_view()
        self.check_never_wrong()

    def check_every_view(self):
        table = self.school.table()
        for id, model in self.models.items():
            expected = model.score(self.school.bonus)
            assert table[id]["score"] == ("" if expected is None else f"{expected:g}")
            assert self.school.results(id)["score"] == expected

    def check_never_wrong(self):
        for grade in self.school.book().grades():
            right = [self.models[grade.student].score(bonus) for bonus in self.bonuses]
            assert (grade.held and grade.score is None) or grade.score in right

    @rule(
        ann=PERCENTS, bob=PERCENTS, hours=st.sampled_from([-1, 5, 30]), kill_at=st.none() | st.integers(0, 20)
    )
    def download(self, ann, bob, hours, kill_at):
        hours += len(self.downloads) / 60  # no two attempts have the same time
        work = {"ann": (ann, hours if self.timed else None), "bob": (bob, hours if self.timed else None)}
        path = self.school.timed(**work) if self.timed else self.school.plain(ann=ann, bob=bob)
        self.downloads.append((path, work))
        self.grade(path, work, kill_at)

    @rule(data=st.data())
    def old_download(self, data):
        self.grade(*data.draw(st.sampled_from(self.downloads)))

    @precondition(lambda self: self.school.bonus < 20)
    @rule(kill_at=st.none() | st.integers(0, 12))
    def regrade(self, kill_at):
        self.school.fix_check(self.school.bonus + 5)
        self.bonuses.add(self.school.bonus)
        self.grade(kill_at=kill_at)

    @rule(force=st.booleans())
    def grade_what_is_kept(self, force):
        self.grade(force=force)

    @rule(
        id=STUDENTS, what=st.sampled_from(["mean", "final", "extension", "excuse", "attempt"]), data=st.data()
    )
    def decide(self, id, what, data):
        model, book = self.models[id], self.school.book()
        value = data.draw(st.integers(1, len(model.attempts) if what == "attempt" else 2))
        rulings = {
            "mean": Override(value, "mean"),
            "final": Override(value),
            "extension": Extension(days=value),
            "excuse": Excuse(),
            "attempt": ChooseAttempt(value),
        }
        entry = book.decide(id, rulings[what])
        if data.draw(st.booleans()):
            book.undo([entry.id])
        else:
            model.decided[what] = value
        self.check_never_wrong()

    @rule(name=st.sampled_from(DERIVED))
    def delete(self, name):
        self.school.delete(f"hw1/{name}")
        self.check_never_wrong()

    @rule(name=st.sampled_from(DAMAGED))
    def damage(self, name):
        self.school.file(f"term/hw1/{name}", '{"format": 1, "stud')
        self.check_never_wrong()

    @rule()
    def export(self):
        for id, cell in self.school.export("ann", "bob").items():
            right = [self.models[id].score(bonus) for bonus in self.bonuses]
            assert (None if cell == "EX" else float(cell)) in right

    def teardown(self):
        with self.stack:
            if self.downloads:
                self.grade()


@pytest.mark.parametrize("examples", [2, pytest.param(60, marks=pytest.mark.exhaustive)])
def test_any_order_of_events_gives_the_models_grades(kit, examples):
    chosen = settings(
        max_examples=examples,
        stateful_step_count=15,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Folder(*kit), settings=chosen)
