"""Looks through a handout for anything that students must not get.

Text is compared without spaces or comment signs, so a copy is found even if it was re-indented,
re-wrapped, commented out or quoted in prose.
"""

import ast
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..course import Assignment
from ..course.stubs import solution_blocks, solution_source
from ..errors import CourseError
from .sources import Files, read

# Characters that must match, spaces apart. Anything shorter turns up by chance.
_PART_OF_SOLUTION, _WHOLE_SOLUTION, _WHOLE_FUNCTION, _PART_OF_ANSWER, _SEED = 70, 24, 60, 80, 8

_IGNORED = re.compile(r"[\s#>]+|\.\.\.")
_MARKER = re.compile(r"#\s*(BEGIN|END)[ _]*SOLUTION", re.IGNORECASE)
_STAFF_IMPORT = re.compile(r"^\s*(from|import)\s+(solutions|test_hidden|autograder)\b")

Lines = list[tuple[int, str]]


@dataclass(frozen=True)
class Secret:
    """A run of text that students must not get, and where it comes from."""

    text: str
    kind: str
    path: Path
    line: int


def refuse_leaks(assignment: Assignment, files: Files, solutions: bool = False) -> None:
    """The solutions edition may hold anything but the seed."""
    found = list(_seeds(assignment, files))
    if not solutions and not assignment.is_notebook:  # a notebook's own marks say what students get
        found += [*_copies(assignment, files), *_leftovers(files)]
    if found:
        lines = [f"{_origin(assignment, name)}:{line}: {what}" for name, line, what in sorted(found)]
        raise CourseError("\n".join([*lines, "Students would get this, so nothing was built. Remove it."]))


def _origin(assignment: Assignment, name: str) -> Path | str:
    places = [assignment.folder / name, assignment.course.root / name]
    return next(filter(Path.is_file, places), f"the handout's {name}")


def _seeds(assignment: Assignment, files: Files) -> Iterator[tuple[str, int, str]]:
    config = assignment.course.config
    for seed in {config.seed or "", os.environ.get(config.seed_env or "", "")}:
        for name, content in files.items():
            if len(seed) >= _SEED and (at := content.find(seed.encode())) >= 0:
                yield name, content.count(b"\n", 0, at) + 1, "the course's seed"


def _leftovers(files: Files) -> Iterator[tuple[str, int, str]]:
    for name, content in files.items():
        if name.endswith((".pyc", ".pyo")):
            yield name, 1, "bytecode"
        elif name.endswith(".ipynb") and any(cell.get("outputs") for cell in json.loads(content)["cells"]):
            yield name, 1, "notebook outputs"
    for name, lines in _texts(files).items():
        for number, line in enumerate(lines, 1):
            if _MARKER.search(line):
                yield name, number, "a solution marker, which works only on its own line in the reference"
            elif name.endswith(".py") and _STAFF_IMPORT.match(line):
                yield name, number, "an import of code that only staff have"


def _copies(assignment: Assignment, files: Files) -> Iterator[tuple[str, int, str]]:
    secrets = list(_secrets(assignment))
    for name, lines in _texts(files).items():
        squeezed = [_squeeze(line) for line in lines]
        text = "".join(squeezed)
        numbers = [number for number, line in enumerate(squeezed, 1) for _ in line]
        hits = {numbers[at]: secret for secret in reversed(secrets) if (at := text.find(secret.text)) >= 0}
        for number, secret in hits.items():
            if number - 1 not in hits:
                yield name, number, f"{secret.kind}, from {secret.path}:{secret.line}"


def _texts(files: Files) -> dict[str, list[str]]:
    """What the instructor wrote. The pages and the notebook are made from these."""
    names = [name for name in files if name.endswith((".py", ".md", ".svg", ".txt"))]
    return {n: files[n].decode(errors="replace").split("\n") for n in names if not n.startswith("checkkit/")}


def _secrets(assignment: Assignment) -> Iterator[Secret]:
    source = solution_source(assignment).split("\n")
    for block in solution_blocks(assignment):
        lines = [(number, source[number - 1]) for number in block[1:-1]]
        size = min(_PART_OF_SOLUTION, max(_WHOLE_SOLUTION, len(_squeeze("".join(t for _, t in lines)))))
        yield from _runs(lines, size, "solution code", assignment.solution_path)
    yield from _functions(assignment.check_paths[1], "a hidden check", prefix="test")
    yield from _functions(assignment.mistakes_path, "a known mistake")
    for path in assignment.alternative_paths:
        yield from _functions(path, "an alternative solution")
    if assignment.written_path.is_file():
        # A model answer may repeat the question's heading and the handout's formulas.
        text = read(assignment.written_path)
        prose = re.sub(
            r"^```math.*?^```|^#[^\n]*", lambda m: "\n" * m[0].count("\n"), text, flags=re.M | re.S
        )
        lines = list(enumerate(prose.split("\n"), 1))
        yield from _runs(lines, _PART_OF_ANSWER, "a model answer", assignment.written_path)


def _runs(lines: Lines, size: int, kind: str, path: Path) -> Iterator[Secret]:
    """From each line on, the fewest whole lines that make `size` characters."""
    kept = [(number, text) for number, line in lines if (text := _squeeze(line))]
    for start, (number, _) in enumerate(kept):
        run = ""
        for _, text in kept[start:]:
            if len(run := run + text) >= size:
                yield Secret(run, kind, path, number)
                break


def _functions(path: Path, kind: str, prefix: str = "") -> Iterator[Secret]:
    """Whole bodies only, as public checks and given code rightly share lines with these."""
    if not path.is_file():
        return
    source = read(path)
    try:
        nodes = ast.parse(source).body
    except SyntaxError as error:
        raise CourseError(f"{path}:{error.lineno}: {error.msg}") from None
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and node.name.startswith(prefix):
            first = node.body[1:] if ast.get_docstring(node) else node.body
            lines = source.split("\n")[first[0].lineno - 1 : node.end_lineno] if first else []
            if len(body := _squeeze("".join(lines))) >= _WHOLE_FUNCTION:
                yield Secret(body, kind, path, node.lineno)


def _squeeze(text: str) -> str:
    return _IGNORED.sub("", text)
