"""Gathers the handout of an imported notebook."""

import json
from dataclasses import asdict, replace

from ...course import Assignment
from ...course.suite import read_suite
from ..sources import TEMPLATES, Files, kit_files, read, requirements

_README = """\
# {title}

1. With Python 3.11 or later, run `pip install -r requirements.txt notebook` in this folder, and open
   `{notebook}` in Jupyter. Or open it in Colab, where its first cell asks for this zip.
2. Fill in the cells, and run the tests as you go. You may add cells.
3. Save the notebook, and run `python check.py`. It runs every cell in order, as grading does, with the
   public tests. A cell may take {cell:g} s, and the whole notebook {whole:g} s. You may import the standard
   library, and {libraries}.
4. Upload the notebook. If it imports modules of your own, run `python check.py --submit` and upload that zip.
"""


def notebook_files(assignment: Assignment, solutions: bool) -> Files:
    """Gives the notebook, its files, and `check.py` with the public tests."""
    rules, points = assignment.rules, read_suite(assignment).points
    plan = assignment.plan.public()
    plan = replace(plan, tests=[replace(test, points=points.get(test.name, 0)) for test in plan.tests])
    readme = _README.format(
        title=rules.title,
        notebook=rules.notebook,
        cell=rules.cell_seconds,
        whole=rules.notebook_seconds,
        libraries=", ".join(rules.libraries),
    )
    files = {"README.md": readme.encode()} | {
        name: path.read_bytes() for name, path in assignment.files.items()
    }
    files |= kit_files()
    files["checkkit/course.json"] = json.dumps({"rules": asdict(rules)}, indent=1).encode()
    files["checkkit/tests.json"] = plan.dumps().encode()
    files["check.py"] = read(TEMPLATES / "check.py.txt").encode()
    files["requirements.txt"] = requirements(assignment).encode()
    files[rules.notebook] = (
        assignment.folder / ("solution" if solutions else "") / rules.notebook
    ).read_bytes()
    return files
