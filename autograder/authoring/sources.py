"""The files that a handout copies from the course and from this package."""

import json
from pathlib import Path

from ..checkkit.protocol.versions import requirement
from ..course import Assignment
from ..course.suite import read_suite
from ..errors import CourseError

Files = dict[str, bytes]  # by path inside the handout, with forward slashes

TEMPLATES = Path(__file__).parent / "templates" / "handout"
_CHECKKIT = Path(__file__).parents[1] / "checkkit"
_TOOLS = {"matplotlib": ">=3.8", "psutil": ">=5.9", "pytest": ">=8", "tqdm": ">=4.66"}


def read(path: Path) -> str:
    """The text with Unix line ends, so that a checkout on Windows builds the same bytes."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise CourseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def portable(source: str) -> bytes:
    """Code as it runs in a handout, which has its own copy of the check kit."""
    return source.replace("autograder.checkkit", "checkkit").encode()


def explore_path(assignment: Assignment) -> Path:
    """Gives the path of the experiments, which an assignment may lack."""
    return assignment.folder / "explore.py"


def kit_files() -> Files:
    """Gives a handout's copy of the check kit."""
    return {
        path.relative_to(_CHECKKIT.parent).as_posix(): portable(read(path))
        for path in sorted(_CHECKKIT.rglob("*.py"))
    }


def supporting_files(assignment: Assignment) -> Files:
    """All that the module and its experiments need in order to run."""
    files = kit_files() | {name: path.read_bytes() for name, path in assignment.files.items()}
    for path in filter(Path.is_file, [*assignment.given_paths, explore_path(assignment)]):
        files[path.name] = portable(read(path))
    for path in assignment.data_paths:
        if not path.is_file():
            raise CourseError(f"{path} is missing. Add the file, or remove its name from grading.yml.")
        files[f"data/{path.name}"] = path.read_bytes()
    files["checkkit/originals.json"] = _originals(assignment)
    return files


def _originals(assignment: Assignment) -> bytes:
    """Gives what `check.py` uses in place of the copies that a student can edit, as the grader does."""
    paths = filter(Path.is_file, [*assignment.given_paths, assignment.check_paths[0]])
    suite = read_suite(assignment)
    originals = {
        "sources": {path.name: portable(read(path)).decode() for path in paths},
        "data": [*(f"data/{path.name}" for path in assignment.data_paths), *assignment.files],
        "points": {
            c.name: suite.points[c.name] for own in suite.checks.values() for c in own if not c.hidden
        },
    }
    return json.dumps(originals, indent=1).encode()


def lay_out(files: Files, folder: Path) -> None:
    """Writes the files under `folder`."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def requirements(assignment: Assignment) -> str:
    """Lists the course's libraries at the versions that it grades with, and what `check.py` needs."""
    versions = dict(assignment.rules.versions)
    python = versions.pop("python")
    lines = {name: name + lowest for name, lowest in _TOOLS.items()}
    lines |= {"ipython": "ipython>=8"} if assignment.is_notebook else {}
    lines |= {name: requirement(name, version) for name, version in versions.items()}
    return f"# The course is graded with Python {python}.\n" + "".join(f"{lines[n]}\n" for n in sorted(lines))
