"""Writes one output folder's derived files again. The app runs this module as a process of its own."""

import os
import sys
from pathlib import Path

from ...course import Course
from ...errors import CourseError
from ...gradebook import Gradebook
from ...services.outputs import update_later_assignments, write_outputs


def main(course: str, assignment: str, out: str) -> None:
    """Writes the folder, and those after it whose slip days depend on it."""
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        book = Gradebook(Course.open(Path(course)).assignment(assignment), Path(out))
        write_outputs(book)
        book.ledger.save_copy()
        update_later_assignments(book)
    except (CourseError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
