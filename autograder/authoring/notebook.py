"""`explore.py` as a notebook: blank for students, and executed for the solutions edition."""

import sys
import tempfile
from pathlib import Path
from string import Template
from typing import Any

import jupytext
import nbformat

from ..course import Assignment
from ..errors import CourseError
from .sources import TEMPLATES, Files, explore_path, lay_out, read

_nbformat: Any = nbformat  # its functions have no annotations
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def make_notebook(assignment: Assignment, script: bytes, folder: str) -> bytes:
    """`folder` is the name that the handout has when unzipped."""
    cells = jupytext.reads(script.decode(), fmt="py:percent").cells
    setup = Template(read(TEMPLATES / "setup.py.txt").strip())
    first = next((index for index, cell in enumerate(cells) if cell.cell_type == "code"), len(cells))
    source = setup.substitute(module=assignment.id, folder=folder, archive=f"{folder}.zip")
    cells.insert(first, _nbformat.v4.new_code_cell(source))
    return _written(cells)


def execute_notebook(assignment: Assignment, files: Files) -> bytes:
    """Runs the notebook among `files`, and returns it with its outputs."""
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    notebook = _nbformat.reads(files["explore.ipynb"].decode(), as_version=4)
    kernel: Any = AsyncKernelManager(transport="tcp" if sys.platform == "win32" else "ipc")
    kernel.kernel_spec_manager.kernel_dirs = []  # So "python3" is this interpreter, whatever is registered.
    with tempfile.TemporaryDirectory() as scratch:
        lay_out(files, Path(scratch))
        kernel.connection_file = str(Path(scratch, "kernel.json"))
        if kernel.transport == "ipc":
            kernel.ip = str(Path(scratch, "kernel"))
        client = NotebookClient(notebook, kernel, record_timing=False, coalesce_streams=True)
        try:
            client.execute(cwd=scratch, cleanup_kc=True)
        except CellExecutionError as error:
            place = explore_path(assignment)
            raise CourseError(f"{place} fails on the reference solution:\n{error}") from None
    for cell in notebook.cells:
        if "outputs" in cell:  # Warnings name temporary files.
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return _written(notebook.cells)


def _written(cells: list[Any]) -> bytes:
    for number, cell in enumerate(cells):
        cell.id, cell.metadata = f"cell-{number}", {}
    return f"{_nbformat.writes(_nbformat.v4.new_notebook(cells=cells, metadata=_METADATA))}\n".encode()
