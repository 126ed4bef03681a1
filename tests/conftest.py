"""A toy course, whose three questions (mean 40, spread 40, walk 20) exercise the grader quickly."""

import csv
import ctypes.util
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from django.db import connections

from autograder.course import Course
from autograder.course.work import Work
from autograder.db import connection
from autograder.grading.grader import Grader
from autograder.services.folders import label_of
from autograder.services.opening import open_gradebook
from tests.school import School

TOY = Path(__file__).parent / "toy"
collect_ignore = ["toy"]
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the tests' thread


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="Keep every term in PostgreSQL, on loopback.")


@pytest.fixture(scope="session")
def postgresql():
    """The address of a PostgreSQL server of this session's own, on loopback."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or (debian and debian[-1])):
        pytest.skip("needs PostgreSQL's server programs")
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root

    def run(program, *arguments):
        command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        run("initdb", "-U", "mlcourse", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off -c max_connections=300"
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", options, "start")
        yield f"postgresql://mlcourse@127.0.0.1:{port}/postgres"
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(scope="session", autouse=True)
def _database(request):
    """Uses PostgreSQL if asked to. A new database is a copy of the first, to save time."""
    migrate, migrated = connection._migrate, sqlite3.connect(":memory:", check_same_thread=False)
    script = []

    def record(execute, sql, parameters, many, context):
        if not sql.lstrip().startswith("SELECT"):
            script.append(context["connection"].ops.compose_sql(sql, parameters) if parameters else sql)
        return execute(sql, parameters, many, context)

    def migrate_once():
        own = connections["default"]
        if own.introspection.table_names():
            migrate()
        elif own.vendor != "sqlite" and script:
            own.cursor().execute(";".join(script))
        elif own.vendor != "sqlite":
            with own.execute_wrapper(record):
                migrate()
        elif migrated.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            migrated.backup(own.connection)
        else:
            migrate()
            own.connection.backup(migrated)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "_migrate", migrate_once)
        patch.delenv(connection.URL_VARIABLE, raising=False)
        if request.config.getoption("--postgresql"):
            patch.setenv(connection.URL_VARIABLE, request.getfixturevalue("postgresql"))
        yield


@pytest.fixture(autouse=True)
def _sqlite_where_marked(request, monkeypatch):
    if request.node.get_closest_marker("sqlite"):
        monkeypatch.delenv(connection.URL_VARIABLE, raising=False)


@pytest.fixture
def school(tmp_path, monkeypatch):
    return School(tmp_path, monkeypatch)


@pytest.fixture(autouse=True)
def _no_seed_from_outside(monkeypatch):
    monkeypatch.delenv("MLCOURSE_SEED", raising=False)


@pytest.fixture
def toy_root(tmp_path):
    """A copy of the toy course, to edit."""
    return shutil.copytree(TOY, tmp_path / "course")


@pytest.fixture(scope="session")
def toy():
    return Course.open(TOY).assignment("toy")


@pytest.fixture(scope="session")
def right(toy):
    return toy.solution_path.read_text()


@pytest.fixture(scope="session")
def graders(toy):
    """A warm grader for the machine's best confinement, and one forced onto the fallback."""
    with Grader(toy, toy.course.seed) as best, pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLCOURSE_CONFINEMENT", "unconfined")
        with Grader(toy, toy.course.seed) as fallback:
            patch.undo()
            yield {"best": best, "fallback": fallback}


@pytest.fixture
def grade_source(graders):
    return lambda source, path="best": graders[path].grade(Work(graders[path].code(source)))


@pytest.fixture
def edit():
    def replace(path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return replace


@pytest.fixture(scope="session")
def run_warm(tmp_path_factory):
    """Runs the command in a fork of an interpreter that has already imported it."""
    folder = tmp_path_factory.mktemp("said")
    streams = {name: folder / name for name in ("stdout", "stderr")}
    command = [sys.executable, "-P", Path(__file__).with_name("warm_command.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def run(arguments, env, cwd="."):
            for path in streams.values():
                path.write_bytes(b"")
            request = {"arguments": arguments, "env": env, "cwd": os.path.abspath(cwd)} | streams
            print(json.dumps(request, default=str), file=server.stdin, flush=True)
            code = int(server.stdout.readline())
            return subprocess.CompletedProcess(arguments, code, *map(Path.read_text, streams.values()))

        yield run
        server.kill()


@pytest.fixture(scope="session")
def mlcourse(run_warm):
    """Runs the command in a process of its own, which is started afresh if it needs more than a `cwd`."""

    def run(*arguments, check=True, env=None, **options):
        arguments, variables = list(map(str, arguments)), os.environ | (env or {})
        if (
            options.keys() - {"cwd"}
            or any(name.startswith("PYTHON") for name in env or {})
            or sys.platform != "linux"
        ):
            command = [sys.executable, "-m", "autograder", *arguments]
            done = subprocess.run(command, capture_output=True, text=True, env=variables, **options)
        else:
            done = run_warm(arguments, variables, **options)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def needs_confinement():
    """Skips only if the system lacks the means. It asks the system, so a broken sandbox fails its tests."""
    landlock_create_ruleset, ask_for_version = 444, 1
    if (
        sys.platform != "linux"
        or ctypes.CDLL(None).syscall(landlock_create_ruleset, None, 0, ask_for_version) < 1
    ):
        pytest.skip("this kernel has no Landlock")
    if not ctypes.util.find_library("seccomp"):
        pytest.skip("this machine has no libseccomp")


@pytest.fixture(scope="session")
def toy_class(right):
    """Sources by student, and the score that each deserves."""

    def changed(function, body):
        return f"{right}\n\ndef {function}(*args):\n    {body}\n"

    return {
        "right": (right, 100),
        "sums": (changed("mean", "return args[0].sum(axis=0)"), 60),
        "loops": (changed("walk", "while True: pass"), 80),
        "exits": (changed("variance", "import os; os._exit(3)"), 60),
        "empty": ("", 0),
    }


@pytest.fixture
def submissions(tmp_path, toy_class):
    folder = tmp_path / "submissions"
    for student, (source, _) in toy_class.items():
        (folder / student).mkdir(parents=True)
        (folder / student / "toy.py").write_text(source)
    return folder


@pytest.fixture(scope="session")
def results_in():
    """Counts the results that a command which is still running has stored."""

    def count(out):
        return sum(bool(g.result) for g in open_gradebook(out).grades()) if label_of(out) else 0

    return count


@pytest.fixture(scope="session")
def grades():
    """Reads grades.csv as rows by student."""

    def read(out):
        with (out / "grades.csv").open(encoding="utf-8-sig") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    return read
