"""Lets plain pytest run an assignment's checks, with the reference as the student."""

import inspect
import sys
from collections.abc import Generator, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from ..checkkit.trusted.course_files import in_folder
from ..checkkit.trusted.local import call_locally
from ..checkkit.trusted.proxy import Proxy
from ..checkkit.trusted.runner import generator, question_of
from .model import Assignment, Course
from .reference import among_files, load_reference

__all__ = [
    "pytest_make_collect_report",
    "pytest_pycollect_makemodule",
    "pytest_pyfunc_call",
    "reference",
    "rng",
    "student",
]


@cache
def _assignment(folder: Path) -> Assignment:
    return Course.open(folder.parents[1]).assignment(folder.name)


@cache
def _solution(folder: Path) -> dict[str, Any]:
    return load_reference(_assignment(folder))


def pytest_pycollect_makemodule(module_path: Path) -> None:
    """Lets checks import the given modules beside them."""
    if str(module_path.parent) not in sys.path:
        sys.path.append(str(module_path.parent))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    """Lets a file of checks read the data beside it as it is imported."""
    with in_folder(collector.path.parent if isinstance(collector, pytest.Module) else None):
        return (yield)


def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    """Runs an open task's hidden check, which returns its measure, and holds that to the target."""
    if pyfuncitem.path.name != "test_hidden.py" or "student" not in pyfuncitem.fixturenames:
        return None
    measure = _assignment(pyfuncitem.path.parent).rules.questions[question_of(pyfuncitem.name)].measure
    if measure is None:
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    value = pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names})
    if measure.credit(value) < 1:
        pytest.fail(f"The reference's {measure.name} is {value:g}, and the target is {measure.target:g}.")
    return True


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Proxy:
    """Gives the reference solution."""
    folder = request.path.parent
    return Proxy(partial(call_locally, _solution(folder)), rules=_assignment(folder).rules)


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Iterator[Proxy]:
    """Gives the reference again, limited to the functions that the check's question may call."""
    rules = _assignment(request.path.parent).rules
    functions = rules.checked_by(question_of(request.node.name))
    with among_files(_assignment(request.path.parent)):
        yield Proxy(partial(call_locally, _solution(request.path.parent)), functions, rules)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Gives the generator that the check gets in grading."""
    hidden = request.path.name == "test_hidden.py"
    return generator(_assignment(request.path.parent).course.seed if hidden else "", request.node.name)
