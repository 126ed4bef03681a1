"""Builds the zip with otter's generator, then gives it a smaller set-up and the course."""

import io
import json
import secrets
import tempfile
import zipfile
from pathlib import Path

import yaml
from packaging.utils import canonicalize_name

from ..checkkit.protocol.versions import requirement
from ..course import Assignment
from ..course.model import CONFIG_NAME, SHIPPED_SEED
from ..course.suite import read_suite
from ..course.variants import read_variants
from ..files import write_atomic
from ..grading.otter_files import otter_test_files
from .inside import PAYLOAD_DIR

_HERE = Path(__file__).parent
_SCRIPTS = ("setup.sh", "run_autograder", "run_otter.py")
# The package is carried whole, but for what only staff's own machines run.
_LEFT_OUT = """
    authoring bundle/scripts cli db demo grading/workers lms quizzes services
    shipped similarity web __main__.py
"""
_REPORTS = "__init__ explanation gradescope leaderboard source_files templating"
_OTTER_CONFIG = {"plugins": [f"{__package__}.plugin.Grading"], "show_hidden": True, "logo": False}


def build_bundle(assignment: Assignment, out: Path) -> Path:
    """Writes `<id>-autograder.zip` in `out`, and returns its path."""
    read_variants(assignment)
    members = _generate(otter_test_files(read_suite(assignment)))
    members |= {name: (_HERE / "scripts" / name).read_bytes().replace(b"\r\n", b"\n") for name in _SCRIPTS}
    members["setup.sh"] = members["setup.sh"].replace(b"minor=11", b"minor=%d" % assignment.rules.python[1])
    members["requirements.txt"] = _requirements(assignment)
    # `otter grade` copies only files/ into its image, so the package and the course travel there.
    members |= {
        f"files/{PAYLOAD_DIR}/{name}": data for name, data in (_package() | _course(assignment)).items()
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(members.items()):
            info = zipfile.ZipInfo(name)
            info.create_system, info.external_attr = 3, (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    write_atomic(target := out / f"{assignment.id}-autograder.zip", buffer.getvalue())
    return target


def _generate(tests: dict[str, str]) -> dict[str, bytes]:
    from otter.generate import main as generate

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for question, text in tests.items():
            write_atomic(folder / "tests" / f"{question}.py", text)
        write_atomic(folder / "otter_config.json", json.dumps(_OTTER_CONFIG))
        generate(
            tests_dir=str(folder / "tests"),
            output_path=str(folder / "plain.zip"),
            config=str(folder / "otter_config.json"),
            no_requirements=True,
            no_environment=True,
        )
        with zipfile.ZipFile(folder / "plain.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}


def _requirements(assignment: Assignment) -> bytes:
    """Gives the tested pins, with the course's own versions of its libraries."""
    versions = {canonicalize_name(name): version for name, version in assignment.rules.versions.items()}
    del versions[canonicalize_name("python")]
    pins = (_HERE / "scripts" / "requirements.txt").read_text(encoding="utf-8").splitlines()
    lines = [line for line in pins if line.partition("==")[0] not in versions]
    lines += [requirement(name, version) for name, version in versions.items()]
    return "".join(f"{line}\n" for line in lines).encode()


def _package() -> dict[str, bytes]:
    root = _HERE.parent
    left_out = [root / name for name in _LEFT_OUT.split()] + [root / "reports"]
    found = [*root.rglob("*.py"), *root.rglob("*.toml")]
    modules = [path for path in found if not any(map(path.is_relative_to, left_out))]
    modules += [root / "reports" / f"{name}.py" for name in _REPORTS.split()]
    return {path.relative_to(root.parent).as_posix(): path.read_bytes() for path in modules}


def _course(assignment: Assignment) -> dict[str, bytes]:
    """This assignment alone, with the seed written in, as the container has no environment of ours.

    The published seed gives way to a secret one, as anyone could work out the hidden inputs from it.
    """
    course = assignment.course
    config = yaml.safe_load((course.root / CONFIG_NAME).read_bytes())
    config |= {
        "seed": secrets.token_hex(16) if course.seed == SHIPPED_SEED else course.seed,
        "seed_env": None,
        "assignments": {assignment.id: config["assignments"][assignment.id]},
    }
    paths = [assignment.solution_path, assignment.mistakes_path, *assignment.check_paths]
    paths += [*assignment.given_paths, *assignment.data_paths, course.root / "data" / "README.md"]
    paths += [*assignment.private_data_paths, *assignment.files.values(), *assignment.private_files.values()]
    paths += [assignment.stub_path] if assignment.is_notebook else []
    files = {path.relative_to(course.root).as_posix(): path.read_bytes() for path in paths if path.is_file()}
    files[CONFIG_NAME] = yaml.safe_dump(config, sort_keys=False).encode()
    return {f"course/{name}": data for name, data in files.items()}
