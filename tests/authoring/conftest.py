"""Writes small courses, each of one assignment called `hw`."""

from textwrap import dedent, indent

import pytest

from autograder.course import Course

IMPORTS = "import numpy as np\nimport pytest\nfrom autograder.checkkit import *\n"


@pytest.fixture(scope="session")
def write_course(tmp_path_factory):
    def write(config, solution, public="", hidden="", mistakes="", course=""):
        root = tmp_path_factory.mktemp("course")
        files = {
            "grading.yml": f"course: C\nseed: test-seed\n{course}\nassignments:\n  hw:\n    title: HW\n"
            + indent(dedent(config), "    "),
            "solutions/hw.py": dedent(solution),
            "solutions/mistakes/hw.py": dedent(mistakes),
            "assignments/hw/test_public.py": IMPORTS + dedent(public),
            "assignments/hw/test_hidden.py": IMPORTS + dedent(hidden),
            "assignments/conftest.py": "from autograder.course.fixtures import *\n",
        }
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return Course.open(root).assignment("hw")

    return write
