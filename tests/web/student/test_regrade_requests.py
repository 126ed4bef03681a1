"""A student asks about one question, and whoever marked it replies and changes the score in one step."""

from autograder.db import models
from autograder.policy.decisions import CLASS, Mark, Rubric, RubricItem
from autograder.services.decide import decide
from tests.web.student.test_handing_in import form_group


def test_a_groups_request_goes_to_its_marker_and_the_reply_reaches_all_of_them(open_campus):
    campus = open_campus(written=True, hw1="group_size: 2")
    campus.enrol("mo", role="marker"), campus.enrol("ta", role="ta")
    form_group(campus, "ada", "ben")
    files = {
        "hw1.py": campus.school.source(50),
        "answers.md": "## why: Why\n\nBy symmetry.\n\n## how: How\n\nSo.",
    }
    campus.hand_in("ada", files=files), campus.work()
    book, marker = campus.term.book("hw1"), campus.people["mo"].user
    decide(book, CLASS, Rubric("why", 2, [RubricItem("a", 1, "States it"), RubricItem("b", 1, "Proves it")]))
    decide(book, "ada", Mark("why", ["a"]), marker), decide(book, "ada", Mark("how", points=10), marker)

    def ask(id, question, text="See <b>line 2</b>"):
        return campus.post(id, "/course/hw1/regrade", question=question, text=text).text

    def reply(id, number, **form):
        form = {"attempt": 1, "seen": book.last_decision, "reply": "You are right."} | form
        return campus.post(id, f"/a/hw1/regrades/{number}", **form).status_code

    assert "not open" in ask("ben", "why")
    campus.release()
    assert (
        "is sent" in ask("ben", "why")
        and "already waiting" in ask("ada", "why")
        and "not open" in ask("cy", "why")
    )
    page = campus.get("mo", "/a/hw1/regrades/1").text
    assert all(text in page for text in ("By symmetry.", "Proves it", "See &lt;b&gt;line 2"))
    assert reply("mo", 1, items=["a", "b"], reply="") == 400 and campus.scores()["ada"] == 65
    assert reply("mo", 1, items=["a", "b"], seen=0) == 409 and not models.RegradeRequest.objects.get().reply
    assert [reply("mo", 1, items=["a", "b"]), reply("ta", 1, items=[])] == [200, 400]
    assert "The score went from 5 to 10." in campus.get("ada", "/course/hw1/").text

    ask("ben", "mean")
    assert (
        "mean" not in campus.get("mo", "/regrades").text
        and "HIDDEN" in campus.get("ta", "/a/hw1/regrades/2").text
    )
    assert [reply("mo", 2, points=30), reply("ta", 2, points=41), reply("ta", 2, points=30)] == [
        404,
        400,
        200,
    ]
    assert campus.scores() == {"ada": 80, "ben": 80, "cy": None}
    campus.now = book.log()[-1].at.replace(year=2100)
    campus._clients.clear()
    assert "not open" in ask("ben", "walk")
