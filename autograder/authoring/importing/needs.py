"""Finds what a notebook needs beside it: data, pictures, helper modules and libraries."""

import ast
import importlib.util
import re
import sys
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import quote

from ...checkkit.source.helpers import imported
from ...course.data_files import files_below, named_in
from ...errors import CourseError
from .names import statements_of
from .source import Source

_NOT_GRADED_WITH = {"otter", "google", "__future__", "ipdb", "tqdm", "pylab", "mpl_toolkits"}
_ONLY_FOR_DISPLAY = {
    "IPython",
    "ipywidgets",
    "plotly",
}  # which grading does without, unless a helper imports one
_WRITES = re.compile(r"""\b(to_\w+|save\w*|dump|imwrite)\(|\bopen\(.*["'][wx]b?["']""")
_PACKAGES = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "nose": "pynose",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


@dataclass(frozen=True)
class Needs:
    """Paths are relative to the notebook's folder."""

    files: list[str]
    private_files: list[str]
    libraries: list[str]
    notes: list[tuple[int, str]]


def find_needs(source: Source, notebook: Path, listed: list[str]) -> Needs:
    """Takes the files that the notebook or `listed` names. Raises `CourseError` for a missing library."""
    folder = notebook.parent
    beside = [
        name for name in files_below(folder) if not name.endswith(".ipynb") and "/imported/" not in name
    ]
    cells = [(c.number, c.solution or "") for c in source.cells if c.kind == "code" and c.role != "test"]
    public = [(test.cell, _statements(test.code)) for test in source.tests if not test.hidden]
    hidden = [(test.cell, _statements(test.code)) for test in source.tests if test.hidden]
    prose = "\n".join(cell.student or "" for cell in source.cells if cell.kind != "code")
    notes = []

    def matching(patterns: list[str]) -> set[str]:
        found = set()
        for pattern in (pattern.removeprefix("./").rstrip("/") for pattern in patterns):
            found |= (
                own := {name for name in beside if fnmatch(name, pattern) or name.startswith(f"{pattern}/")}
            )
            if not own:
                notes.append(
                    (1, f"{pattern} is listed as a file, but it is not in or below the notebook's folder.")
                )
        return found

    secret = matching(source.private_files)
    shown = {
        n for n in beside if re.search(rf"""[("'](\./)?({re.escape(n)}|{re.escape(quote(n))})[)"' ]""", prose)
    }
    named = _reached(cells + public, beside, folder, folders=False)
    private = (_reached(hidden, beside, folder, folders=True) | secret) - (named - secret)
    in_folders = _reached(cells + public, beside, folder, folders=True) - private
    lines = [line for _, text in cells for line in text.split("\n")]
    outputs = {  # left by a run of the solution
        name
        for name in named | private
        if (first := next((line for line in lines if named_in(line, [name])), "")) and _WRITES.search(first)
    }
    private -= outputs
    files = matching(source.files + listed) | ((named | in_folders) - secret - outputs) | (shown - secret)
    for number, text in cells + public:
        for name in secret.intersection(named_in(text, beside)) - files:
            notes.append(
                (number, f"It reads {name}, which is for the autograder alone. Only hidden tests can.")
            )
    for number, text in cells + public + hidden:
        for path in re.findall(
            r"""["'](\.\./[^"'\n]+|https?://[^"'\n]+\.(?:csv|zip|gz|npz|json|data))["']""", text
        ):
            notes.append(
                (number, f"{path} is out of reach during grading. Put the file beside the notebook.")
            )
    helpers = [
        (0, (folder / n).read_text("utf-8", "replace")) for n in sorted(files | private) if n.endswith(".py")
    ]
    own = {
        part.removesuffix(".py")
        for name in files | private
        if name.endswith(".py")
        for part in name.split("/")
    }
    own |= set(re.findall(r"%%writefile\s+(?:-a\s+)?(\w+)\.py", "\n".join(text for _, text in cells)))
    libraries = _libraries(cells + public + hidden + helpers, own)
    return Needs(sorted(files), sorted(private - files), libraries, notes)


def _statements(code: str) -> str:
    """Gives a doctest's code, and any other as it is."""
    return "\n".join(re.findall(r"(?m)^(?:>>>|\.\.\.) (.*)", code)) if code.startswith(">>> ") else code


def _reached(texts: list[tuple[int, str]], beside: list[str], folder: Path, folders: bool) -> set[str]:
    """Gives the files that the code names or imports, and those that these do."""
    found: set[str] = set()
    waiting = [text for _, text in texts]
    while waiting:
        text = waiting.pop()
        modules = imported(text) | set(re.findall(r"%run\s+(?:-\w\s+)?(\w+)", text))
        on_path = [
            "",
            *(f"{name}/" for name in re.findall(r"""path\.\w+\(.*["'](?:\./)?([\w/-]*\w)/?["']""", text)),
        ]
        starts = tuple(
            f"{place}{module}{end}" for place in on_path for module in modules for end in (".py", "/")
        )
        for name in {
            *named_in(text, beside, folders),
            *(n for n in beside if n.endswith(".py") and n.startswith(starts)),
        } - found:
            found.add(name)
            waiting += [(folder / name).read_text("utf-8", "replace")] if name.endswith(".py") else []
    return found


def _libraries(texts: list[tuple[int, str]], own: set[str]) -> list[str]:
    libraries, missing = ["matplotlib"], dict[str, str]()
    for number, text in texts:
        for statement in statements_of(text):
            for node in ast.walk(statement):
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                names += [node.module or ""] if isinstance(node, ast.ImportFrom) and not node.level else []
                skipped = (
                    sys.stdlib_module_names
                    | own
                    | _NOT_GRADED_WITH
                    | (_ONLY_FOR_DISPLAY if number else set())
                )
                for name in {name.partition(".")[0] for name in names} - skipped:
                    if importlib.util.find_spec(name):
                        libraries.append(name)
                    elif not isinstance(statement, ast.Try):
                        missing.setdefault(name, f"Cell {number}" if number else "A helper module")
    if missing:
        lines = [f"{place} imports {name}, which is not installed." for name, place in missing.items()]
        packages = " ".join(_PACKAGES.get(name, name) for name in missing)
        raise CourseError("\n".join([*lines, f"Install with: {sys.executable} -m pip install {packages}"]))
    return sorted(set(libraries))
