"""A handout and the grader under Windows Python. `make test-wine` prepares it, and sets MLCOURSE_WINE."""

import os
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psutil
import pytest

from autograder.authoring import build_handout
from autograder.course import Course

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif("MLCOURSE_WINE" not in os.environ, reason="run by `make test-wine`")

# Python catches a fault in a call through ctypes on Windows, so this one happens in numpy.
SEGFAULT = "return np.lib.stride_tricks.as_strided(np.zeros(1), (9,), (1 << 40,)).sum()"
HABITS = """
import os, tempfile, threading
import matplotlib.pyplot as plt
from tqdm import tqdm

def mean(X):
    os.makedirs("plots", exist_ok=True)
    with open("C:/Users/student/debug.txt", "a") as log, tempfile.TemporaryFile("w") as other:
        print("μ", file=log)
        print("x", file=other)
    counts, edges, _ = plt.hist(X.ravel())
    rows = []
    thread = threading.Thread(target=lambda: rows.extend(tqdm(X)))
    thread.start()
    thread.join()
    return sum(rows) / len(rows)
"""


class Windows:
    """Runs Windows Python. Its output goes to a file, as Wine's own programs would hold a pipe open."""

    def __init__(self, folder):
        self.python = folder / "python" / "python.exe"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("PYT")} | {
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=;ucrtbase=n,b",
            "WINEPATH": f"Z:{folder}/python;Z:{folder}/python/Library/bin",
            "OPENBLAS_NUM_THREADS": "1",
        }

    def start(self, *arguments, cwd, output=subprocess.DEVNULL, **variables):
        # Python cannot start under Wine 8 unless its streams are pipes or a terminal.
        command = ["bash", "-c", 'true | wine "$@" > >(cat) 2>&1', "-", self.python, *arguments]
        return subprocess.Popen(command, cwd=cwd, env=self.env | variables, stdout=output, stderr=output)

    def run(self, *arguments, cwd, **variables):
        with tempfile.TemporaryFile() as output:
            code = self.start(*arguments, cwd=cwd, output=output, **variables).wait(600)
            time.sleep(0.3)
            output.seek(0)
            return code, " ".join(output.read().decode(errors="replace").split())

    def mlcourse(self, *arguments, cwd):
        code, said = self.run("-m", "autograder", *arguments, cwd=cwd, PYTHONPATH=f"Z:{ROOT}")
        assert code == 0, said
        return said


@pytest.fixture(scope="module")
def windows():
    system = Windows(Path(os.environ["MLCOURSE_WINE"]).resolve())
    Path(system.env["WINEPREFIX"]).mkdir(exist_ok=True)
    quietly = {"env": system.env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], **quietly)
    subprocess.run(["wineboot"], **quietly)
    yield system
    subprocess.run(["wineserver", "--kill"], **quietly)  # only the server of this prefix


@pytest.fixture
def course(toy_root, edit):
    """The toy course with the default limits on time, as Wine is slow to reach files."""
    edit(toy_root / "grading.yml", "public_seconds: 0.6, hidden_seconds: 1, statement_seconds: 0.3, ", "")
    return toy_root


def unzipped(assignment, folder, source):
    shutil.unpack_archive(build_handout(assignment, folder / "built"), folder / "my wörk")
    handout = folder / "my wörk" / assignment.id
    (handout / f"{assignment.id}.py").write_text(source, encoding="utf-8", newline="\r\n")
    return handout


@pytest.fixture
def handout(course, tmp_path):
    return lambda source: unzipped(Course.open(course).assignment("toy"), tmp_path, source)


def test_right_code_with_habits_passes_and_is_zipped(windows, handout, right):
    folder = handout(right + HABITS)
    code, said = windows.run("check.py", "--submit", cwd=folder)
    assert code == 0, said
    assert list(folder.glob("*.zip"))


def test_the_reference_that_needs_scipy_passes(windows, tmp_path):
    lfr = Course.open(ROOT).assignment("lfr")
    code, said = windows.run("check.py", cwd=unzipped(lfr, tmp_path, lfr.solution_path.read_text()))
    assert code == 0, said


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (SEGFAULT, "crashed the Python process (Segmentation fault)"),
        ("import threading; threading.Event().wait()", "timed out"),
    ],
    ids=["crash", "blocked"],
)
def test_an_ending_is_described(windows, handout, right, body, words):
    _, said = windows.run("check.py", cwd=handout(f"{right}\ndef walk(*args):\n    {body}\n"))
    assert words in said


def test_killing_the_checker_ends_the_students_loop(windows, course, edit, handout, right):
    edit(course / "grading.yml", "limits: {", "limits: {public_seconds: 60, hidden_seconds: 60, ")
    marker = uuid.uuid4().hex
    folder = handout(f"{right}\ndef mean(X):\n    open('{marker}', 'w').close()\n    sum(range(10**15))\n")
    windows.start("check.py", cwd=folder)
    users = Path(windows.env["WINEPREFIX"], "drive_c", "users")
    deadline = time.monotonic() + 120
    while not (marks := list(users.rglob(marker))):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    pythons = [p for p in psutil.process_iter(["name", "cwd"]) if p.info["name"] == "python.exe"]
    (checker,) = [p for p in pythons if p.info["cwd"] == str(folder)]
    (student,) = [p for p in pythons if p.info["cwd"] == str(marks[0].parent)]
    checker.kill()
    deadline = time.monotonic() + 20
    while student.is_running() and student.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_a_class_is_graded_regraded_and_packed(windows, course, submissions, toy_class, grades, tmp_path):
    (submissions / "right").rename(submissions / "Zoë Ng")
    grade = ["--course", "course", "grade", "toy", "submissions", "--out", "out", "--jobs", "2"]
    windows.mlcourse(*grade, cwd=tmp_path)
    expected = {student: score for student, (_, score) in toy_class.items()}
    expected["Zoë Ng"] = expected.pop("right")
    assert {name: float(row["score"]) for name, row in grades(tmp_path / "out").items()} == expected

    (submissions / "sums" / "toy.py").write_text(toy_class["right"][0])
    windows.mlcourse(*grade, "--release", cwd=tmp_path)
    assert float(grades(tmp_path / "out")["sums"]["score"]) == 100
    windows.mlcourse("--course", "course", "pack", "out", cwd=tmp_path)
    assert (tmp_path / "out" / "feedback.zip").is_file()
