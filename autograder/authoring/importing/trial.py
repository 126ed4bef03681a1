"""Runs every test on the instructor's solution, to learn what each needs and which cannot cross."""

from dataclasses import dataclass, replace

from ...checkkit.protocol.cells import Cell
from ...checkkit.source.plan import NotebookTest, Plan
from ...checkkit.trusted.notebooks.objects import COMPARISONS
from ...checkkit.trusted.notebooks.order import NotebookOutcomes, run_notebook
from ...checkkit.trusted.outcome import Outcome
from ...checkkit.trusted.wording import detail
from ...course import Assignment
from ...grading.check_runner import SEARCHED_WITHIN, CheckRunner


@dataclass(frozen=True)
class Trial:
    """What the solution's run showed. Notes and faults are by cell."""

    tests: list[NotebookTest]
    raising: set[int]  # the cells that raise
    notes: list[tuple[int, str]]
    faults: list[tuple[int, str]]  # tests that the solution does not pass
    longest: float  # seconds, of one cell or test
    seconds: float
    slow: list[str]  # the questions that take too long to reach for the line search


def try_solution(assignment: Assignment) -> Trial:
    """A test repeats the given functions that it uses. If it fails so, it calls the notebook's own copies."""
    with CheckRunner(assignment, assignment.course.seed) as runner:
        plan = assignment.plan
        run, notes = _run(runner, plan), []
        moved = {t.name: _with_students_functions(t) for t in plan.tests if not run.outcomes[t.name].passed}
        if any(test not in plan.tests for test in moved.values()):
            again = _run(runner, replace(plan, tests=[moved.get(test.name, test) for test in plan.tests]))
            mended = {name: test for name, test in moved.items() if again.outcomes[name].passed}
            for test in [test for test in plan.tests if test.name in mended]:
                names = ", ".join(sorted(test.given.keys() - mended[test.name].given.keys()))
                notes.append((test.cell, f"It calls the student's copy of {names}, which they could change."))
                run.outcomes[test.name] = again.outcomes[test.name]
            plan = replace(plan, tests=[mended.get(test.name, test) for test in plan.tests])
    for test in plan.tests:
        if set(test.allowed) & {*COMPARISONS, "contains"}:
            notes.append((test.cell, "The student's own object makes this test's comparison, and could lie."))
    problems: dict[Cell, str] = run.process.raised
    notes += [
        (c.number, f"In the solution: {text.partition(': ')[2].splitlines()[0]}")
        for c, text in problems.items()
    ]
    faults = [(test.cell, _fault(test, run.outcomes[test.name])) for test in plan.tests]
    return Trial(
        tests=plan.tests,
        raising={cell.number for cell in problems},
        notes=notes,
        faults=[fault for fault in faults if fault[1]],
        longest=run.process.longest,
        seconds=run.process.seconds_spent,
        slow=[name for name, seconds in run.process.reached.items() if seconds > SEARCHED_WITHIN],
    )


def _run(runner: CheckRunner, plan: Plan) -> NotebookOutcomes:
    assert runner.notebook_tests
    runner.notebook_tests = replace(runner.notebook_tests, plan=plan, learning=True)
    checks = {check.name: check for group in runner.suite.checks.values() for check in group}
    return run_notebook(
        plan.tests,
        lambda: runner.notebook_process(runner.solution),
        lambda process, test, _: runner.run(replace(checks[test.name], test=test), process),
    )


def _with_students_functions(test: NotebookTest) -> NotebookTest:
    moved = [name for name in test.helpers if name in test.given]
    given = {name: statement for name, statement in test.given.items() if name not in moved}
    return replace(test, given=given, variables=test.variables + moved, allowed=[] if moved else test.allowed)


def _fault(test: NotebookTest, outcome: Outcome) -> str:
    if outcome.passed:
        return ""
    reason = (
        outcome.message if outcome.status == "error" else detail(replace(outcome, near_miss="", printed=""))
    )
    if "Expected: (nothing)" in reason or "Expected:\n(nothing)" in reason:
        reason += (
            "\nOtter takes the expected value from the cell's saved output. Run the notebook, and save it."
        )
    return f"The solution does not pass this test of {test.question}.\n{reason}"
