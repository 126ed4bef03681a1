"""Grades /autograder/submission with the package and the course that this bundle carries."""

import sys
from pathlib import Path

if __name__ == "__main__":
    source = Path(__file__).absolute().parent
    sys.path.insert(0, str(source / "files" / "_mlcourse"))

    from autograder.bundle.inside import main

    main(source.parent)
