"""Runs the reference solution in this process, among the files that a student's module has."""

import contextlib
import io
from typing import Any

from ..checkkit.trusted.course_files import in_folder
from ..checkkit.trusted.runner import fault_report, run_file
from ..errors import CourseError
from .model import Assignment


def among_files(assignment: Assignment) -> contextlib.AbstractContextManager[None]:
    """Lets checks and the reference read the assignment's plain files by a relative path."""
    return in_folder(assignment.folder if assignment.files or assignment.private_files else None)


def load_reference(assignment: Assignment) -> dict[str, Any]:
    """Gives the reference's globals, or raises `CourseError` with the line that fails. It prints nothing."""
    path = assignment.solution_path
    try:
        with among_files(assignment), contextlib.redirect_stdout(io.StringIO()):
            return vars(run_file(path, assignment.stub_path))
    except Exception as error:
        advice = f"\nPut a data file in {assignment.folder}, and name it in a string." * isinstance(
            error, FileNotFoundError
        )
        raise CourseError(f"The reference cannot be run.\n{fault_report(error, str(path))}{advice}") from None
