"""Runs only the public checks, so that neither the result nor its timing tells of a hidden one."""

from dataclasses import replace
from functools import partial

from ..checkkit.protocol.rules import Code
from ..checkkit.trusted.notebooks.order import run_notebook
from ..checkkit.trusted.outcome import Outcome
from ..course.work import Work
from ..policy.results import QuestionOutcome, QuestionResult, Result
from .grader import Grader, status_of

Outcomes = dict[str, list[Outcome]]  # by question


def grade_public(grader: Grader, work: Work) -> Result:
    """Returns a result that has only public checks, run on the student's own code as on their laptop."""
    is_notebook = grader.assignment.is_notebook
    found, notes = (_notebook if is_notebook else _module)(grader, work.code or grader.code(""))
    questions = {}
    for name, question in grader.assignment.questions.items():
        own, needs = found[name], grader.rules.questions[name].needs
        is_own_fault = all(outcome.passed for other in needs for outcome in found.get(other, []))
        has_hints = is_own_fault and not is_notebook and not all(outcome.passed for outcome in own)
        hints = grader.mistakes.hints(name, own) if has_hints else []
        points = {outcome.check: grader.suite.points[outcome.check] for outcome in own}
        score = round(sum(outcome.share * points[outcome.check] for outcome in own), 4)
        outcome = QuestionOutcome(own, own, hints, hints)
        questions[name] = QuestionResult(question.title, score, question.points, points, outcome)
    ran = {name: question.outcome for name, question in questions.items() if question.outcome.checks}
    result = Result(status_of(work, ran, notes), questions, notes, grader.sandbox.level)
    return (
        result
        if is_notebook or not work.code
        else grader.examiner.examine(work.code, result, public_only=True)
    )


def _module(grader: Grader, code: Code) -> tuple[Outcomes, list[str]]:
    found = {}
    with grader.process(code) as process:
        process.shares_checks = True
        process.load()
        notes = process.notes or []
        for question in grader.suite.checks:
            if grader.assignment.carry_forward:
                process.hurry_if_waiting(question)
            found[question] = grader.run_question(question, process, hidden=False)
    return found, notes


def _notebook(grader: Grader, code: Code) -> tuple[Outcomes, list[str]]:
    public = {name: [c for c in group if not c.hidden] for name, group in grader.suite.checks.items()}
    checks = {check.name: check for group in public.values() for check in group}
    tests = [
        replace(test, needs=[name for name in test.needs if name in checks])
        for test in grader.assignment.plan.tests
        if test.name in checks
    ]
    run = run_notebook(
        tests,
        partial(grader.notebook_process, code),
        lambda process, test, sealed: grader.run(checks[test.name], process, sealed),
    )
    found = {name: [run.outcomes[check.name] for check in group] for name, group in public.items()}
    return found, run.process.cell_notes()
