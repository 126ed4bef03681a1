"""Real workers, in processes of their own, on PostgreSQL."""

import csv
import subprocess
import sys
import time
from collections import Counter
from datetime import UTC, datetime

import pytest

from autograder.db import models
from autograder.db.tasks import Task
from autograder.services.opening import open_term
from autograder.services.queue.tasks import living_workers, report_gone
from autograder.services.queue.worker import worker_name
from autograder.services.site.receive import hand_in


def wait_until(is_so):
    end = time.monotonic() + 300
    while not is_so():
        assert time.monotonic() < end
        time.sleep(0.1)


@pytest.mark.postgresql
def test_two_workers_share_a_class_and_one_is_killed(
    postgresql, needs_confinement, toy_root, toy_class, tmp_path, monkeypatch, mlcourse
):
    monkeypatch.setenv("MLCOURSE_DATABASE_URL", postgresql)
    kinds = {f"s{number}": ("right", "sums", "exits")[number % 3] for number in range(9)}
    (roster := tmp_path / "roster.csv").write_text("\n".join(["id", *kinds]))
    mlcourse(
        "invite", tmp_path / "term", "--roster", roster, "--out", tmp_path / "links.csv", "--course", toy_root
    )
    links = list(csv.DictReader((tmp_path / "links.csv").read_text().splitlines()))
    assert [list(row) for row in links] == [["student", "name", "link"]] * 9
    term = open_term(tmp_path / "term")
    command = [sys.executable, "-m", "autograder", "worker", term.folder, "--jobs", "1"]
    workers = [subprocess.Popen(command) for _ in range(2)]
    try:
        wait_until(lambda: len(living_workers()) == 2)
        for pk, person in term.people.all.items():
            (path := tmp_path / person.id).write_text(toy_class[kinds[person.id]][0])
            hand_in(term.book("toy"), pk, {"toy.py": path}, datetime.now(UTC))
        victim = worker_name(workers[0].pid)
        wait_until(lambda: any(task.worker_ids == [victim] for task in Task.objects.running()))
        workers[0].kill()
        report_gone(term, victim)  # spares the wait for its silence to be noticed
        wait_until(lambda: all(grade.result for grade in term.book("toy").grades()))
    finally:
        for worker in workers:
            worker.terminate()
    assert workers[1].wait(60) == 0 and term.database.path is None
    scores = {grade.student: grade.final_score for grade in term.book("toy").grades()}
    assert scores == {id: toy_class[kind][1] for id, kind in kinds.items()}
    assert set(Counter(models.Result.objects.values_list("attempt_id", flat=True)).values()) == {1}
    assert models.PublicFeedback.objects.count() == 9
