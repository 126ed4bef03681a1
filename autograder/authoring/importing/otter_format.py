"""Reads a notebook that was written for otter assign, with otter's own code for its blocks and tests."""

import ast
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import nbformat
import yaml
from otter.assign import blocks, solutions
from otter.assign.assignment import Assignment
from otter.assign.question_config import QuestionConfig
from otter.assign.tests_manager import AssignmentTestsManager
from otter.assign.utils import AssignNotebookFormatException, is_ignore_cell
from otter.test_files import TestFile

from ...checkkit.source.plan import NotebookTest
from ...errors import CourseError
from .otter_format_0 import upgraded
from .source import Source, SourceCell, SourceQuestion

_PROMPT = "_Type your answer here, replacing this text._"
_QUESTION_KEYS = {"name", "manual", "points", "check_cell", "export", "all_or_nothing"}
_OWN_GRADER = re.compile(r"(?m)^(import otter|\w+ *= *otter\.Notebook\(.*\))[ \t]*(#.*)?(\n|\Z)")
# Settings that change a grade or what is handed out. The rest say how otter builds its image and its PDFs.
_NOT_APPLIED = {
    "points_possible": "scores stay in the questions' own points, and the term counts percentages",
    "score_threshold": "there is no pass mark",
    "plugins": "otter's plugins do not run",
    "student_files": "only small text files and modules that a notebook names are taken from a submission",
    "grade_from_log": "the notebook itself is run",
    "pdf": "answers are marked in `mlcourse serve`, and no PDF is made",
    "show_hidden": "hidden tests are shown once you release the assignment",
}


def is_otter(cells: list[Any]) -> bool:
    """Tells whether any text cell begins a question."""
    pattern = re.compile(r"(?im)^(#\s+|```\s*\n)BEGIN QUESTION\b")
    return any(cell["cell_type"] != "code" and pattern.search(cell["source"]) for cell in cells)


@dataclass
class _Question:
    number: int
    config: dict[str, Any]
    cells: list[SourceCell] = field(default_factory=list)
    tests: list[tuple[int, Any]] = field(default_factory=list)
    has_prompt: bool = False


def read_otter(cells: list[Any], folder: Path) -> Source:
    """Reads either format. `folder` holds the notebook."""
    return _Reader(folder).read(cells)


class _Reader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._source = Source()
        self._settings: dict[str, Any] = {}
        self._question: _Question | None = None
        self._block = ""  # inside the question
        self._number = 0

    def read(self, cells: list[Any]) -> Source:
        for self._number, whole in upgraded(list(enumerate(cells, 1))):
            try:
                for cell in blocks.extract_all_fenced_otter_cells([nbformat.from_dict(whole)]):
                    if cell["source"] != whole["source"]:
                        cell.pop("id", None)  # otter gives each part of a cell a random one
                    self._take(cell)
            except (
                AssertionError,
                AssignNotebookFormatException,
                TypeError,
                ValueError,
                yaml.YAMLError,
            ) as error:
                raise CourseError(f"Cell {self._number}: {str(error).partition(' in [')[0]}") from None
        if self._question:
            raise CourseError(
                f"Cell {self._question.number}: this question never ends. Add '# END QUESTION'."
            )
        return self._source

    def _take(self, cell: Any) -> None:
        if is_ignore_cell(cell):
            return
        if cell["cell_type"] == "raw" and cell["source"].strip():
            if blocks.is_assignment_config_cell(cell):
                return self._configure(blocks.get_cell_config(cell))
            for block in blocks.BlockType:
                for end in (False, True):
                    if blocks.is_block_boundary_cell(cell, block, end):
                        return self._end(block.value) if end else self._begin(block.value, cell)
        if not self._block and _is_for_staff(cell):
            self._source.notes.append(
                (
                    self._number,
                    "This hidden test or solution is outside its block, so it is left out.",
                )
            )
        elif self._question and self._block == "tests":
            if cell["cell_type"] != "code":
                raise ValueError("only code cells may stand between BEGIN TESTS and END TESTS.")
            self._question.tests += [(self._number, cell)] if cell["source"].strip() else []
        else:
            (self._question or self._source).cells.append(self._both_editions(cell))

    def _configure(self, settings: Any) -> None:
        source = self._source
        if not isinstance(settings, dict):
            raise ValueError("the assignment's settings must be 'key: value' lines.")
        if shared := settings.get("config_file"):
            if (self._folder / shared).is_file():
                settings = (yaml.safe_load((self._folder / shared).read_bytes()) or {}) | settings
            else:
                raise ValueError(
                    f"config_file names {shared}, which is not there. Add it, or remove the key."
                )
        self._settings = settings
        grading, seed = (
            s if isinstance(s := settings.get(key), dict) else {} for key in ("generate", "seed")
        )
        source.seed = seed.get("autograder_value", grading.get("seed"))
        source.seed_variable = seed.get("variable") or grading.get("seed_variable") or ""
        source.files = list(map(str, settings.get("files") or []))
        source.private_files = list(
            map(str, (settings.get("autograder_files") or []) + (grading.get("files") or []))
        )
        for key, instead in _NOT_APPLIED.items():
            if settings.get(key) or grading.get(key):
                source.notes.append((self._number, f"The setting {key} is not applied: {instead}."))

    def _begin(self, block: str, cell: Any) -> None:
        if self._block or (block == "question") == bool(self._question):
            raise ValueError(
                f"BEGIN {block.upper()} cannot stand here. Is an END or a BEGIN QUESTION missing?"
            )
        if self._question:
            self._block = block
            self._question.has_prompt |= block == "prompt"
            return
        config = blocks.get_cell_config(cell)
        if not isinstance(config, dict) or "name" not in config:
            raise ValueError("the question has no name. Add a line such as 'name: q1'.")
        for key in config.keys() - _QUESTION_KEYS:
            self._source.notes.append((self._number, f"The question's setting {key} is not applied."))
        self._question = _Question(self._number, config)

    def _end(self, block: str) -> None:
        if not self._question or block != (self._block or "question"):
            raise ValueError(f"END {block.upper()} closes nothing. Is a BEGIN or an earlier END missing?")
        if not self._block:
            self._finish(self._question)
            self._question = None
        self._block = ""

    def _both_editions(self, cell: Any) -> SourceCell:
        kind = cell["cell_type"]
        text = "\n".join(solutions.remove_ignored_lines(cell["source"].split("\n")))
        made = SourceCell(self._number, kind, text, text, original=cell)
        if kind == "code":
            made.solution = _OWN_GRADER.sub("", text)
            made.student = "\n".join(solutions.replace_solutions(made.solution.split("\n"), "python"))
            is_marked = made.student != re.sub(r"(?m)^.*# SEED\s*?(\n|\Z)", "", made.solution).rstrip("\n")
            if self._block or (is_marked and re.search(r"# ?(BEGIN )?SOLUTION", text)):
                made.role = "answer"
            if made.role == "answer" and not self._question:
                self._source.notes.append(
                    (self._number, "This solution is in no question, so it earns no points.")
                )
            if (seed := self._settings.get("seed")) and isinstance(seed, dict) and seed.get("variable"):
                assignment = rf"(?m)^(\s*{re.escape(seed['variable'])})\s*=(?!=).*"
                made.student = re.sub(assignment, rf"\1 = {seed.get('student_value')}", made.student)
        elif self._block == "prompt":
            made.role, made.solution = "answer", None
        elif self._block and solutions.OTTER_INCLUDE_TAG not in cell["metadata"].get("tags", []):
            made.role, made.student = "answer", None
        return made

    def _finish(self, question: _Question) -> None:
        source, config, cells = self._source, question.config, question.cells
        label = str(config["name"])
        answers = [cell for cell in cells if cell.role == "answer"]
        texts = [cell for cell in answers if cell.student is None]
        if config.get("manual"):
            if not question.has_prompt and (texts or not answers):
                prompt = SourceCell(question.number, "markdown", _PROMPT, None, "answer")
                cells.insert(cells.index(answers[0]) if answers else len(cells), prompt)
            wording = "\n\n".join(
                c.student or "" for c in cells if c.kind == "markdown" and c.role == "given"
            )
            model = [
                f"```python\n{c.solution}\n```" if c.kind == "code" else c.solution or "" for c in answers
            ]
            name = source.new_id(label)
            source.written[name] = SourceQuestion(
                label, float(config.get("points") or 0), wording, "\n\n".join(model)
            )
            for cell in [cell for cell in cells if cell.role == "answer"]:
                cell.role, cell.question = "written", name
            if not config.get("points"):
                source.notes.append(
                    (question.number, f"{label} is marked by staff, and the notebook gives it no points.")
                )
        if question.tests:
            name = source.new_id(f"{label} tests" if config.get("manual") else label)
            tests = self._tests(question, name)
            source.tests += tests
            source.questions[name] = SourceQuestion(label, round(sum(test.points for test in tests), 6))
            for cell in [cell for cell in cells if cell.role == "answer"]:
                cell.question = name
            if config.get("check_cell", True) and not all(test.hidden for test in tests):
                call = f'grader.check("{label}")'
                cells.append(SourceCell(question.tests[0][0], "code", call, call, "check", name))
            both = [
                cell
                for cell in source.cells + cells
                if cell.student is not None and cell.solution is not None
            ]
            if not both:
                raise ValueError("the tests have no cell above them.")
            both[-1].tested.append(name)
        elif not config.get("manual"):
            source.notes.append(
                (question.number, f"{label} has no tests and is not manual, so it earns no points.")
            )
        source.cells += cells

    def _tests(self, question: _Question, name: str) -> list[NotebookTest]:
        settings = self._settings.get("tests")
        ok_format = settings.get("ok_format", True) if isinstance(settings, dict) else True
        manager = AssignmentTestsManager(Assignment({"tests": {"ok_format": ok_format}}))
        config = QuestionConfig({"name": name})
        for self._number, cell in question.tests:
            manager.read_test(cell, config)
        self._number = question.number
        cases, points = manager._tests_by_question[name], question.config.get("points")
        points = points.get("each", 1) * len(cases) if isinstance(points, dict) else points
        tests = [
            NotebookTest(
                name=f"test_{name}__{index}",
                question=name,
                title=f"{question.config['name']} - {index}",
                cell=number,
                code=case.body if ok_format else _with_its_call(case.body),
                hidden=bool(case.hidden),
                points=float(case.points),
                style="doctest" if ok_format else "statements",
                success=str(case.success_message or ""),
                failure=str(case.failure_message or ""),
            )
            for index, ((number, _), case) in enumerate(
                zip(question.tests, TestFile.resolve_test_file_points(points, cases)), 1
            )
        ]
        if not question.config.get("all_or_nothing"):
            return tests
        last, total = max(reversed(tests), key=lambda test: test.hidden), sum(test.points for test in tests)
        needs = [test.name for test in tests if test is not last]
        return [replace(t, points=total, needs=needs) if t is last else replace(t, points=0) for t in tests]


def _is_for_staff(cell: Any) -> bool:
    if cell["cell_type"] == "code":
        return bool(re.match(r"(?i)\s*#+\s*hidden( test)?[ #]*\n|.*BEGIN TEST CONFIG", cell["source"]))
    return bool(re.search(r"(?m)^(<strong>|\*\*)SOLUTION:?(</strong>|\*\*)", cell["source"]))


def _with_its_call(definition: str) -> str:
    """Adds the call that otter makes of a test function, whose parameters name the notebook's variables."""
    function: Any = ast.parse(definition).body[0]
    names = [parameter.arg for parameter in function.args.args]
    arguments = ["globals()" if name == "env" else f"globals().get({name!r})" for name in names]
    return f"{definition}\n{function.name}({', '.join(arguments)})"
