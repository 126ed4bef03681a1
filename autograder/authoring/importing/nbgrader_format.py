"""Reads a notebook that was written for nbgrader."""

import ast
import re
from pathlib import Path
from typing import Any

from ...checkkit.source.notebook_cells import as_python
from ...checkkit.source.plan import NotebookTest
from ...errors import CourseError
from .source import Source, SourceCell, SourceQuestion

_CODE_STUB, _TEXT_STUB = "# YOUR CODE HERE\nraise NotImplementedError()", "YOUR ANSWER HERE"
_MARKER = re.compile(r"(?im)^(\s*[#=]+\s*)(begin|end)[ _]+(solution|hidden +tests|mark +scheme)(?=[\s#=]*$)")
_REGIONS = {"solution": "SOLUTION", "test": "HIDDEN TESTS", "mark_scheme": "MARK SCHEME"}
_GENERATED_ID = re.compile(r"cell-[0-9a-f]{8,}")


def is_nbgrader(cells: list[Any]) -> bool:
    """Tells whether any cell is marked for nbgrader."""
    return any(_marks(cell).get(key) for cell in cells for key in ("grade", "solution", "task"))


def _marks(cell: Any) -> dict[str, Any]:
    marks = cell["metadata"].get("nbgrader")
    return marks if isinstance(marks, dict) else {}


def read_nbgrader(cells: list[Any], folder: Path) -> Source:
    """Makes a question of each test cell, and a written one of each manually graded answer or task."""
    source, spellings = Source(shared=True), _own_markers(folder)
    heading, unclaimed = "", list[SourceCell]()
    for number, cell in enumerate(cells, 1):
        marks, kind, text = _marks(cell), cell["cell_type"], cell["source"]
        for own, usual in spellings.items():
            text = text.replace(own, f"# {usual}" if own.startswith("#") else usual)
        text = _MARKER.sub(
            lambda found: f"{found[1]}{found[2].upper()} {' '.join(found[3].upper().split())}", text
        )
        if kind == "markdown":
            heading = [heading, *re.findall(r"(?m)^#+ +(.*\w.*)", text)][-1].strip("*_ #")
        stub = _CODE_STUB if kind == "code" else _TEXT_STUB
        student = _replaced(text, "SOLUTION", stub, number)
        if marks.get("solution") and student == text:
            student = stub
        is_answer = student != text or bool(marks.get("solution"))
        student = _replaced(_replaced(student, "MARK SCHEME", "", number), "HIDDEN TESTS", "", number)
        made = SourceCell(number, kind, student, text, original=cell)
        source.cells.append(made)
        label = str(marks.get("grade_id") or f"cell {number}")
        title = f"{heading[:60]} (cell {number})".strip() if _GENERATED_ID.fullmatch(label) else label
        if marks.get("task") or (marks.get("grade") and (is_answer or kind != "code")):
            name = source.new_id(label)
            above = [
                c.student or "" for c in source.cells[-2:-1] if c.kind == "markdown" and c.role != "written"
            ]
            wording = "".join(above) if is_answer else student
            answer = f"```python\n{text}\n```" if kind == "code" else text
            answer = re.sub(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", "", answer)
            source.written[name] = SourceQuestion(title, _points(marks, number), wording, answer)
            if is_answer:
                made.role, made.question = "written", name
            else:  # a task is answered in cells that the student adds
                source.cells.append(SourceCell(number, "markdown", _TEXT_STUB, None, "written", name))
        elif marks.get("grade"):
            name = source.new_id(label)
            source.questions[name] = SourceQuestion(title, _points(marks, number))
            made.role, made.question, made.tested = "test", name, [name]
            source.tests += _tests(made, name, source.questions[name].points)
            for answer_cell in unclaimed:
                answer_cell.question = name
            unclaimed = []
        elif is_answer and kind == "code":
            made.role = "answer"
            unclaimed.append(made)
        elif is_answer:
            source.notes.append((number, "This answer has no points in the notebook, so nobody marks it."))
        elif marks.get("locked"):
            made.role = "locked"
        if made.role != "test" and "BEGIN HIDDEN TESTS" in text:
            made.solution = _replaced(text, "HIDDEN TESTS", "", number)
            source.notes.append((number, "Its hidden tests are left out, as it is not a test cell."))
        if kind == "code" and re.search(r"(?m)^\s*### (HASHED )?AUTOTEST", text):
            raise CourseError(
                f"Cell {number}: expand AUTOTEST with `nbgrader generate_assignment --source_with_tests`."
            )
    source.notes += [
        (c.number, "No test cell follows this answer, so it earns no points.") for c in unclaimed
    ]
    return source


def _own_markers(folder: Path) -> dict[str, str]:
    """Reads the markers that `nbgrader_config.py` sets, each with the usual one, without running it."""
    paths = [place / "nbgrader_config.py" for place in (folder, *folder.parents[:2])]
    text = "".join(path.read_text("utf-8", "replace") for path in paths if path.is_file())
    settings = re.findall(r"""(?m)^c\.\w+\.(begin|end)_(\w+)_delimeter *= *["'](.+)["']""", text)
    return {own: f"{end.upper()} {_REGIONS[name]}" for end, name, own in settings if name in _REGIONS}


def _points(marks: dict[str, Any], number: int) -> float:
    try:
        if 0 <= (points := float(marks.get("points") or 0)) < float("inf"):
            return points
    except (TypeError, ValueError):
        pass
    raise CourseError(f"Cell {number}: its points are {marks['points']!r}. Give it a number from 0 up.")


def _replaced(text: str, region: str, stub: str, number: int) -> str:
    """Puts `stub` in the place of each part from `BEGIN <region>` to `END <region>`."""
    lines, inside = [], False
    for line in text.split("\n"):
        begins, ends = f"BEGIN {region}" in line, f"END {region}" in line
        if begins and inside:
            break
        if begins:
            indent = line[: len(line) - len(line.lstrip())]
            lines += [indent + part for part in stub.splitlines()]
        elif not (inside or ends):
            lines.append(line)
        inside = begins or (inside and not ends)
    if inside:
        raise CourseError(f"Cell {number}: BEGIN {region} is never closed. Add END {region}.")
    return "\n".join(lines)


def _tests(cell: SourceCell, question: str, points: float) -> list[NotebookTest]:
    """Makes a public test of what students see, and a hidden one of the rest, which then has the points."""
    whole, visible = as_python(cell.solution or ""), as_python(cell.student or "")
    try:
        seen, every = ([ast.dump(node) for node in ast.parse(code).body] for code in (visible, whole))
    except SyntaxError as error:
        raise CourseError(f"Cell {cell.number}, line {error.lineno}: {error.msg}.") from None
    public, hidden = f"test_{question}__visible", f"test_{question}__hidden"
    if seen == every:
        return [NotebookTest(public, question, "Test", cell.number, visible, False, points, "cell")]
    tests = []
    if any(not statement.startswith("Expr(value=Constant(") for statement in seen):
        tests.append(NotebookTest(public, question, "Visible part", cell.number, visible))
        if every[: len(seen)] == seen:  # the hidden part goes on from where the visible one ends
            whole = ast.unparse(ast.Module(ast.parse(whole).body[len(seen) :], []))
    needs = [public] if tests and every[: len(seen)] == seen else []
    return [
        *tests,
        NotebookTest(hidden, question, "Hidden part", cell.number, whole, True, points, "cell", needs=needs),
    ]
