"""`grade` with and without the search, and the app's page of groups."""

import json
import re

from autograder.services.grade import Options, grade_class
from autograder.gradebook import Gradebook
from autograder.web.staff.access import Access
from autograder.web.staff.app import create_app
from autograder.web.staff.server import open_term

BUGS = {
    "ann": "def scatter(X):\n    return np.cov(X.T)  # bug\n",
    "bob": "def scatter(Y):\n    '''<script>x</script>'''\n    return np.cov(Y, rowvar=False)\n",
    "cat": "def position(x, items): return 0\n",
    "dan": "",
}


def test_a_class_is_searched_grouped_and_answered_at_once(own_hw, hw_source, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, text in BUGS.items():
        (folder / f"{name}.py").write_text(hw_source(text)[0])
    out = tmp_path / "out"

    def anns_lines():
        tests = json.loads((out / "students/ann/results.json").read_text())["tests"]
        return next(test["extra_data"]["suspect_lines"] for test in tests if test["name"] == "scatter")

    grade_class(own_hw, folder, out, Options(search=False))
    assert anns_lines() == []
    assert grade_class(own_hw, None, out, Options(release=True)).graded == 3
    assert anns_lines() == hw_source(BUGS["ann"])[1]
    page = (out / "students/ann/feedback.html").read_text()
    assert "passes once line" in page and "ddof" not in page
    assert "ddof" in (out / "staff/pages/ann.html").read_text()
    assert "Shared failures with no name" in (out / "report.html").read_text()

    term, access = open_term(out, own_hw.course.root), Access()
    client = create_app(term, access).test_client()
    client.get(access.address("http://localhost"), follow_redirects=True)

    def post(address, **form):
        return client.post(address, data={"form_token": token, "seen": 10**6} | form)

    listing = client.get("/a/hw/failures").text
    token = re.search(r'data-token="([^"]+)"', listing)[1]
    client.set_cookie("marker", "Tess")
    largest = re.search(r'href="(/a/hw/failures/\w+)"', listing)[1]
    group = client.get(largest).text
    assert "2 submissions" in group and "ddof" in group
    members = re.search(r'name="members" value="(\w+)"', group)[1]
    assert post(f"{largest}/comment", members="stale", text="No.").status_code != 200
    assert post(f"{largest}/credit", members=members, points="11", why="Too much").status_code != 200
    for action, form in [
        ("comment", {"text": "Divide by N."}),
        ("credit", {"points": "2,5", "why": "A slip"}),
        ("keep", {"name": "n_minus_1"}),
    ]:
        answer = post(f"{largest}/{action}", members=members, **form)
        assert answer.status_code == 200, answer.text
    term.publisher.finish()
    grades = Gradebook(own_hw, out).grades()
    assert [grade.questions["scatter"] for grade in grades] == [2.5, 2.5, 10, 10]
    assert [[c.text for c in grade.comments] for grade in grades] == [["Divide by N."]] * 2 + [[]] * 2
    assert "@mistake('scatter', 'Divide by N.')" in own_hw.mistakes_path.read_text()
