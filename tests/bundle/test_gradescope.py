"""`run_autograder` in a copy of Gradescope's folder layout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.bundle.build import build_bundle
from autograder.course import Course

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")


@pytest.fixture
def root(toy_root, edit, tmp_path):
    edit(toy_root / "grading.yml", "assignments:", "late: {percent_per_day: 10}\nassignments:")
    root = tmp_path / "autograder"
    with zipfile.ZipFile(build_bundle(Course.open(toy_root).assignment("toy"), tmp_path)) as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
        archive.extractall(root / "source")
    (root / "submission").mkdir()
    return root


def run(root, files, metadata="", **variables):
    for name, text in files.items():
        (root / "submission" / name).write_text(text)
    (root / "submission_metadata.json").write_text(metadata)
    environment = os.environ | {"MLCOURSE_PYTHON": sys.executable} | variables
    subprocess.run(["bash", "source/run_autograder"], cwd=root, env=environment, check=True)
    return json.loads((root / "results" / "results.json").read_text())


def test_public_results_are_visible_and_hidden_ones_are_held(root, toy_class):
    results = run(root, {"Toy (1).py": toy_class["sums"][0]})
    held = [test for test in results["tests"] if test["visibility"] == "after_published"]
    assert results["score"] == sum(test["score"] for test in held) == 60
    assert "SECRET" in json.dumps(held)
    visible = json.dumps([results["output"], *(test for test in results["tests"] if test not in held)])
    assert "Your result matches the sum." in visible
    assert "SECRET" not in visible
    assert (results["output_format"], results["stdout_visibility"]) == ("text", "hidden")
    assert (root / "results" / "results.pkl").is_file()


@pytest.mark.slow
def test_a_bundle_finds_the_line_to_change(root, right):
    run(root, {"best.py": right + "def variance(X): return X.var(axis=0, ddof=1)\n"})
    tests = json.loads((root / "results/results.json").read_text())["tests"]
    lines = {line for test in tests for line in test.get("extra_data", {}).get("suspect_lines", [])}
    assert lines == {right.count("\n") + 1}


@pytest.mark.exhaustive
def test_lateness_is_measured_from_the_students_own_due_date(root, right):
    metadata = {
        "created_at": "2027-01-05T10:00:00.000000-08:00",
        "assignment": {"due_date": "2027-01-01T00:00:00.000000-08:00", "late_due_date": None},
        "users": [{"assignment": {"due_date": "2027-01-04T00:00:00.000000-08:00"}}],
    }
    assert run(root, {"toy.py": right}, json.dumps(metadata))["score"] == 80


@pytest.mark.exhaustive
def test_nothing_to_grade_is_explained(root):
    results = run(root, {"report.pdf": "%PDF"}, "{}")
    assert (results["score"], results["extra_data"]["status"]) == (0, "needs review")
    assert "report.pdf" in results["output"]


def test_a_broken_installation_still_leaves_a_valid_result(root, right):
    results = run(root, {"toy.py": right}, MLCOURSE_PYTHON="false")
    assert results["extra_data"]["status"] == "grader error"
    assert "not your grade" in results["output"]


@pytest.fixture
def open_folder():
    """A folder that every user may enter, as /autograder and /opt are."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def python_for_nobody(open_folder):
    """The system's Python with this environment's libraries, as a Python in root's home is closed."""
    home, system = open_folder / "venv", f"/usr/bin/python3.{sys.version_info.minor}"
    if os.geteuid() or not os.path.exists(system):
        pytest.skip(f"needs root and {system}")
    subprocess.run([system, "-m", "venv", "--without-pip", home], check=True)
    (next(home.glob("lib/*/site-packages")) / "outer.pth").write_text(sysconfig.get_path("purelib"))
    if subprocess.run([home / "bin" / "python", "-c", "import numpy"], user=65534, cwd="/").returncode:
        pytest.skip("the user nobody cannot read this environment")
    return str(home / "bin" / "python")


def test_without_landlock_code_runs_as_nobody_and_is_kept_out(root, right, open_folder, python_for_nobody):
    root = shutil.copytree(root, open_folder / "autograder")
    solution = root / "source/files/_mlcourse/course/solutions/toy.py"
    scratch_work = [
        "assert __import__('os').getuid() == 65534",
        f"__import__('io').FileIO({str(solution)!r}).read()",  # `open` is led into the scratch folder
        f"__import__('io').FileIO({str(root / 'results/results.json')!r}, 'w')",
    ]
    results = run(
        root,
        {"toy.py": "\n".join([*scratch_work, right])},
        MLCOURSE_PYTHON=python_for_nobody,
        MLCOURSE_CONFINEMENT="unprivileged",
    )
    assert (results["score"], results["extra_data"]["confinement"]) == (100, "unprivileged")
    assert re.findall(r"line (\d) .*: (\w+Error)", results["output"]) == [
        ("2", "PermissionError"),
        ("3", "PermissionError"),
    ]


@pytest.fixture
def bare_container(open_folder):
    """Wraps a Python so that the kernel answers it as one with neither Landlock nor seccomp does."""
    pytest.importorskip("pyseccomp")
    if os.geteuid():
        pytest.skip("needs root")

    def wrap(python):
        script = open_folder / "bare-python"
        script.write_text(
            f"#!{sys.executable}\n"
            "import errno, os, sys, pyseccomp as s\n"
            "rules = s.SyscallFilter(s.ALLOW)\n"
            "rules.add_rule(s.ERRNO(errno.ENOSYS), 'landlock_create_ruleset')\n"
            "rules.add_rule(s.ERRNO(errno.ENOSYS), 'seccomp')\n"
            "rules.add_rule(s.ERRNO(errno.EINVAL), 'prctl', s.Arg(0, s.EQ, 22))\n"
            "rules.load()\n"
            f"os.execv({python!r}, [{python!r}, *sys.argv[1:]])\n"
        )
        script.chmod(0o755)
        return str(script)

    return wrap


@pytest.mark.exhaustive
def test_without_seccomp_too_code_runs_as_nobody_with_threads(root, right, bare_container, python_for_nobody):
    source = f"""{right}
def mean(X):
    import os, threading
    assert os.getuid() == 65534
    means = []
    thread = threading.Thread(target=lambda: means.append(X.sum(axis=0) / len(X)))
    thread.start()
    thread.join()
    return means[0]
"""
    results = run(root, {"toy.py": source}, MLCOURSE_PYTHON=bare_container(python_for_nobody))
    assert (results["score"], results["extra_data"]["confinement"]) == (100, "unprivileged")


def test_a_python_that_nobody_cannot_read_is_refused(root, right, bare_container, tmp_path):
    closed = tmp_path / "closed"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", closed], check=True)
    closed.chmod(0o700)
    libraries = next(closed.glob("lib/*/site-packages"))
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        (libraries / path.name).symlink_to(path)
    results = run(root, {"toy.py": right}, MLCOURSE_PYTHON=bare_container(str(closed / "bin" / "python")))
    assert results["extra_data"]["status"] == "grader error"
    assert "not your grade" in results["output"]
    assert "would run as root, so none was run" in results["output"]


@pytest.mark.exhaustive
def test_otter_run_does_not_leave_code_as_root_either(
    toy, right, bare_container, python_for_nobody, tmp_path
):
    submission = tmp_path / "toy.py"
    submission.write_text(right)
    command = ["-m", "otter", "run", "-a", build_bundle(toy, tmp_path), "-o", tmp_path, submission]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    subprocess.run([bare_container(python_for_nobody), *command], cwd=tmp_path, env=environment, check=True)
    results = json.loads((tmp_path / "results.json").read_text())
    assert (results["score"], results["extra_data"]["confinement"]) == (100, "unprivileged")


@pytest.mark.exhaustive
def test_flags_are_shown_to_staff_alone(root, right):
    results = run(root, {"toy.py": right, "toy_old.py": right.replace("/ len(X)", "/ 2")})
    (flagged,) = [test for test in results["tests"] if test["name"].startswith("Flagged")]
    assert flagged["visibility"] == "hidden" and "toy_old.py" in flagged["output"]
