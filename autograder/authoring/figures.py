"""The figures that a README shows, drawn by running `explore.py` on the reference."""

import ast
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from ..checkkit.trusted.spawn import ONE_THREAD
from ..course import Assignment
from ..course.stubs import solution_source
from ..errors import CourseError
from .readme import readme_path
from .sources import TEMPLATES, Files, explore_path, lay_out, portable, read, supporting_files

_KEY = "mlcourse inputs"
_SHOWN = re.compile(r"""(?:\]\( *<?|\]: +|src=["'])(?:\./)?(figures/[\w.-]+\.\w+)""")


def shown_figures(assignment: Assignment) -> dict[str, int]:
    """Each `figures/NAME` that the README shows, with its line."""
    path = readme_path(assignment)
    lines = read(path).split("\n") if path.is_file() else []
    return {name: number for number, line in enumerate(lines, 1) for name in _SHOWN.findall(line)}


def inputs_digest(assignment: Assignment) -> str:
    """Covers the code and data that figures come from, but no comment, docstring or setting."""
    code = [assignment.solution_path, explore_path(assignment), *assignment.given_paths]
    parts = [_bare(path).encode() for path in code if path.is_file()]
    parts += [path.read_bytes() for path in sorted(assignment.data_paths) if path.is_file()]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def drawn_from(path: Path) -> str | None:
    """The digest kept in a generated figure. An instructor's own picture has none."""
    try:
        with Image.open(path) as image:
            return image.info.get(_KEY)
    except OSError:
        return None


def draw(assignment: Assignment, names: list[str]) -> Files:
    """Runs `explore.py` on the reference, and returns the figures of those names."""
    if not names:
        return {}
    script = explore_path(assignment)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if script.is_file():
            reference = {assignment.stub_path.name: portable(solution_source(assignment))}
            lay_out(supporting_files(assignment) | reference, folder)
            done = subprocess.run(
                [sys.executable, "-P", str(TEMPLATES / "draw.py"), _KEY, inputs_digest(assignment)],
                cwd=folder,
                env=os.environ | ONE_THREAD,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
            )
            if done.returncode:
                raise CourseError(f"{script} fails on the reference solution:\n{done.stderr[-2000:]}")
        for name in names:
            if not (folder / name).is_file():
                raise CourseError(
                    f"{readme_path(assignment)}:{shown_figures(assignment)[name]}: nothing draws {name}. "
                    f'Add the file, or make a figure with num="{Path(name).stem}" in {script.name}. '
                    f'If a function makes the figure, call plt.gcf().set_label("{Path(name).stem}") after it.'
                )
        return {name: (folder / name).read_bytes() for name in names}


def _bare(path: Path) -> str:
    """Works on lines, as `ast.dump` and `ast.unparse` differ between versions of Python."""
    source = read(path)
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError as error:
        raise CourseError(f"{path}:{error.lineno}: {error.msg}") from None
    strings = [node for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)]
    prose = {line for node in strings for line in range(node.lineno, (node.end_lineno or 0) + 1)}
    lines = (line.rstrip() for number, line in enumerate(source.split("\n"), 1) if number not in prose)
    return "\n".join(line for line in lines if line and not line.lstrip().startswith("#"))
