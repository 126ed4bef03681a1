"""A student's notebook in its process: runs the cells up to each question's place, and then its tests."""

import ast
import base64
import contextlib
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...authoring.display import tidy
from ...failure import Failure, TimedOut
from ...protocol import wire
from ...protocol.calls import Call
from ...protocol.cells import Cell, Step, split_steps
from ...protocol.figures import MAX_PICTURE_BYTES
from ...protocol.rules import Code, Rules
from ...protocol.statements import DEFINITIONS, bound_names
from ...source.notebook_cells import as_python
from ...source.places import squeeze
from ...source.plan import NotebookTest, Plan
from ..evidence import summarise
from ..outcome import Outcome
from ..spawn import Child
from ..student_process import RUNAWAY, StudentProcess
from .generators import seed_generators
from .link import Deferred, Interrupted, Link, TooLarge
from .running import Verdict, run_code
from .scope import UNKNOWN, Scope
from .surroundings import Surroundings

OUT_OF_TIME = "the notebook has used up its time"
_MOST_RESTARTS = 5
_MOST_PICTURES = 24
_MOST_NOTES = 12


@dataclass(frozen=True)
class NotebookTests:
    """An assignment's tests, with all that they need but a student."""

    plan: Plan
    surroundings: Surroundings
    seed: str = ""
    learning: bool = False  # whether the code is the solution, whose needs are added to each `allowed`


class NotebookProcess(StudentProcess):
    """Goes through one notebook. A cell that ends the process is left out when the rest are run again."""

    def __init__(self, code: Code, rules: Rules, launch: Callable[[], Child], tests: NotebookTests) -> None:
        super().__init__(code, rules, launch)
        self.tests = tests
        self.steps: list[Step] = list(dict.fromkeys(split_steps(code.source)))
        self.steps += [
            name for name in dict.fromkeys(t.question for t in tests.plan.tests) if name not in self.steps
        ]
        self.problems: dict[Cell, str] = {}  # of cells that ran before any hidden test reached the process
        self.pictures: dict[Cell, list[str]] = {}  # PNGs in base64
        self.draws = True
        self.longest = 0.0  # the seconds of the slowest cell or test
        self.cell_seconds = 0.0  # that all cells have taken
        self.reached: dict[str, float] = {}  # the same, at each question's place
        self.has_met_hidden = False
        self.fatal: set[Cell | str] = set()  # the cells and tests that ended a process
        self._position = 0
        self.raised: dict[Cell, str] = {}
        self._done: set[str] = set()  # tests, in this run of the process
        self._earlier: dict[bool, dict[str, Any]] = {False: {}, True: {}}  # for public tests, and for hidden

    def begin(self, question: str, seconds: float) -> None:
        """Starts a check of one question, with the cells above its place run."""
        if question in self.steps:
            self.advance(self.steps.index(question))
        self._start_clock()

    def _start_clock(self) -> None:
        super().begin("", 1.2 * self.rules.cell_seconds + 1)  # the process stops itself a little earlier

    def advance(self, position: int) -> None:
        """Runs the steps before `position`, from the start if the process has ended or is past it."""
        if position < self._position:
            self.stop()
            self.cell_seconds = 0
        while not self.is_running or self._position < position:
            if not self.is_running:
                self._restart()
                continue
            step, self._position = self.steps[self._position], self._position + 1
            if isinstance(step, Cell):
                self._run_cell(step)
            else:
                self._catch_up(step)

    def _restart(self) -> None:
        self.load()
        if not self.is_running:
            raise OSError("The process for a notebook ended before it ran any cell.")
        self._position, self._earlier = 0, {False: {}, True: {}}
        self._done.clear()
        self._link = Link(self, {*self.rules.libraries, *self.tests.surroundings.modules})

    def _catch_up(self, question: str, until: NotebookTest | None = None) -> None:
        """Runs the public tests that were passed over, where what a test sets lasts."""
        for test in self.tests.plan.tests if self.tests.plan.shared else []:
            if test is until or not self.is_running:
                return
            if test.question == question and not (test.hidden or test.name in self._done | self.fatal):
                self._run_test(test, sealed=False)

    def _run_cell(self, cell: Cell) -> None:
        if cell in self.fatal:
            return
        plan, started = self.tests.plan, self.seconds_spent
        seconds = min(self.rules.cell_seconds, self.rules.notebook_seconds - self.cell_seconds)
        if seconds <= 0 or len(self.fatal) > _MOST_RESTARTS:
            return self._note(cell, f"Cell {cell.number} was not run, as {OUT_OF_TIME}.")
        seed = None if plan.seed is None else [plan.seed, plan.seed_variable]
        draws = self.draws and bool(cell.question) and sum(map(len, self.pictures.values())) < _MOST_PICTURES
        self._start_clock()
        try:
            request = wire.encode([seed, cell.text, cell.line, seconds, draws])
            _, reply = self.exchange("cell", request, Call(f"Cell {cell.number}", ()), _no_callbacks)
            problem, place, pictures = wire.decode(reply)
            if problem:
                self._note(cell, tidy(f"Cell {cell.number} stopped: {problem}\n{place}".strip(), 700))
            if drawn := [text for text in map(_as_png, pictures[:_MOST_PICTURES]) if text]:
                self.pictures[cell] = drawn
        except (Failure, TypeError, ValueError) as error:
            self.stop()
            self.fatal.add(cell)
            cause = error.message if isinstance(error, Failure) else f"Cell {cell.number} broke the checker."
            self._note(cell, f"{cause} It was left out.")
        self.slow = {name for name in self.slow if not name.startswith("Cell ")}
        self.cell_seconds += self.seconds_spent - started
        self.longest = max(self.longest, self.seconds_spent - started)

    def _note(self, cell: Cell, problem: str) -> None:
        self.raised[cell] = problem
        if not self.has_met_hidden:
            self.problems[cell] = problem

    def cell_notes(self) -> list[str]:
        """Tells the student of each cell that went wrong, unless it is untouched or is meant to raise."""
        quiet = {squeeze(as_python(c.text)) for c in self.tests.plan.cells if self.problems and _may_raise(c)}
        return [text for cell, text in self.problems.items() if squeeze(cell.text) not in quiet][:_MOST_NOTES]

    def run_test(self, test: NotebookTest, sealed: bool = False) -> Outcome:
        """Runs a test at its place. If it is `sealed` and needs to send anything, it raises `Deferred`."""
        for _ in range(2):
            self.advance(self.steps.index(test.question))
            self._catch_up(test.question, until=test)
        self.reached[test.question] = self.cell_seconds
        return self._run_test(test, sealed)

    def _run_test(self, test: NotebookTest, sealed: bool) -> Outcome:
        link, started = self._link, self.seconds_spent
        self._start_clock()
        link.begin(test.allowed if self.tests.learning else list(test.allowed), self.tests.learning)
        scope = Scope(test, self.tests.plan, link, self._earlier[test.hidden])
        self._done.add(test.name)
        self.has_met_hidden |= test.hidden and not sealed
        verdict = Verdict()
        with contextlib.suppress(Interrupted), self.tests.surroundings.entered(scope, test.code):
            wanted = [name for name in test.outputs if name not in self.tests.surroundings.files]
            written = link.ask("written_files", wanted) if wanted else {}
            for name in wanted if type(written) is dict else []:
                if type(written.get(name)) is bytes:
                    self.tests.surroundings.provide(name, written[name])
            scope.prepare(sealed)
            seed_generators(self._seed(test))
            link.watch_generators("seed" in test.code + "".join(test.given.values()))
            verdict = run_code(test, scope, link.permits)
            self._keep(test, scope)
        if not self.is_running:
            self.fatal.add(test.name)
        self.longest = max(self.longest, self.seconds_spent - started)
        if isinstance(link.ending, Deferred) and self.tests.plan.shared:
            self._earlier[True] |= dict.fromkeys(_names_set(test.code), UNKNOWN)
        if isinstance(link.ending, Deferred | OSError):
            raise link.ending
        return self._outcome(test, verdict, link.ending, link.functions)

    def _seed(self, test: NotebookTest) -> int:
        if self.tests.plan.seed is not None and not self.tests.plan.seed_variable:
            return self.tests.plan.seed
        secret = f"{self.tests.seed if test.hidden else ''}\n{test.name}"
        return int.from_bytes(hashlib.sha256(secret.encode()).digest()[:4])

    def _keep(self, test: NotebookTest, scope: Scope) -> None:
        """Keeps what the test set for later tests, and what a public one set for later cells too."""
        if not self.tests.plan.shared:
            return
        own = {name: dict.get(scope, name) for name in sorted(scope.assigned)}
        self._earlier[True] |= own
        if test.hidden:
            return
        self._earlier[False] |= own
        for statement in ast.parse(test.code).body:
            if isinstance(statement, (ast.Import, ast.ImportFrom, *DEFINITIONS)):
                own = {name: value for name, value in own.items() if name not in bound_names(statement)}
                self._link.ask("execute", ast.unparse(statement))
        for name, value in own.items():
            scope.send(name, value)
        self._link.share_generators()

    def _outcome(self, test: NotebookTest, verdict: Verdict, ending: Any, functions: list[str]) -> Outcome:
        outcome = partial(Outcome, test.name, test.title, test.hidden, functions=functions)
        if isinstance(ending, TooLarge):
            return outcome("error", message=str(ending))
        if isinstance(ending, Failure):
            verdict = Verdict(message=ending.message)
        if not verdict.message:
            return outcome("passed", message=test.success)
        if self._is_untouched(test.question):
            return outcome("not started", message="This is not answered yet.", credit=verdict.credit)
        stopped = isinstance(ending, TimedOut)
        return outcome(
            "failed",
            call=tidy(verdict.line, 600),
            message=tidy("\n".join([verdict.message, *self._raised_above(test.question)])),
            near_miss=test.failure,
            printed=tidy(verdict.printed),
            timed_out=stopped,
            credit=verdict.credit,
            evidence=summarise("error", RUNAWAY) if stopped else None,
        )

    def _raised_above(self, question: str) -> list[str]:
        """Gives the problems of the cells since the tests before."""
        found: list[str] = []
        for step in reversed(self.steps[: self.steps.index(question)]):
            if isinstance(step, str):
                break
            found += [self.raised[step]] if step in self.raised else []
        return found[::-1][:2]

    def _is_untouched(self, question: str) -> bool:
        """Tells whether the question's answer cells are as they were handed out, with nothing added."""
        cells, owner = self.tests.plan.cells, ""
        for cell in cells[: next(i for i, cell in enumerate(cells) if question in cell.tested) + 1]:
            owner = cell.question if cell.role == "answer" else owner
        blank = [squeeze(as_python(c.text)) for c in cells if c.role == "answer" and c.question == owner]
        own = [squeeze(s.text) for s in self.steps if isinstance(s, Cell) and s.question == owner]
        return bool(owner and own) and own == [text for text in blank if text]


def _may_raise(cell: Any) -> bool:
    return cell.kind == "code" and (cell.raises or cell.role in ("answer", "written"))


def _names_set(code: str) -> set[str]:
    return {name for statement in ast.parse(code).body for name in bound_names(statement)}


def _no_callbacks(target: str, request: bytes, call: Call) -> bytes:
    raise RuntimeError("A function of a test cannot be called once that test is over.")


def _as_png(picture: Any) -> str:
    data = picture.tobytes() if isinstance(picture, np.ndarray) else b""
    return (
        base64.b64encode(data).decode()
        if data.startswith(b"\x89PNG") and len(data) <= MAX_PICTURE_BYTES
        else ""
    )
