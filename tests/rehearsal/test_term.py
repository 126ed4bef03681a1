"""One term, run as its people would run it: by commands and pages, with nothing imported from the package."""

import io
import re
import subprocess
import sys
import zipfile
from datetime import timedelta

import pytest

from . import expected, papers, script
from .script import DAY_3, EARLY, HAND_INS, STUDENTS, TOO_LATE, at, name_of
from .stage import Browser, Stage, wait_for

pytestmark = [pytest.mark.exhaustive, pytest.mark.postgresql]
PASSWORD = "a synthetic passphrase"
STAFF = {"prof": "instructor", "tam": "ta", "mark": "marker"}


def test_a_whole_term(needs_confinement, postgresql, tmp_path):
    term = Rehearsal(tmp_path, script.START)
    try:
        term.set_up_the_course()
        term.take_pac_on_the_site()
        term.mark_and_release_pac()
        term.answer_regrade_requests()
        term.fix_the_check()
        term.take_linear_from_the_lms()
        term.move_to_postgresql(postgresql)
        term.take_the_lab()
        term.hold_the_quiz()
        term.total_the_term()
        term.start_the_next_term()
    finally:
        term.stop()
    assert not re.search("Traceback|failed|Internal Server Error", term.log.read_text())


class Rehearsal(Stage):
    def __init__(self, folder, now):
        super().__init__(folder, now)
        self.course, self.term = folder / "course", folder / "winter"
        self.checks = self.course / "assignments/pac/test_hidden.py"
        self.people, self.to_come = {}, [one for one in HAND_INS if one.via != "lms"]

    # The steps

    def set_up_the_course(self):
        self.run("init", "course", "pac", "linear", cwd=".")
        papers.write_lab(self.course / "lab.ipynb")
        self.run("import", "lab.ipynb", "--id", "lab")
        papers.set_policy(self.course / "grading.yml")
        self.checks.write_text(self.checks.read_text() + papers.FAULTY_CHECK)
        self.invite_staff(self.serve(self.term))
        self.invite([id for id in STUDENTS if id != script.JOINS_LATE])
        self.people["ada"].submit("[name=password]", password=PASSWORD)
        self.token = (
            self.people["ada"].open("/account").submit("[action$=token]").page.select_one("#token").text
        )
        self.standing = [(id, days, "", "") for id, days in script.STANDING_EXTENSIONS.items()]
        self.standing += [(id, "", days, "") for id, days in script.EXTRA_SLIP_DAYS.items()]
        self.write_standing()

    def take_pac_on_the_site(self):
        self.start("pac")
        self.student_page("pac", "hal").submit("[action$=extend]", when=script.EXTENSIONS["hal", "pac"])
        self.student_page("pac", "ivy").submit("[action$=extend]", when=script.EXTENSIONS["ivy", "pac"])
        self.go_to(at("pac", TOO_LATE))
        self.invite([script.JOINS_LATE])
        self.standing.append((script.JOINS_LATE, "", "", f"{self.now:%Y-%m-%d}"))
        self.write_standing()
        people = self.people["tam"].open(f"/people?search={name_of(script.DROPS)}")
        people.submit("[name=dropped]")
        assert (
            self.people[script.DROPS].session.get(f"{self.url}/course/pac/").url != f"{self.url}/course/pac/"
        )

    def mark_and_release_pac(self):
        self.wait_for_grades("pac")
        self.mark()
        page = self.people["quin"].open("/course/pac/").click("Attempt 1")
        assert "Public checks" in page.text and "two hypotheses that tie" not in page.text
        self.release("pac")
        assert "42 of 44" in self.people["quin"].open("/course/pac/").text
        assert "(hidden)" not in self.people["ivy"].open("/course/pac/").click("Attempt 1").text
        self.go_to(at("linear", EARLY))  # Ivy hands in again
        self.wait_for_grades("pac")
        assert self.grades("pac")["ivy"]["score"] == ""
        self.mark()

    def answer_regrade_requests(self):
        asker, item = script.REGRADED
        self.people[asker].open("/course/pac/").submit("[value=bayes_optimal]", text="See the threshold.")
        self.people["quin"].open("/course/pac/").submit("[value=erm]", text="Any minimiser is right.")
        assert not self.people["mark"].open("/regrades").link("pac: erm")
        page = self.people["mark"].click("pac: bayes_optimal")
        boxes = page.page.select("[name=items]")
        boxes[item]["checked"] = ""
        page.submit("[name=reply]", reply="So it is.")
        self.people["tam"].open("/regrades").click("pac: erm").submit(
            "[name=reply]", points=7, reply="Half back."
        )
        for id in script.group_of(asker, "pac"):
            assert "The score went from 6 to 8. So it is." in self.people[id].open("/course/pac/").text
        assert "43 of 44" in self.people["quin"].open("/course/pac/").text

    def fix_the_check(self):
        self.checks.write_text(self.checks.read_text().replace("index in [0]", "index in [0, 1]"))
        self.wait_for_grades("pac")
        assert "Held for review" in self.people["quin"].open("/course/pac/").text
        self.student_page("pac", "quin").submit("[action$=withdraw]:has([name=flag])")
        assert "44 of 44" in self.people["quin"].open("/course/pac/").text

    def take_linear_from_the_lms(self):
        self.student_page("linear", script.EXCUSED[0]).submit("[action$=excuse]")
        self.centre = papers.write_grade_centre(self.folder / "centre.csv")
        for hours, roster in ((DAY_3, ["--roster", self.centre]), (TOO_LATE + 1, [])):
            self.go_to(at("linear", hours))
            so_far = [one for one in HAND_INS if one.via == "lms" and one.at <= self.now]
            download = papers.write_download(self.folder / f"linear-{hours}.zip", so_far)
            self.run("grade", "linear", download, "--out", self.term / "linear", "--jobs", 1, *roster)
        self.release("linear")

    def move_to_postgresql(self, url):
        self.start("lab")
        self.people["tam"].open("/sittings").click("The quiz").submit("[action$=draw]")
        self.go_to(at("lab", EARLY))
        self.run("backup", self.term, "--out", self.folder / "backup.zip")  # with hand-ins still in the queue
        self.stop()
        before = self.written_grades()
        self.env["MLCOURSE_DATABASE_URL"], self.term = url, self.folder / "restored"
        self.run("restore", self.folder / "backup.zip", self.term)
        assert not (self.term / "staff/term.sqlite").exists()
        assert self.written_grades() == before
        owner = self.serve(self.term)
        ada = self.people["ada"].open("/course/").submit("[name=password]", id="ada", password=PASSWORD)
        assert "44 of 44" in ada.text
        self.invite_staff(owner)
        self.invite([id for id in STUDENTS if id not in ("ada", script.DROPS)])

    def take_the_lab(self):
        self.go_to(at("lab", TOO_LATE))
        self.wait_for_grades("lab")
        self.release("lab")

    def hold_the_quiz(self):
        room = self.people["tam"]
        wait_for(
            lambda: "still to get" not in room.open("/sittings/quiz").text, "the questions on their code"
        )
        code = room.submit("[value=open]").page.select_one("#code").text
        keys = {
            paper.bdi.text: [key.text for key in paper.select(".answer > p:first-child strong")]
            for paper in room.click("Their key").page.select("article")
        }
        for id, right in script.QUIZ.items():
            page = self.people[id].open("/course/quizzes/sittings/quiz").submit("[name=code]", code=code)
            page.submit("[name=finish]", **{f"answer-{position}": keys[id][position] for position in right})
            assert "You have finished." in page.text, page.text
        room.open("/sittings/quiz").submit(f"[action$='questions/{script.QUIZ_DROPPED}'] button")
        room.click(name_of(script.QUIZ_ABSENT)).submit("[value=score]", score=0)
        room.click("The quiz").click(name_of(script.QUIZ_EXCUSED)).submit("[value=excuse]")
        room.open("/sittings/quiz").submit("[value=shut]")
        self.people["prof"].open("/sittings/quiz").submit("[name=released]")

    def total_the_term(self):
        papers.write_sheet(self.term / "exam.csv", ["id", "exam"], script.EXAM.items())
        wait_for(lambda: self.grades("lab")["mo"]["score"], "the site to see that nothing was handed in")
        self.check_the_sheet()
        self.run("export", "blackboard", self.term, self.centre, "--column", "Course total")
        exported = {
            row["Username"]: float(row.popitem()[1])
            for row in papers.read_sheet(self.term / "blackboard-import.csv")
        }
        totals = {id: expected.row(id)["total"] for id in STUDENTS if id != script.DROPS}
        assert exported == pytest.approx(totals, abs=0.0051)
        for id in (id for id in script.NAMED if id != script.DROPS):
            row, home = expected.row(id), self.people[id].open("/course/").text
            left = expected.SLIP_DAYS + script.EXTRA_SLIP_DAYS.get(id, 0) - row["slip_days_used"]
            shown = [float(score) for score in re.findall(r"([\d.]+) of \d+", home)]
            assert shown == pytest.approx(
                [row[name] for name in script.DUE if row[name] is not None], abs=0.0051
            )
            assert f" {left} slip day" in home, (id, home)

    def start_the_next_term(self):
        self.stop()
        self.run("reschedule", "2027-09-24", "--new-seed")
        self.set_clock(script.START + timedelta(days=203))
        self.check_the_sheet()
        last_term, self.term = self.term, self.folder / "autumn"
        self.run(
            "grade",
            "linear",
            self.folder / f"linear-{DAY_3}.zip",
            "--out",
            last_term / "linear",
            succeeds=False,
        )
        self.serve(self.term)
        self.invite(["mo"])
        home = self.people["mo"].open("/course/").text
        assert "3 slip days left" in home and "24 Sep" in home and home.count("Opens") == 2, home

    # What they have in common

    def invite_staff(self, owner):
        for id, role in STAFF.items():
            owner.open("/people").submit("form:has([name=id])", id=id, name=name_of(id), role=role)
            self.welcome(id, owner.page.select_one("input[readonly]")["value"])

    def invite(self, ids):
        roster, links = papers.write_class_list(self.folder / "class.csv", ids), self.folder / "links.csv"
        links.unlink(missing_ok=True)
        self.run("invite", self.term, "--roster", roster, "--out", links)
        for row in papers.read_sheet(links):
            self.welcome(row["student"], row["link"])

    def welcome(self, id, link):
        self.people[id] = Browser(self.url).open(link).submit("form[data-posts-itself]")

    def write_standing(self):
        header = ["student", "extension", "extra_slip_days", "added"]
        papers.write_sheet(self.term / "standing.csv", header, self.standing)

    def start(self, assignment):
        """Has the handout fetched, and the groups formed."""
        ada, address = self.people["ada"], f"/course/{assignment}/"
        wait_for(lambda: ada.open("/course/").page.select(f"[href^='{address}'][href$=zip]"), "the handout")
        handout = ada.fetch(ada.open(address).link("Download the files")).content
        zipfile.ZipFile(io.BytesIO(handout)).extractall(self.folder / "laptop" / assignment)
        for first, second in script.GROUPS[assignment]:
            code = self.people[first].open(address).submit("[value=start]").page.select_one(".secret").text
            assert name_of(first) in self.people[second].open(address).submit("[value=join]", code=code).text

    def go_to(self, time):
        """Lets time pass, and the students hand in."""
        while self.to_come and self.to_come[0].at <= time:
            if (one := self.to_come.pop(0)).at != self.now:
                self.set_clock(one.at)
            self.hand_in(one)
        if time != self.now:
            self.set_clock(time)

    def hand_in(self, one):
        laptop = self.folder / "laptop" / one.assignment
        files = papers.files_of(one, laptop)
        if one.via == "terminal":
            folder = next(laptop.rglob("check.py")).parent
            for name, text in files.items():
                (folder / name).write_text(text)
            env = self.env | {"MLCOURSE_TOKEN": self.token, "no_proxy": "127.0.0.1"}
            subprocess.run([sys.executable, "check.py", "--submit"], cwd=folder, env=env, check=True)
            return
        page = self.people[one.student].open(f"/course/{one.assignment}/")
        if expected.days_late(one.student, one) > expected.CUTOFF_DAYS:
            assert "The last day for late work has passed." in page.text and not page.page.select("#hand-in")
        else:
            assert "is handed in" in page.submit("#hand-in", [("files", file) for file in files.items()]).text

    def student_page(self, assignment, id):
        return self.people["tam"].open(f"/a/{assignment}/students").click(name_of(id))

    def written_grades(self):
        self.run("term", self.term)
        return [papers.read_sheet(self.term / name / "grades.csv") for name in ("pac", "linear")]

    def grades(self, assignment):
        path = self.folder / "grades.csv"
        path.write_bytes(self.people["prof"].fetch(f"/a/{assignment}/export/grades.csv").content)
        return {row["student"]: row for row in papers.read_sheet(path)}

    def wait_for_grades(self, assignment):
        def is_done():
            return all(row["status"] != "not graded" for row in self.grades(assignment).values())

        wait_for(is_done, f"{assignment} to be graded")

    def mark(self):
        """Gives each answer the rubric's items for the steps that it has. Identical answers go together."""
        page = self.people["mark"]
        while page.open("/a/pac/written/bayes_optimal/next").page.select("#answer"):
            answer = page.page.select_one("#answer .prose").text
            page.submit("#none")
            for item, button in enumerate(page.page.select("button.choice[id^=item-]")):
                if f"Step {item + 1} holds" in answer:
                    page.submit(f"#{button['id']}")

    def release(self, assignment):
        self.people["prof"].open(f"/a/{assignment}/release").submit("[name=released]")

    def check_the_sheet(self):
        self.run("term", self.term)
        sheet = {row["student"]: row for row in papers.read_sheet(self.term / "term.csv")}
        assert sheet.keys() == set(STUDENTS)
        wrong = {}
        for id, row in sheet.items():
            wanted = expected.row(id)
            found = {
                name: (row[name] if name == "letter" else float(row[name])) if row[name] else None
                for name in wanted
            }
            if found != pytest.approx(wanted, abs=0.001):
                wrong[id] = wanted, row
        assert not wrong, "\n".join(map(str, wrong.items()))
