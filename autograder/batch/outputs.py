"""Writes every view of the stored records."""

import json
from dataclasses import replace

from ..course import Assignment
from ..files import write_whole
from ..gradebook import Policy, Row, write_grades
from ..reports.class_report import write_report
from ..reports.feedback import feedback_page
from ..reports.gradescope import results_json
from ..sandbox.launcher import UNCONFINED_WARNING
from ..store.folder import Run, Store


def write_outputs(
    assignment: Assignment, store: Store, run: Run, policy: Policy, released: bool, warnings: list[str]
) -> list[Row]:
    """Adds to `warnings`, and returns the rows of grades.csv."""
    rows = []
    for record in store.records():
        rows.append(row := policy.row(record))
        folder = store.student_folder(record.student.id)
        results = results_json(record.work, record.result, row.score, released, held=False)
        write_whole(folder / "results.json", json.dumps(results, indent=1) + "\n")
        write_whole(folder / "feedback.html", feedback_page(assignment, record, row, released))
        if record.result.confinement == "unconfined" and UNCONFINED_WARNING not in warnings:
            warnings.append(UNCONFINED_WARNING)
    rows += policy.absent_rows()
    warnings += write_grades(store.root, assignment, rows)
    store.save_run(replace(run, warnings=warnings))
    write_report(assignment, store, rows)
    return rows
