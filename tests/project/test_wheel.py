"""The built wheel, used from a folder that has no course."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.exhaustive
def test_the_wheel_carries_the_course_and_students_cannot_read_it(mlcourse, tmp_path, request):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    site = tmp_path / "site-packages"
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["autograder"]
    installed = site / "autograder" / "shipped" / "solutions" / "pca.py"
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "honest.py").write_bytes(installed.read_bytes())
    (tmp_path / "class" / "snoop.py").write_text(
        f"def covariance(X): pass\nexec(open({str(installed)!r}).read())\n"
    )
    inside = {"cwd": tmp_path, "env": {"PYTHONPATH": str(site)}}
    mlcourse("grade", "pca", "class", "--out", "out", **inside)
    assert "up to date" in mlcourse("handout", "--check", **inside).stdout
    honest, snoop = (
        json.loads((tmp_path / "out" / "staff" / "results" / f"{name}.json").read_text())
        for name in ("honest", "snoop")
    )
    assert honest["score"] == 100
    request.getfixturevalue("needs_confinement")
    assert {test["score"] for test in snoop["tests"] if "score" in test} == {0}
    assert "PermissionError" in snoop["output"]
