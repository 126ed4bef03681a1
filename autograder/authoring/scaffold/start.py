"""`mlcourse init`: a course of one's own, with some of the shipped assignments in it."""

from importlib.metadata import version
from pathlib import Path

from ...course import Course
from ...course.model import CONFIG_NAME
from ...errors import CourseError
from ...files import write_atomic
from ..generated import refresh
from ..sources import read
from .config_text import blocks, with_assignment, with_new_seed, without_assignments
from .origins import read_origins, source_paths, versions, write_origins

_STARTER = Path(__file__).parents[1] / "starter"
_SCAFFOLD = {
    "assignments/conftest.py": "conftest",
    "pytest.ini": "pytest",
    ".gitignore": "gitignore",
    "README.md": "course_readme",
    "requirements.txt": "requirements",
}


def scaffold(root: Path) -> dict[Path, str]:
    """Gives the files that a new course has beside its assignments, leaving out those that exist."""
    texts = {root / name: read(_STARTER / f"{kind}.txt") for name, kind in _SCAFFOLD.items()}
    release = version("mlcourse")
    return {path: text.replace("__VERSION__", release) for path, text in texts.items() if not path.exists()}


def start_course(root: Path, names: tuple[str, ...], shipped: Course) -> list[str]:
    """Copies the named assignments, or all, into the course at `root`, which is started if need be.

    Returns their ids. Nothing is written if any file of theirs would replace a different one.
    """
    root, config = root.resolve(), root.resolve() / CONFIG_NAME
    shipped_text = read(shipped.root / CONFIG_NAME)
    asked = {assignment.id for assignment in shipped.assignments(names)}
    files: dict[Path, bytes] = {}
    if config.is_file():
        text, present = read(config), Course.open(root).config.assignments
        if again := [name for name in names if name in present]:
            raise CourseError(f"{config} already has '{again[0]}'. To see what is new, run mlcourse updates.")
        if not (asked := asked - present.keys()):
            raise CourseError(
                f"{config} already has every assignment. To see what is new, run mlcourse updates."
            )
    else:
        text = with_new_seed(without_assignments(shipped_text))
        files = {path: content.encode() for path, content in scaffold(root).items()}
    chosen = [assignment for assignment in shipped.assignments() if assignment.id in asked]
    for assignment in chosen:
        text = with_assignment(text, blocks(shipped_text)[assignment.id], config)
        files |= {root / p.relative_to(shipped.root): p.read_bytes() for p in source_paths(assignment)}
    if clashes := [path for path, content in files.items() if path.exists() and path.read_bytes() != content]:
        raise CourseError(
            f"{clashes[0]} already exists, and would be replaced. Move it, or choose another folder."
        )
    credits = Path("data", "README.md")
    if (
        any(a.data_paths for a in chosen)
        and (shipped.root / credits).is_file()
        and not (root / credits).exists()
    ):
        files[root / credits] = (shipped.root / credits).read_bytes()
    origins = read_origins(root) | {assignment.id: versions(assignment) for assignment in chosen}
    for path, content in files.items():
        write_atomic(path, content)
    write_origins(root, origins)
    write_atomic(config, text)
    for assignment in chosen:
        refresh(Course.open(root).assignment(assignment.id))
    return [assignment.id for assignment in chosen]
