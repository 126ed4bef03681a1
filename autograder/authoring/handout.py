"""Gathers one assignment's handout. It reads the course and never writes to it."""

import json
from pathlib import Path

from ..checkkit.student_cli.site import SITE_FILE
from ..course import Assignment
from ..course.stubs import make_stub, solution_blocks, solution_source
from ..errors import CourseError
from ..grading.diagnosis.hints import handout_manifest
from .figures import draw, shown_figures
from .importing.handout import notebook_files
from .leaks import refuse_leaks
from .notebook import execute_notebook, make_notebook
from .output import write_handout
from .pages import typeset
from .readme import current_readme, readme_path
from .sample import refuse_leftovers
from .sources import TEMPLATES, Files, portable, read, requirements, supporting_files
from .tasks import plain

_FIXED = {"check.py": "check.py.txt", "conftest.py": "conftest.py.txt", "pytest.ini": "pytest.ini"}


def build_handout(assignment: Assignment, out: Path, solutions: bool = False) -> Path:
    """Writes `out/<id>/` and `out/<id>.zip`, or `<id>-solutions`, and returns the zip."""
    name = f"{assignment.id}-solutions" if solutions else assignment.id
    if (out / name).resolve() == assignment.folder.resolve():
        raise CourseError(f"{out / name} is the assignment's own folder. Give --out another folder.")
    if assignment.is_notebook:
        files = notebook_files(assignment, solutions) | _site_file(assignment)
        refuse_leaks(assignment, files, solutions)
        return write_handout(files, out, name)
    figures = _figures(assignment)
    files = student_files(assignment, name) | figures | _site_file(assignment)
    if solutions:
        refuse_leftovers(assignment, "written")
        files |= _solution_files(assignment)
        if "explore.ipynb" in files:
            files["explore.ipynb"] = execute_notebook(assignment, files)
    refuse_leaks(assignment, files, solutions)
    course = assignment.course.config.course
    page = typeset(files["README.md"].decode(), figures, course, readme_path(assignment))
    files["handout.html"], files["handout.pdf"] = page
    if solutions and assignment.written_path.is_file():
        page = typeset(files["answers.md"].decode(), figures, course, assignment.written_path)
        files["answers.html"], files["answers.pdf"] = page
    return write_handout(files, out, name)


def student_files(assignment: Assignment, folder: str) -> Files:
    """Gathers what a student works with, apart from the figures and the typeset pages."""
    files = {"checkkit/course.json": handout_manifest(assignment.with_practice()).encode()}
    files |= supporting_files(assignment)
    files |= {name: read(TEMPLATES / template).encode() for name, template in _FIXED.items()}
    files["README.md"] = current_readme(assignment, add_markers=True).encode()
    files[assignment.stub_path.name] = portable(make_stub(assignment))
    files["test_public.py"] = portable(read(assignment.check_paths[0]))
    files["requirements.txt"] = requirements(assignment).encode()
    if "explore.py" in files:
        files["explore.ipynb"] = make_notebook(assignment, files["explore.py"], folder)
        files["checkkit/live.py"] = read(TEMPLATES / "live.py").encode()
    if written := assignment.rules.written:
        headings = "".join(
            f"\n## {assignment.rules.number(name)}. {plain(title)} (`{name}`)\n\n"
            for name, title in written.items()
        )
        intro = "Write each answer under its heading, and leave the headings as they are."
        files["answers.md"] = (
            f"# {plain(assignment.config.title)}: written answers\n\n{intro}\n{headings}".encode()
        )
    if assignment.data_paths and (credits := assignment.course.root / "data" / "README.md").is_file():
        files["data/README.md"] = read(credits).encode()
    return files


def _site_file(assignment: Assignment) -> Files:
    """Tells `check.py --submit` where to hand in, if the course has a site."""
    site = assignment.course.config.site
    return {SITE_FILE: json.dumps({"site": site, "assignment": assignment.id}).encode()} if site else {}


def _solution_files(assignment: Assignment) -> Files:
    markers = {line for block in solution_blocks(assignment) for line in (block[0], block[-1])}
    lines = enumerate(solution_source(assignment).split("\n"), 1)
    files = {
        assignment.stub_path.name: portable("\n".join(t for number, t in lines if number not in markers))
    }
    if assignment.written_path.is_file():
        files["answers.md"] = read(assignment.written_path).encode()
    return files


def _figures(assignment: Assignment) -> Files:
    paths = {name: assignment.folder / name for name in shown_figures(assignment)}
    committed = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
    return committed | draw(assignment, [name for name in paths if name not in committed])
