"""Grades the one submission in Gradescope's folder layout."""

import json
import os
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from dateutil.parser import isoparse

from ..checkkit.trusted.wording import points
from ..course import Assignment, Course
from ..files import write_atomic
from ..grading.grader import Grader
from ..policy.late import late_penalty
from ..reports.gradescope import results_json, with_practice
from ..reports.leaderboard import gradescope_leaderboard
from ..sandbox.launcher import WouldRunAsRoot
from ..submissions import read_work

PAYLOAD_DIR = "_mlcourse"


@dataclass(frozen=True)
class Graded:
    """One submission's result, in otter's form and in Gradescope's."""

    otter_results: Any
    results: dict[str, Any]


def grade_submission(root: Path, submission: Path) -> Graded:
    """Grades the files in `submission`. All that is trusted comes from `root/source`, never from there."""
    if not os.environ.get("MLCOURSE_CONFINEMENT"):
        os.environ["MLCOURSE_CONFINEMENT"] = "container"  # which never leaves student code as root
    course = Course.open(root / "source" / "files" / PAYLOAD_DIR / "course")
    (assignment,) = course.assignments()
    work = read_work({path.name: path for path in sorted(submission.iterdir())}, assignment)
    with Grader(assignment, course.seed) as grader:
        if not assignment.is_notebook:
            grader.warm_up()
        result, scores = grader.grade_with_otter_results(work)
        # A notebook's solution may take minutes, and is needed only to see that a failure is the student's.
        if assignment.is_notebook and result.score < result.max_score and grader.warm_up():
            result, scores = grader.grade_with_otter_results(work)
        result = grader.search(work, replace(result, wants_practice=True))  # nothing runs again at release
    percent = _lateness(assignment, root / "submission_metadata.json")
    score = round(result.score * (1 - percent / 100), 4)
    results = results_json(work, result, score, assignment.config.released, held=True)
    results = with_practice(results, assignment, result, assignment.config.released)
    if assignment.config.released:  # Gradescope would show a hidden check's measure at once
        results |= gradescope_leaderboard(assignment, result)
    if work.flags:  # Gradescope cannot hold a grade, so staff get an entry that students never see
        entry = {"name": "Flagged: review this submission", "status": "failed", "visibility": "hidden"}
        results["tests"].append(entry | {"output": "\n".join(work.flags), "output_format": "text"})
    if percent:
        results["output"] += f"\nThis submission is late, which costs {points(percent)}% of its score."
    return Graded(otter_results=scores, results=results)


def _lateness(assignment: Assignment, path: Path) -> float:
    """Gradescope's dates win over grading.yml's, as extensions are granted there. A group has its latest."""
    metadata = json.loads((path.is_file() and path.read_bytes().strip()) or b"{}")

    def parse_datetime(text: str) -> datetime:
        parsed = isoparse(text)
        return parsed if parsed.tzinfo else parsed.replace(tzinfo=assignment.course.config.timezone)

    def due_dates(holders: list[dict[str, Any]]) -> list[datetime]:
        return [
            parse_datetime(text) for h in holders if (text := (h.get("assignment") or {}).get("due_date"))
        ]

    due = max(due_dates(metadata.get("users") or []) or due_dates([metadata]), default=assignment.due)
    created = metadata.get("created_at")
    return late_penalty(assignment, parse_datetime(created), due) if created and due else 0


def main(root: Path) -> None:
    """Does the work of `run_autograder`: runs otter's test files, with no kernel to pay for."""
    path = root / "results" / "results.json"
    try:
        graded = grade_submission(root, root / "submission")
    except WouldRunAsRoot as refusal:
        unfinished = json.loads(path.read_bytes())  # the "grader error" that `run_autograder` wrote
        unfinished["output"] += f"\n\nFor the staff: {refusal}"
        write_atomic(path, json.dumps(unfinished, indent=1))
        raise SystemExit(str(refusal)) from None
    write_atomic(path, json.dumps(graded.results, indent=1))

    import dill

    write_atomic(root / "results" / "results.pkl", dill.dumps(graded.otter_results))
