import contextlib
import sys

import pytest

from autograder.errors import CourseError
from autograder.sandbox import launcher, seatbelt
from autograder.sandbox.launcher import Sandbox, require_confinement
from autograder.sandbox.probe import Probe
from autograder.sandbox.untrusted.probe import escapes


def test_an_unconfined_process_reaches_every_target(toy, tmp_path, monkeypatch):
    with contextlib.closing(Probe(tmp_path / "probe", toy.solution_path)) as probe:
        monkeypatch.chdir(probe.scratch)
        assert escapes(probe.targets) == ["read", "write", "connect"]


def test_a_confined_machine_may_grade(graders, needs_confinement):
    graders["best"].sandbox.require_confinement()
    with pytest.raises(CourseError):
        graders["fallback"].sandbox.require_confinement()


def test_rules_that_leave_the_solution_readable_fail_the_probe(toy, needs_confinement, monkeypatch):
    monkeypatch.setattr(launcher, "Probe", lambda folder, _: Probe(folder, contextlib.__file__))
    with pytest.raises(CourseError, match="Nothing was run"):
        require_confinement(toy)


def test_windows_is_refused_unless_the_user_insists(toy, monkeypatch):
    monkeypatch.setattr(launcher, "SYSTEM", "win32")
    with pytest.raises(CourseError, match="(?s)WSL 2.*container.*server.*MLCOURSE_CONFINEMENT=unconfined"):
        require_confinement(toy)
    monkeypatch.setenv("MLCOURSE_CONFINEMENT", "unconfined")
    require_confinement(toy)


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
@pytest.mark.parametrize(
    "script", [None, "exit 0", 'while [ "$1" != -p ]; do shift; done; shift 2; exec "$@"']
)
def test_a_sandbox_exec_that_is_missing_or_confines_nothing_is_not_trusted(
    toy, tmp_path, monkeypatch, script
):
    program = tmp_path / "sandbox-exec"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    monkeypatch.setattr(launcher, "SYSTEM", "darwin")
    monkeypatch.setattr(seatbelt, "PROGRAM", str(program))
    with contextlib.closing(Sandbox(toy)) as sandbox:
        assert sandbox.level == "unconfined"
