"""A real Dask scheduler and its workers, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    """Gives the scheduler's address, and a function that starts a worker with its own copy of a course."""
    processes = []

    def start(*arguments, **variables):
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)} | variables
        processes.append(subprocess.Popen([*DASK, *arguments, *LOOPBACK], env=environment, cwd=tmp_path))
        return processes[-1]

    def worker(course):
        copy = shutil.copytree(course, tmp_path / f"worker{len(processes)}")
        return start("worker", address, "--nthreads", "1", "--no-nanny", MLCOURSE_COURSE=str(copy))

    try:
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file := tmp_path / "scheduler.json")
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        yield address, worker
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.exhaustive
def test_grades_equal_the_local_runs_although_a_worker_is_killed(
    cluster, mlcourse, toy_root, submissions, tmp_path, results_in
):
    address, worker = cluster
    doomed, _ = worker(toy_root), worker(toy_root)
    for student in list(submissions.iterdir()):
        for copy in range(2):
            shutil.copytree(student, submissions / f"{student.name}{copy}")
    grade = ["--course", toy_root, "grade", "toy", submissions, "--out"]
    mlcourse(*grade, local := tmp_path / "local")
    remote = tmp_path / "remote" / "toy"
    run = subprocess.Popen([sys.executable, "-m", "autograder", *grade, remote, "--scheduler", address])
    while results_in(remote) < 4:
        assert run.poll() is None
        time.sleep(0.01)
    doomed.kill()
    assert results_in(remote) < 15
    assert run.wait() == 0
    assert (remote / "grades.csv").read_bytes() == (local / "grades.csv").read_bytes()
    for page in local.glob("staff/results/*.json"):  # which names the level of confinement
        assert (remote / page.relative_to(local)).read_bytes() == page.read_bytes()


@pytest.mark.exhaustive
def test_a_worker_with_another_course_refuses(cluster, mlcourse, edit, toy_root, submissions, tmp_path):
    address, worker = cluster
    worker(toy_root)
    edit(toy_root / "assignments/toy/test_hidden.py", "(17, 3)", "(18, 3)")
    grade = ["--course", toy_root, "grade", "toy", submissions, "--out", tmp_path / "out"]
    done = mlcourse(*grade, "--scheduler", address, check=False)
    assert done.returncode == 1
    assert "differs in checks" in done.stderr
    assert not (tmp_path / "out" / "grades.csv").exists()
