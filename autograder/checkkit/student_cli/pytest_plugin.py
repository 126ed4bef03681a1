"""Plain pytest in a handout.

The student's module runs in a process of its own, as in grading, and that decides each check. Under
--pdb or --trace the check then runs again in pytest's process, where the debugger can reach it.
"""

from collections.abc import Generator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from ..trusted.outcome import Outcome
from ..trusted.proxy import Proxy
from ..trusted.runner import Check, generator, question_of
from ..trusted.student_process import StudentProcess
from ..trusted.wording import detail
from ..untrusted.loader import Submission
from .debugging import danger_in_loading, interrupted_after, is_safe, load_here, student_here
from .handout import Handout
from .work import UnreadableFile

__all__ = [
    "pytest_collection_modifyitems",
    "pytest_pycollect_makeitem",
    "pytest_pyfunc_call",
    "pytest_terminal_summary",
    "pytest_unconfigure",
    "rng",
    "student",
]

_CASE = pytest.StashKey[int]()
_outcomes: dict[str, list[Outcome]] = {}


@cache
def _handout() -> Handout:
    return Handout(Path(__file__).absolute().parents[2])


@cache
def _process() -> StudentProcess:
    try:
        process = _handout().process()
    except UnreadableFile as error:
        pytest.exit(str(error), 1)
    process.load()
    return process


@cache
def _in_process() -> Submission:
    if danger := danger_in_loading(_process()):
        pytest.exit(danger, 1)
    return load_here(_handout(), _process().skipped)


def _debugging(config: pytest.Config) -> bool:
    return bool(config.getoption("usepdb", False) or config.getoption("trace", False))


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Proxy:
    """Gives the student's functions: in this process under a debugger, and otherwise in their own."""
    rules, question = _handout().rules, question_of(request.node.name)
    if _debugging(request.config):
        return student_here(_in_process(), question)
    _process().begin(
        question if question in rules.questions else next(iter(rules.questions)), rules.public_seconds
    )
    return Proxy(_process().call, rules=rules)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Gives the generator that the grader gives this check."""
    return generator("", request.node.name)


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem() -> Generator[None, Any, Any]:
    """Numbers the cases of a parametrized check, which pytest makes in the same order as the grader."""
    items = yield
    for index, item in enumerate(items if isinstance(items, list) else []):
        item.stash[_CASE] = index
    return items


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Skips the checks of dropped questions."""
    for item in items:
        if question_of(item.name) in _handout().dropped:
            item.add_marker(pytest.mark.skip("this question is dropped"))


def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    """Runs the course's checks as the grader does. A student's own tests are left to pytest."""
    own = [check for check in _handout().checks if check.function_name == pyfuncitem.originalname]
    if not own or pyfuncitem.path.name != "test_public.py":
        return None
    check = own[pyfuncitem.stash.get(_CASE, 0)]
    outcome = _handout().run(check, _process())
    _outcomes.setdefault(check.question, []).append(outcome)
    if _debugging(pyfuncitem.config) and is_safe(outcome):
        _run_again(pyfuncitem, check, outcome)
    if not outcome.passed:
        pytest.fail(outcome.message if outcome.status == "error" else detail(outcome), pytrace=False)
    return True


def _run_again(item: pytest.Function, check: Check, outcome: Outcome) -> None:
    seconds = _handout().rules.public_seconds
    try:
        with interrupted_after(seconds if outcome.timed_out else None):
            check.run(item.funcargs)
    except KeyboardInterrupt as stop:
        if not outcome.timed_out:
            raise
        raise TimeoutError(outcome.message).with_traceback(stop.__traceback__) from None


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """Prints notes and hints. Hints need all of a question's checks, and those that it depends on."""
    if not _outcomes:
        return
    handout = _handout()
    for note in handout.notes(_process()):
        terminalreporter.write_line(f"Note: {note}")
    for question in [
        name for name, outcomes in _outcomes.items() if any(o.status == "failed" for o in outcomes)
    ]:
        for name in (*handout.rules.questions[question].needs, question):
            ran = {outcome.check for outcome in _outcomes.setdefault(name, [])}
            rest = [
                c for c in handout.checks if c.question == name in handout.questions and c.name not in ran
            ]
            _outcomes[name] += [handout.run(check, _process()) for check in rest]
        for hint in handout.hints(question, _outcomes):
            terminalreporter.write_line(f"Hint for {question}: {hint.text}")
        if note := handout.dropped_note(question):
            terminalreporter.write_line(f"Note: {note}")


def pytest_unconfigure() -> None:
    """Stops the student's process."""
    if _process.cache_info().currsize:
        _process().stop()
