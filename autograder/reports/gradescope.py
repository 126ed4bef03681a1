"""`results.json`, in Gradescope's schema."""

from dataclasses import replace
from textwrap import indent
from typing import Any

from ..checkkit.trusted.wording import detail, points
from ..course import Assignment
from ..course.work import Work
from ..policy.disclosure import Shown, disclose, disclose_practice, remarks
from ..policy.grade import REVIEWED, Grade
from ..policy.results import Record, Result
from .explanation import with_decisions
from .leaderboard import gradescope_leaderboard
from .source_files import placed

FORMAT_VERSION = 1
UNCONFINED_NOTE = "Student code ran with time and memory limits, but its files and network were not confined."


def results_json(
    work: Work, result: Result, score: float | None, released: bool, held: bool, reviewed: bool = False
) -> dict[str, Any]:
    """With `held`, hidden detail is included for Gradescope to show once grades are published."""
    tests: list[dict[str, Any]] = []
    public = disclose(result, False)
    for number, (early, full) in enumerate(zip(public, disclose(result, True)), 1):
        if not released:
            tests.append(
                {
                    "name": f"{early.title} (public checks)",
                    "number": str(number),
                    "status": "passed" if all(o.passed for o, _ in early.checks) else "failed",
                    "output": _text(early),
                    "output_format": "text",
                    "visibility": "visible",
                }
            )
        tests.append(
            {
                "name": full.id,
                "number": str(number),
                "score": full.earned,
                "max_score": full.possible,
                "status": "passed" if full.earned == full.possible else "failed",
                "output": _text(full) if released or held else "Detail is held until staff release it.",
                "output_format": "text",
                "visibility": "visible" if released else "after_published",
                "extra_data": _diagnosis(work, result, full.id),
            }
        )
    lines = remarks(work, result, released, reviewed)
    if not released:
        lines.append(f"{points(sum(shown.hidden_points for shown in public))} points are still hidden.")
    if result.confinement == "unconfined":
        lines.append(UNCONFINED_NOTE)
    if result.status == "grader error":
        faults = [o for q in result.questions.values() for o in q.outcome.checks if o.status == "error"]
        text = "\n\n".join(f"{o.check}\n{o.message if held else 'See report.html.'}" for o in faults)
        fault = {"name": "Grader error: review this score", "status": "failed", "output": text}
        tests.append(fault | {"output_format": "text", "visibility": "hidden"})
    return {
        "score": score,
        "output": "\n".join(lines),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {
            "format_version": FORMAT_VERSION,
            "status": REVIEWED if reviewed else result.status,
            "confinement": result.confinement,
        },
    }


def student_results(assignment: Assignment, record: Record, grade: Grade, released: bool) -> dict[str, Any]:
    """Returns a student's whole results.json, with staff's decisions. Before release it is for staff only."""
    results = results_json(
        record.work, record.result, grade.final_score, released, False, grade.status == REVIEWED
    )
    grade = replace(grade.without_stale_marks(), comments=placed(grade.comments, record))
    results = with_practice(
        with_decisions(results, assignment, grade, released), assignment, record.result, released
    )
    return results | gradescope_leaderboard(assignment, record.result) if released else results


def with_practice(
    results: dict[str, Any], assignment: Assignment, result: Result, released: bool
) -> dict[str, Any]:
    """Adds an entry with no score for each practice question that was answered."""
    entries = [
        {
            "name": f"{shown.id} (practice): {shown.verdict}",
            "output": "\n".join(
                [
                    *(f"Hint: {hint.text}" for hint in shown.hints),
                    *(detail(o) for o in shown.checks if o.measured is not None or not o.passed),
                ]
            ),
            "output_format": "text",
            "visibility": "visible" if released else "after_published",
        }
        for shown in disclose_practice(assignment, result, released=True)
        if shown.checks
    ]
    return results | {"tests": [*results["tests"], *entries]}


def public_part(results: dict[str, Any]) -> dict[str, Any]:
    """Returns what of a results.json may be given to its student before release."""
    return results | {
        "score": None,
        "tests": [test for test in results["tests"] if test["visibility"] == "visible"],
        "extra_data": {"format_version": FORMAT_VERSION},
    }


def _text(shown: Shown) -> str:
    lines = [shown.carried, *(f"Hint: {hint.text}" for hint in shown.hints), *shown.leads]
    if shown.small_case:
        lines.append(f"A small case to work by hand:\n{indent(shown.small_case, '  ')}")
    for outcome, worth in shown.checks:
        lines.append(
            f"{outcome.title}: {outcome.status} ({points(worth * outcome.share)} of {points(worth)})"
        )
        if not outcome.passed:
            lines.append(indent(detail(outcome), "  "))
    return "\n".join(filter(None, lines))


def _diagnosis(work: Work, result: Result, question: str) -> dict[str, Any]:
    attempt = result.questions[question].outcome
    module = work.code.filename if work.code else None
    return {
        "diagnosis": [{"mistake": hint.mistake, "function": hint.function} for hint in attempt.hints],
        "suspect_lines": sorted(
            {line.line for line in attempt.diagnosis.lines if module in (line.file, None)}
        ),
        "stand_ins": attempt.stand_ins,
    }
