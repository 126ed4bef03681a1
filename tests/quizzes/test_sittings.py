import json
import re
from datetime import timedelta
from statistics import mean, pvariance

import pytest
from bs4 import BeautifulSoup

from autograder.db import models
from autograder.db.tasks import Task
from autograder.quizzes.items import Item, Prompt
from autograder.quizzes.scoring import mark_paper, question_statistics
from autograder.services.queue.slot import Slot
from autograder.services.quizzes.printing import write_quiz
from autograder.services.quizzes.scores import has_unreleased_scores
from autograder.services.site.credentials import new_token
from tests.campus import JSON, PAGE, Campus

QUIZ = "term: {sittings: {quiz: {title: A quiz, topics: [hw1/mean, hw2/variance], questions: 2, %s}}}"
OWN, STAFF = "/course/quizzes/sittings/quiz", "/sittings/quiz"


class Room(Campus):
    def staff(self, path="", who="prof", **data):
        """Returns what staff are told."""
        return self.post(who, STAFF + path, **data).json()["notice"]

    def about(self, id, do, **data):
        person = self.people[id].pk
        paper = models.Paper.objects.filter(enrolment=person).order_by("number").last()
        return self.staff(f"/students/{person}", do=do, paper=paper.pk if paper else 0, **data)

    def open(self):
        self.staff("/draw"), self.staff("/room", room="open")
        self.code = BeautifulSoup(self.get("prof", STAFF).text, "html.parser").select_one("#code").text
        return self

    def start(self, id):
        """Returns the right answers, worked from the page."""
        page = self.post(id, f"{OWN}/start", code=f" {self.code.lower()}").text
        return [str(work(x)) for work, x in zip((mean, pvariance), numbers(page))]

    def save(self, id, *texts, sequence=None, client=None, **extra):
        self.sequence = getattr(self, "sequence", 10) + 1
        data = {f"answer-{i}": text for i, text in enumerate(texts) if text is not None}
        data["sequence"] = sequence or self.sequence
        return (client or self.client(id)).post(f"{OWN}/answers", data, headers=JSON, **extra).json()

    def wait(self, minutes):
        self.now += timedelta(minutes=minutes)

    def release_all(self):
        self.wait(60), self.staff("/room", room="shut")
        assert self.staff("/release", released="yes") == "Released."

    def column(self):
        return {id: row["quiz"] for id, row in self.school.total().items()}


def numbers(page):
    tables = BeautifulSoup(page, "html.parser").select("mtable")
    return [[int(number.text) for number in table.select("mn")] for table in tables]


@pytest.fixture
def open_room(school, monkeypatch, write_problems):
    def make(settings="", top=None):
        write_problems(school.root, "hw1"), write_problems(school.root, "hw2")
        room = Room(school, monkeypatch, QUIZ % settings if top is None else top)
        room.enrol("prof", role="instructor")
        return room

    return make


def test_a_sitting_from_the_room_code_to_the_terms_total(open_room):
    room = open_room("weight: 3")
    assert "not open" in room.post("ada", f"{OWN}/start", code="").text
    assert room.open().column() == {"ada": "", "ben": "", "cy": ""} and not has_unreleased_scores(room.term)
    assert "not the room" in room.post("ada", f"{OWN}/start", code="WRONG").text
    ada, ben = room.start("ada"), room.start("ben")
    assert ada != ben and room.save("ada", *ada) == {"seconds": 1200, "notes": ["", ""]}
    room.save("ben", ben[0], str(2 * float(ben[1])))  # which divides by N - 1
    assert "until everybody has finished" in room.staff("/release", released="yes")
    assert "2 working, 0 finished, 1 not started" in room.get("prof", STAFF).text
    pages = [room.get("ben", OWN).text]
    room.wait(21)
    pages += [room.get("ben", path).text for path in (OWN, "/course/quizzes/list")]
    assert not re.search(r"WORKED|N - 1|1\.5 / 2|answer is", "".join(pages)) and has_unreleased_scores(
        room.term
    )
    assert room.column() == {"ada": "2", "ben": "1.5", "cy": ""}
    assert "quiz is held: They have not sat it" in room.school.table("term.csv")["cy"]["notes"]
    assert room.get("prof", "/term").status_code == 200

    room.release_all()
    page = room.get("ben", OWN).text
    assert "1.5 / 2" in page and "dividing by N - 1" in page and "WORKED" in page
    assert "WORKED" not in room.get("cy", OWN).text and not has_unreleased_scores(room.term)
    room.post("ben", f"{OWN}/regrade", position=1, text="The <b>book</b> divides so.")
    assert "already waiting" in room.post("ben", f"{OWN}/regrade", position=1, text="Again").text
    assert "The &lt;b&gt;book" in room.get("prof", "/regrades").text
    room.about("ben", "reply", request=models.PaperRegrade.objects.get().pk, text="Fair.", points="0,75")
    assert "Fair." in room.get("ben", OWN).text and room.column()["ben"] == "1.75"
    assert "Regrade request" in room.get("prof", f"{STAFF}/students/{room.people['ben'].pk}").text
    assert "can see the solutions" in room.about("ben", "time", minutes="5")

    room.about("cy", "score", score="1")
    room.staff("/questions/1", dropped="yes")
    assert "must stay" in room.staff("/questions/0", dropped="yes")
    assert room.column() == {"ada": "1", "ben": "1", "cy": "0.5"}
    room.hand_in("ada", 40), room.work()
    room.school.configure(QUIZ % "weight: 3", hw2="weight: 0", hw3="weight: 0")
    assert room.school.total()["ada"]["total"] == "85"  # (40 + 3 × 100) / 4
    room.wait(8 * 24 * 60)
    assert "not open" in room.post("ada", f"{OWN}/regrade", position=0, text="Late").text


@pytest.mark.slow
def test_the_clock_is_the_servers_and_an_answer_in_doubt_holds_the_score(open_room):
    room = open_room().open()
    room.about("ada", "extra time", percent="50")
    ada, ben, cy = map(room.start, ("ada", "ben", "cy"))
    room.save("ben", ben[0], sequence=7), room.save("ben", "0", sequence=6)  # which was delayed
    assert "Type a number" in room.save("cy", cy[0], "2 + 2")["notes"][1]
    assert "question 2 cannot be read" in room.post("cy", f"{OWN}/answers", finish="").text
    room.wait(19), room.staff("/time", minutes="2"), room.wait(6)
    assert room.save("ada", *ada)["seconds"] == 7 * 60 and room.save("ben", None, ben[1])["seconds"] == 0
    room.post("ada", f"{OWN}/answers", finish=""), room.save("ada", "0", "0")
    assert room.column() == {"ada": "2", "ben": "", "cy": ""}
    notes = {id: row["notes"] for id, row in room.school.table("term.csv").items()}
    assert "after the time was up" in notes["ben"] and "question 2 cannot be read" in notes["cy"]
    room.about("ben", "points", position=1, points="0"), room.about("cy", "time", minutes="1")
    room.save("cy", None, cy[1]), room.wait(1)
    assert room.column() == {"ada": "2", "ben": "1", "cy": "2"}


@pytest.mark.slow
def test_one_device_one_network_and_nothing_else_meanwhile(open_room):
    room = open_room("networks: [127.0.0.0/8]").open()
    room.hand_in("ada"), room.work()
    token, phone = new_token(room.term, room.people["ada"].user), room.client()
    phone.force_login(room.people["ada"].user)
    away = {"REMOTE_ADDR": "192.0.2.7"}
    assert "only for the room" in phone.post(f"{OWN}/start", {"code": room.code}, follow=True, **away).text
    right = room.start("ada")
    room.save("ada", right[0])
    for path in (
        "/course/",
        "/course/hw1/attempts/1/files/0",
        "/course/quizzes/practice/hw1/mean",
        "/account",
    ):
        assert phone.get(path, headers=PAGE).url == OWN and room.client("ada").get(path).status_code == 403
    assert phone.get("/api/hand-in/hw1/1", headers={"Authorization": f"Bearer {token}"}).status_code == 403
    assert "only for the room" in room.save("ada", "0", **away)["notice"]
    page = phone.post(f"{OWN}/start", {"code": room.code}, follow=True).text
    assert "another device" in page and not numbers(page)
    assert "another device" in room.save("ada", "0", client=phone)["notice"]
    room.about("ada", "move")
    assert f'value="{right[0]}"' in phone.post(f"{OWN}/start", follow=True).text
    assert "another device" in room.save("ada", "0")["notice"]
    room.wait(20)
    assert room.column()["ada"] == "1" and phone.get("/course/").status_code == 200
    for _ in range(10):
        room.post("ben", f"{OWN}/start", code="é")
    assert "too many" in room.post("ben", f"{OWN}/start", code=room.code).text


@pytest.mark.slow
def test_what_was_asked_outlives_edits_and_a_make_up_has_fresh_numbers(open_room, write_problems):
    room = open_room().open()
    first = room.start("ada")
    write_problems(room.school.root, "hw1", "ref.mean(x)", "ref.mean(x) + 1")
    room.school.configure((QUIZ % "").replace("questions: 2", "questions: 5"))
    room.save("ada", *first), room.wait(20)
    assert room.column()["ada"] == "2" and "is kept" in room.staff("/discard")
    write_problems(room.school.root, "hw1")
    room.about("ada", "make-up")
    assert room.column()["ada"] == ""
    room.about("ada", "take back")
    assert room.column()["ada"] == "2"
    (
        room.about("ada", "make-up"),
        room.enrol("dee"),
        room.about("ben", "excuse"),
        room.about("cy", "score", score="0"),
    )
    assert "settled your score" in room.post("cy", f"{OWN}/start", code=room.code).text
    second = room.start("ada")
    room.save("ada", second[0]), room.save("dee", *room.start("dee")), room.wait(20)
    assert second != first and room.column() == {"ada": "1", "ben": "", "cy": "0", "dee": "2"}
    assert "Excused: quiz" in room.school.table("term.csv")["ben"]["notes"]


@pytest.mark.slow
def test_a_sitting_set_on_the_site_and_sat_on_paper(open_room):
    room = open_room(top="")
    form = {"name": "quiz", "title": "On paper", "minutes": 20, "questions": 2, "own_code": 0, "weight": 1}
    form["problems"] = "hw1/mean, hw1/variance"
    for wrong, said in [
        ({"name": "hw1"}, "already has a column"),
        ({"minutes": "nan"}, "minutes"),
        ({"networks": "the lab"}, "networks"),
        ({"problems": "hw1/maen"}, "no problem 'maen'"),
        ({"topics": "hw3"}, "hw3 has no hand problems"),
        ({}, "is set"),
    ]:
        assert said in room.post("prof", "/sittings", **form | wrong).json()["notice"]
    assert "On paper" in room.get("prof", "/sittings").text and "Draw the" in room.get("prof", STAFF).text
    room.staff("/draw")
    papers, key = (room.get("prof", f"{STAFF}/print/{part}").text for part in ("papers", "key"))
    assert "WORKED" not in papers and key.count("WORKED") == 6 and numbers(papers) == numbers(key)
    answers = {"answer-0": mean(numbers(papers)[0]), "answer-1": "?"}
    assert "Question 2: Type a number" in room.about("ada", "type in", **answers)
    room.about("ada", "type in", **answers | {"answer-1": ""})
    assert room.column() == {"ada": "1", "ben": "", "cy": ""}


@pytest.mark.exhaustive
def test_graders_ask_about_each_students_code_and_those_with_none_get_hand_problems(open_room, monkeypatch):
    room = open_room("own_code: 2")
    source = "def mean(X):\n    rows = len(X) * 2 + 1\n    twice = rows * 2 - 3\n    return twice / 4 + 1\n"
    public = room.school.root / "assignments/hw1/test_public.py"
    public.write_text(
        public.read_text() + "\n\ndef test_mean__small(student):\n    student.mean([[1], [2]])\n"
    )
    room.hand_in("ada", files={"hw1.py": source}), room.hand_in("cy", files={"hw1.py": source}), room.work()
    monkeypatch.setattr(Slot, "call", lambda slot, function, *given: function(*given))
    room.open()
    assert "may yet change" in room.get("prof", f"{STAFF}/print/papers").text
    Task.objects.all().delete()  # as after a restore
    room.sweep(), room.sweep()
    assert Task.objects.filter(task_path__endswith="own_code_questions").count() == 1
    room.start("cy"), room.work()
    asked = {
        p.enrolment.student_id: [i["problem"] for i in json.loads(p.items)]
        for p in models.Paper.objects.all()
    }
    hand = ["hw1/mean", "hw2/variance"]
    assert asked["ben"] == asked["cy"] == hand and asked["ada"][0] == "hw1/own gap"
    page = room.post("ada", f"{OWN}/start", code=room.code).text
    assert "________" in page and "Your line was" not in page and "With that line" not in page


def test_practice_sends_back_what_it_cannot_read_names_a_mistake_and_shows_weak_topics(open_room):
    room, path = open_room(), "/course/quizzes/practice/hw1/variance"
    (x,) = numbers(page := room.get("ada", path).text)
    assert "WORKED" not in page + room.post("ada", path, **{"number": 0, "answer-0": "about 3"}).text
    page = room.post("ada", path, **{"number": 0, "answer-0": 2 * pvariance(x)}).text
    assert "earns 50%" in page and "dividing by N - 1" in page and "WORKED" in page
    assert "Right." in room.post("ada", path, **{"number": 0, "answer-0": pvariance(x)}).text  # seen already
    assert "weak topics" in room.get("ada", "/course/quizzes/list").text
    assert "weak topics" not in room.get("ben", "/course/quizzes/list").text
    (again,) = numbers(room.get("ada", path).text)
    room.post("ada", path, **{"number": 1, "answer-0": pvariance(again)})
    assert again != x and "75% lately" in room.get("ada", "/course/quizzes/list").text
    room.school.configure(hw1="opens: 2031-01-01")
    room.site.follow()
    assert room.get("ada", path).status_code == 404


def test_difficulty_and_discrimination():
    items = [Item("a/b", "", Prompt("", ""), (1.0,), "")] * 3
    rows = ["111", "110", "110", "001", "001", "?11"]  # the last waits for staff
    papers = [mark_paper(items, {i: (c, None) for i, c in enumerate(row)}, {}, ()) for row in rows]
    first, last = question_statistics(papers, 0), question_statistics(papers, 2)
    assert (first.mean, first.discrimination) == pytest.approx((0.6, 6**-0.5))
    assert last.discrimination == pytest.approx(-2 / 3)


def test_nobody_is_asked_about_a_question_that_the_course_skips(open_room, school, edit, tmp_path):
    room = open_room(top="term: {sittings: {quiz: {title: A quiz, topics: [hw1], questions: 2}}}")
    edit(school.root / "grading.yml", "functions: [variance]", "functions: [variance], dropped: true")
    room.open()
    assert models.Sitting.objects.get().problems == ["hw1/mean", "hw1/mean"]
    page = room.get("ada", "/course/quizzes/list").text
    assert "A mean" in page and "A variance" not in page
    assert write_quiz([room.term.course.assignment("hw1")], 1, tmp_path / "quiz") == 1
