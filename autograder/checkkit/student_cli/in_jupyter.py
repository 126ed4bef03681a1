"""`grader.check("q1")`: a notebook's public tests, on the variables in the student's own kernel."""

import operator
import sys
from pathlib import Path
from textwrap import indent
from typing import Any

from ..source.plan import Plan
from ..trusted.notebooks.running import run_code


class _LiveScope(dict[str, Any]):
    """A copy of the kernel's globals, with what `run_code` asks of a `Scope`."""

    def __init__(self, variables: dict[str, Any]) -> None:
        super().__init__(variables, __same__=operator.is_)
        self.fetched, self.assigned = variables, set[str]()


class Grader:
    """Has the methods of otter's `Notebook` that assignments call."""

    def check(self, question: str, *, variables: dict[str, Any] | None = None) -> None:
        """Runs one question's public tests, and prints how they went."""
        plan = Plan.loads((Path(__file__).parents[1] / "tests.json").read_bytes())
        variables = sys._getframe(1).f_globals if variables is None else variables
        tests = [
            test for test in plan.tests if question in ("", test.question, test.title.rpartition(" - ")[0])
        ]
        for test in tests:
            scope: Any = _LiveScope(variables)
            verdict = run_code(test, scope, test.allowed.__contains__)
            said = [verdict.line, verdict.message, test.failure] if verdict.message else [test.success]
            print(f"{test.title}: {'failed' if verdict.message else 'passed'}")
            print(indent("".join(f"{text}\n" for text in said if text), "    "), end="")
        if not tests:
            print(f"{question} has no public tests.")

    def check_all(self) -> None:
        """Runs every public test, on the variables as they now stand."""
        self.check("", variables=sys._getframe(1).f_globals)

    def export(self, *args: Any, **kwargs: Any) -> None:
        """Says how to hand the work in."""
        print("Save the notebook and upload it, or run `python check.py --submit` and upload the zip.")


grader = Grader()
