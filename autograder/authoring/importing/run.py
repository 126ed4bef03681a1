"""Reads a notebook, tries it in a scratch course, and only then writes it into the real one."""

import os
import re
import secrets
import shutil
import tempfile
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nbformat
import yaml

from ...checkkit.source.plan import Plan
from ...course import Assignment, Course
from ...course.imported import source_digest
from ...course.model import CONFIG_NAME
from ...course.reading import read_config
from ...errors import CourseError
from ...files import write_atomic
from ..new import refuse_bad_id
from ..sample import starter
from ..scaffold.config_text import with_assignment
from ..scaffold.start import scaffold
from . import editions
from .names import resolve_names
from .nbgrader_format import is_nbgrader, read_nbgrader
from .needs import find_needs
from .otter_format import is_otter, read_otter
from .settings import assignment_block, with_room
from .source import Source
from .trial import try_solution

_NEITHER = (
    "is neither an otter-assign nor an nbgrader source notebook: no cell says BEGIN QUESTION, and none is "
    "marked for nbgrader. Give the instructor's notebook, or start from a module with `mlcourse new`."
)
_RELEASED = "is the students' copy, without solutions or hidden tests. Give the instructor's source notebook."
_TRIAL_LIMITS = {"cell_seconds": 600, "notebook_seconds": 3600}


@dataclass(frozen=True)
class Report:
    """What an import did. Each note and fault starts with its cell."""

    assignment: Assignment
    notes: list[str]
    faults: list[str]  # tests that the solution does not pass


def import_notebook(root: Path, path: Path, name: str) -> Report:
    """Adds the notebook to the course at `root` as the assignment `name`, or brings that up to date."""
    refuse_bad_id(name)
    root, path = root.resolve(), path.resolve()
    config, folder = root / CONFIG_NAME, root / "assignments" / name / "imported"
    earlier = read_config(config).assignments.get(name) if config.is_file() else None
    if earlier and not earlier.notebook:
        raise CourseError(
            f"{config} already has an assignment '{name}', not from a notebook. Choose another id."
        )
    if path.is_relative_to(folder) or (folder.exists() and not (folder / "tests.json").is_file()):
        raise CourseError(f"{folder} is written afresh by each import. Move your own files out of it.")
    source = _read(path)
    needs = find_needs(source, path, earlier.files if earlier else [])
    editions.with_setup(source, name)
    names = resolve_names(source)
    plan = Plan(
        cells=editions.handout_cells(source),
        tests=names.tests,
        stars=names.stars,
        shared=source.shared,
        globals=names.globals,
        seed=source.seed,
        seed_variable=source.seed_variable,
        source=source_digest(path, needs.files + needs.private_files),
        files=needs.files,
        private_files=needs.private_files,
    )
    is_new = not config.is_file()
    text = (
        starter("course", name).replace("__SEED__", secrets.token_hex(16))
        if is_new
        else config.read_text("utf-8-sig")
    )
    course = yaml.safe_load(text)
    block = assignment_block(source, names.functions, needs.libraries, course, name, path.stem)
    block["notebook"] = Path(os.path.relpath(path, root)).as_posix()
    with tempfile.TemporaryDirectory() as scratch:
        assignment = _scratch_course(Path(scratch), course, name, block, path)
        _write(assignment, source, plan, path.parent)
        trial = try_solution(assignment)
        raising = {cell.student for cell in source.cells if cell.number in trial.raising}
        cells = [replace(cell, raises=cell.text in raising) for cell in plan.cells]
        write_atomic(assignment.check_paths[1], replace(plan, cells=cells, tests=trial.tests).dumps())
        for question in trial.slow:
            block["questions"][question].pop("functions", None)
        block = with_room(block, course, trial.longest, trial.seconds)
        if block != (course.get("assignments") or {}).get(name):
            written = yaml.safe_dump(
                {name: block}, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110
            )
            text = with_assignment(text, written, config)
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(assignment.folder, folder)
    for file, content in ((scaffold(root) if is_new else {}) | {config: text}).items():
        write_atomic(file, content)
    notes, faults = (
        [f"Cell {number}: {remark}" for number, remark in sorted(set(found))]
        for found in (source.notes + needs.notes + trial.notes, trial.faults)
    )
    return Report(Course.open(root).assignment(name), notes, faults)


def _read(path: Path) -> Source:
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.convert(nbformat.reader.reads(path.read_text("utf-8-sig")), 4)
        cells = [
            {"metadata": {}, **cell, "source": cell["source"].replace("\r\n", "\n")}
            for cell in notebook.cells
        ]
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise CourseError(f"{path} is not a Jupyter notebook, or is damaged. Give an .ipynb file.") from None
    language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise CourseError(f"{path} is a notebook in {language}. Only Python is graded.")
    marks = [cell["metadata"].get("nbgrader") or {} for cell in cells]
    answers = [
        cell["source"] for cell, mark in zip(cells, marks) if mark.get("solution") and "checksum" in mark
    ]
    is_blank = answers and all(re.search("YOUR (CODE|ANSWER) HERE", text) for text in answers)
    if not is_otter(cells) and (is_blank or "otter" in notebook.get("metadata", {})):
        raise CourseError(f"{path} {_RELEASED}")
    if not is_otter(cells) and not is_nbgrader(cells):
        raise CourseError(f"{path} {_NEITHER}")
    try:
        return read_otter(cells, path.parent) if is_otter(cells) else read_nbgrader(cells, path.parent)
    except CourseError as error:
        raise CourseError(f"{path}: {error}") from None


def _scratch_course(
    root: Path, course: dict[str, Any], name: str, block: dict[str, Any], path: Path
) -> Assignment:
    """Makes a course of this assignment alone, with every question graded and time to spare."""
    questions = {key: value | {"dropped": False} for key, value in block["questions"].items()}
    limits = block["limits"] | _TRIAL_LIMITS
    alone = {name: block | {"notebook": str(path), "questions": questions, "limits": limits}}
    settings = course | {"seed": "trial", "assignments": alone}
    write_atomic(root / CONFIG_NAME, yaml.safe_dump(settings, sort_keys=False))
    return Course.open(root).assignment(name).with_practice()


def _write(assignment: Assignment, source: Source, plan: Plan, beside: Path) -> None:
    folder = assignment.folder
    write_atomic(assignment.check_paths[1], plan.dumps())
    for name in plan.files + plan.private_files:
        write_atomic(folder / "files" / name, (beside / name).read_bytes())
    write_atomic(assignment.stub_path, editions.code(source, solved=False))
    write_atomic(assignment.solution_path, editions.code(source, solved=True))
    write_atomic(folder / assignment.rules.notebook, editions.notebook(source, solved=False))
    write_atomic(folder / "solution" / assignment.rules.notebook, editions.notebook(source, solved=True))
    prose, answers = editions.marking_texts(source, assignment)
    write_atomic(folder / "README.md", prose)
    write_atomic(assignment.written_path, answers)
