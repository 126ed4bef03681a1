"""`grade` with and without the search."""

import json
import re

import pytest

from autograder.services.grade import Options, grade_class

BUGS = {
    "ann": "def scatter(X):\n    return np.cov(X.T)  # bug\n",
    "bob": "def scatter(Y):\n    '''<script>x</script>'''\n    return np.cov(Y, rowvar=False)\n",
    "cat": "def position(x, items): return 0\n",
    "dan": "",
}


@pytest.mark.slow
def test_a_class_is_searched_and_its_shared_failures_are_reported(own_hw, hw_source, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, text in BUGS.items():
        (folder / f"{name}.py").write_text(hw_source(text)[0])
    out = tmp_path / "out"

    def anns_lines():
        tests = json.loads((out / "staff/results/ann.json").read_text())["tests"]
        return next(test["extra_data"]["suspect_lines"] for test in tests if test["name"] == "scatter")

    grade_class("hw", folder, out, Options(search=False, course=own_hw.course.root))
    assert anns_lines() == []
    assert grade_class("hw", None, out, Options(release=True)).graded == 0
    assert anns_lines() == hw_source(BUGS["ann"])[1]
    page = (out / "students/ann/feedback.html").read_text()
    (repair,) = re.findall(r"Suspect: .*<br>.*<code>(.*?)</code>", (out / "staff/pages/ann.html").read_text())
    assert "passes once line" in page and repair.startswith("return ") and repair not in page
    assert "Shared failures with no name" in (out / "report.html").read_text()
