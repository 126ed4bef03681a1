import contextlib
import errno
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from autograder.services import results
from autograder.services.grade import Move, Options, grade_class
from autograder.services.opening import open_gradebook


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def grade(toy_root, submissions, out):
    return lambda path=submissions: grade_class("toy", path, out, Options(course=toy_root, search=False))


@pytest.mark.slow
def test_a_regrade_takes_only_what_changed_and_keeps_the_earlier_score(grade, submissions, right, out):
    grade()
    (submissions / "sums" / "toy.py").write_text(right)
    summary = grade()
    assert (summary.graded, summary.unchanged) == (1, 4)
    assert summary.moves == [Move("sums", 60, 100, ["submission"])]
    assert [result.score for result in summary.book.inputs("sums").results] == [60, 100]


@pytest.mark.exhaustive
def test_each_change_to_the_course_is_named(grade, edit, toy_root, submissions, out):
    one = submissions / "sums" / "toy.py"
    (row,) = grade(one).rows
    for reason, path, old, new in [
        ("checks", "assignments/toy/test_hidden.py", "(17, 3)", "(18, 3)"),
        ("reference", "solutions/toy.py", "np.sum(X, axis=0)", "X.sum(axis=0)"),
        ("seed", "grading.yml", "8341", "1"),
        ("limits", "grading.yml", "memory_mb: 200", "memory_mb: 300"),
    ]:
        edit(toy_root / path, old, new)
        assert grade(one).graded == 1
        assert open_gradebook(out).inputs(row.student).result.because == [reason]
    edit(toy_root / "grading.yml", "Means and spreads", "Renamed")
    assert grade(one).graded == 0


@pytest.mark.exhaustive
def test_students_missing_from_a_later_download_keep_their_rows(grade, submissions, tmp_path, caplog):
    grade()
    (submissions / "sums").rename(tmp_path / "elsewhere")
    summary = grade()
    assert {row.student: row.score for row in summary.rows}["sums"] == 60
    assert "keep their rows" in caplog.text


@pytest.mark.exhaustive
def test_a_full_disk_stops_the_run_and_the_next_one_resumes(grade, toy_class, out, monkeypatch):
    pack = results.rows.pack_record

    def run_out_of_room(record):
        if "args[0].sum" in record.work.code.source:
            raise OSError(errno.ENOSPC, "No space left on device")
        return pack(record)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(results.rows, "pack_record", run_out_of_room)
        grade()
    assert open_gradebook(out).grade("sums").held
    summary = grade()
    assert summary.unchanged > 0
    assert {row.student: row.score for row in summary.rows} == {n: s for n, (_, s) in toy_class.items()}


@pytest.mark.skipif(sys.platform != "linux", reason="sends POSIX signals")
@pytest.mark.parametrize("fault", ["Ctrl-C", "coordinator", "worker", "everything below it"])
@pytest.mark.exhaustive
def test_an_interrupted_run_ends_with_the_same_grades_and_leaves_nothing(
    fault, toy_root, submissions, toy_class, grades, out, tmp_path, results_in
):
    (temporary := tmp_path / "tmp").mkdir()
    command = [sys.executable, "-m", "autograder", "--course", toy_root, "grade", "toy", submissions]
    command += ["--out", out, "--jobs", "1"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    run = subprocess.Popen(
        command, env=environment, start_new_session=True, stderr=subprocess.PIPE, text=True
    )
    while not results_in(out):  # the endless loop is still to come
        assert run.poll() is None
        time.sleep(0.01)
    coordinator = psutil.Process(run.pid)
    family = coordinator.children(recursive=True)
    if fault == "Ctrl-C":
        os.killpg(run.pid, signal.SIGINT)
    victims = {"coordinator": [coordinator], "worker": coordinator.children(), "everything below it": family}
    for process in victims.get(fault, []):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    assert "Traceback" not in run.communicate()[1]
    assert (run.returncode == 0) == (fault in ("worker", "everything below it"))
    subprocess.run(command, env=environment, check=True)
    assert {n: float(row["score"]) for n, row in grades(out).items()} == {
        n: s for n, (_, s) in toy_class.items()
    }
    assert not [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    assert not list(temporary.iterdir())
    assert not list((tmp_path / "staff" / ".scratch").iterdir())
