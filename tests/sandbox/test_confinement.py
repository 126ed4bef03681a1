import os
import socket
import sys
from pathlib import Path

import pytest

import autograder
from autograder.checkkit.failure import Failure
from autograder.checkkit.protocol.calls import Call
from autograder.grading.check_runner import CheckRunner


@pytest.fixture
def attempt(graders, needs_confinement):
    """Evaluates an expression as a student's function would."""
    assert graders["best"].sandbox.level == "confined"
    return lambda expression: evaluate(graders["best"], expression)


def evaluate(bench, expression):
    imports = "import gc, os, resource, socket, subprocess, sys\n"
    # Without the house rules, every refusal below is the kernel's.
    imports += "sys.modules['autograder.checkkit.untrusted.os_shims'].in_force = False\n"
    with bench.process(bench.code(f"{imports}def mean(): return {expression}")) as subject:
        subject.begin("mean", 5)
        return subject.call(Call("mean", ()))


def test_secrets_cannot_be_read(attempt, toy, tmp_path):
    (classmate := tmp_path / "classmate.py").write_text("secret")
    installed = Path(pytest.__file__)
    course = [toy.solution_path, toy.check_paths[1], toy.course.root / "grading.yml"]
    for path in (
        *course,
        classmate,
        installed,
        Path(autograder.__file__),
        Path(f"/proc/{os.getpid()}/environ"),
    ):
        with pytest.raises(Failure, match="PermissionError"):
            attempt(f"open({str(path)!r}).read()")
    with pytest.raises(Failure, match="PermissionError"):
        attempt(f"os.listdir({str(tmp_path)!r})")


@pytest.mark.parametrize(
    "action",
    [
        "open(P, 'w')",
        "open(P + '.new', 'w')",
        "os.open(P, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(P)",
        "os.truncate(P, 0)",
        "os.chmod(P, 0)",
        "os.utime(P, (0, 0))",
        "os.link(P, 'mine')",
        "os.rename(P, 'mine')",
    ],
)
def test_files_outside_cannot_be_changed(attempt, tmp_path, action):
    (grades := tmp_path / "grades.csv").write_text("kept")
    with pytest.raises(Failure, match="PermissionError"):
        attempt(action.replace("P", repr(str(grades))))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("grades.csv", "kept")]


def test_a_loopback_listener_cannot_be_reached(attempt):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with pytest.raises(Failure, match="PermissionError"):
            attempt(f"socket.socket().connect({listener.getsockname()})")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "action",
    [
        "os.fork()",
        "subprocess.run([sys.executable, '-V'])",
        "os.kill(os.getppid(), 0)",
        "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    ],
)
def test_processes_and_limits_are_out_of_reach(attempt, action):
    with pytest.raises(Failure, match="PermissionError"):
        attempt(action)


def test_disk_use_is_capped(attempt):
    with pytest.raises(Failure, match="too large"):
        attempt("open('big', 'wb').write(bytes(20 << 20))")
    with pytest.raises(Failure, match="too much to disk"):
        attempt("[open(str(i), 'wb').write(bytes(1 << 16)) for i in range(10**5)]")


def test_folders_hide_nothing_from_the_cap_and_outlive_nobody(attempt):
    with pytest.raises(Failure, match="too much to disk"):
        attempt(
            "[(os.mkdir('d' * 250), os.chdir('d' * 250)) for _ in range(30)], __import__('time').sleep(9)"
        )
    with pytest.raises(Failure, match="too much to disk"):
        attempt("[(os.mkdir('d'), os.chdir('d')) for _ in range(3000)], __import__('time').sleep(9)")
    for action in ("os.mkdir('closed', 0o300)", "os.mkdir('../beside')", "os.symlink('/', 'link')"):
        with pytest.raises(Failure, match="PermissionError"):
            attempt(action)
    assert attempt("os.listdir()") == []


def test_the_scratch_folder_starts_empty_and_given_code_imports(attempt):
    assert attempt("open('note', 'w').write('x')") == 1
    assert attempt("[os.listdir(), __import__('toy_tools').Bandit.n_actions]") == [[], 3]


@pytest.mark.parametrize("level", ["", "unconfined"])
def test_the_process_holds_nothing_of_the_course(toy, monkeypatch, level):
    monkeypatch.setenv("MLCOURSE_CONFINEMENT", level)
    monkeypatch.setenv("MLCOURSE_SEED", "secret-from-the-environment")
    with CheckRunner(toy, "secret-from-the-environment") as bench:
        modules, surroundings = evaluate(bench, "list(sys.modules), repr([dict(os.environ), sys.orig_argv])")
    assert not [name for name in modules if name.startswith(("otter", "_course", "autograder.course"))]
    assert "secret-from" not in surroundings


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_descriptor_or_process_outlives_grading(toy, right):
    import psutil

    me = psutil.Process()
    before = me.num_fds(), me.children(recursive=True)
    with CheckRunner(toy, "seed") as bench:
        for source in (right, right + "def mean(X): __import__('os')._exit(1)"):
            with bench.process(bench.code(source)) as subject:
                bench.run_question("mean", subject)
    assert me.num_fds() <= before[0]
    assert set(me.children(recursive=True)) <= set(before[1])
