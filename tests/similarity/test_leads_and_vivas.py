"""Leads and vivas in a graded folder: the commands, the files and the app's pages."""

import csv
import json
import re
import shutil
import textwrap

import pytest
from click.testing import CliRunner

from autograder.checkkit.protocol.calls import Call
from autograder.checkkit.protocol.rules import Code
from autograder.cli import main
from autograder.course.work import Work
from autograder.errors import CourseError
from autograder.grading.check_runner import CheckRunner
from autograder.policy.decisions import VivaResult
from autograder.quizzes.viva.examples import Example
from autograder.quizzes.viva.questions import NOTHING_RUNS, TOO_LITTLE, ask
from autograder.services import similarity
from autograder.services.decide import decide
from autograder.services.grade import Options, grade_class
from autograder.services.opening import open_gradebook
from autograder.services.outputs import write_outputs
from autograder.services.viva import kept_sheets, make_viva
from autograder.similarity.profiles import GivenWork
from autograder.similarity.sources import SourceFile, read_source
from benchmarks.disguises import PLAIN, disguised

HOSTILE = "<img src=x onerror=alert(1)>"
LOOPS = f"""import numpy as np

def mean(X):
    total = np.zeros(X.shape[1])  # {HOSTILE}
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            total[j] += X[i][j]
    share = total / max(X.shape[0], 1)
    return np.where(np.isfinite(share), share, 0)

def variance(X):
    gaps = X - np.tile(mean(X), (len(X), 1))
    squares = np.einsum("ij,ik->jk", gaps, gaps)
    return np.clip(np.diag(squares), 0, None) / gaps[:, :1].size

def walk(env, steps, rng):
    rewards = []
    while len(rewards) < steps:
        rewards.append(env.step(int(rng.integers(0, env.n_actions))))
    return np.cumsum([0] + rewards)[-1]
"""
RUNNING = """import numpy as np

def mean(X):
    middle = X[0] * 1.0
    for count, row in enumerate(X[1:], 2):
        middle = middle + (row - middle) / count
    return middle

def variance(X):
    pairs = X[:, None, :] - X[None, :, :]
    spread = (pairs**2).reshape(-1, X.shape[-1]).mean(axis=0)
    if not spread.any():
        return np.zeros_like(spread)
    return np.sqrt(spread / 2) * np.sqrt(0.5 * spread)

def walk(env, steps, rng):
    earned, left = 0, steps
    while left > 0:
        earned, left = earned + env.step(rng.choice(range(env.n_actions))), left - 1
    return earned
"""


@pytest.fixture(scope="module")
def graded(toy, right, tmp_path_factory):
    """Ann and Bob are partners with one file, Cy and Dee are not, and Eve has the reference."""
    root = tmp_path_factory.mktemp("leads")
    copied = disguised(LOOPS, PLAIN, 1, toy.functions)
    sources = {"ann": RUNNING, "bob": RUNNING, "cy": LOOPS, "dee": copied, "eve": right, "fay": ""}
    for student, source in sources.items():
        (root / "class" / student).mkdir(parents=True)
        (root / "class" / student / "toy.py").write_text(source)
    roster = root / "roster.csv"
    roster.write_text(
        f"student,name,group\nann,Ann,G\nbob,Bob,G\ncy,={HOSTILE},\ndee,Zoë,\neve,,\nfay,,\n", "utf-8"
    )
    grade_class(
        "toy",
        root / "class",
        root / "term" / "toy",
        Options(roster=roster, search=False, course=toy.course.root),
    )
    return root / "term" / "toy"


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded.parent, tmp_path / "term") / "toy"


def table(out):
    with (out / "staff" / "similar.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def run(*arguments, fails=False):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(done.exit_code) == fails, done.output
    return done.output


def test_each_student_with_a_lead_has_a_row_and_partners_have_none(graded, grades):
    rows = table(graded)
    assert {id: row["matches"] for id, row in rows.items()} == {
        "cy": "dee",
        "dee": "cy",
        "eve": "solutions/toy.py",
    }
    assert (rows["cy"]["strength"], rows["cy"]["name"], rows["dee"]["name"]) == (
        "1.00",
        f"'={HOSTILE}",
        "Zoë",
    )
    assert grades(graded)["eve"]["score"] == "100"
    for path in graded.glob("students/*/*"):
        assert not re.search("similar|solutions/", path.read_text("utf-8"), re.IGNORECASE)


def test_an_added_folder_is_kept_and_forgotten(out, tmp_path):
    (found := tmp_path / "found").mkdir()
    assert "holds no other output folder" in run("similar", out, "--known", found, fails=True)
    (found / "Chat.MD").write_text(f"Here it is:\r\n\r\n```python\r\n{RUNNING}```\r\n", "utf-8-sig")
    (found / "broken.ipynb").write_text("{")
    said = run("similar", out, "--known", found)
    assert "like found/Chat.MD, open: ann (100%), bob (100%)" in said and "broken.ipynb was left out" in said
    assert "found/Chat.MD" in (out / "report.html").read_text("utf-8")
    found.rename(tmp_path / "moved")
    assert "like found/Chat.MD" in run("similar", out)
    assert "Warning" not in run("similar", out, "--forget", found)
    assert "ann" not in table(out) and len(list(out.glob("staff/pairs/*"))) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("page.txt", RUNNING.replace("    ", "\xa0 \xa0 ").replace("def ", "def\xa0")),
        ("page.md", f"```python\n{RUNNING}```".replace("    ", "\xa0" * 4)),
        ("list.md", "1. Paste this:\n\n" + textwrap.indent(f"```python3\n{RUNNING}```\n", "   ")),
        ("tildes.md", f"```sh\npip install numpy\n```\n\n~~~ Python\n{RUNNING}~~~\n"),
    ],
    ids=["no-break spaces", "in a fence", "in a list", "tildes"],
)
def test_a_source_pasted_from_a_web_page_has_all_of_its_code(toy, tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    work, given = read_source(SourceFile(name, tmp_path / name), toy).work, GivenWork()
    assert given.profile(work, "code").digest == given.profile(Work(Code("", RUNNING)), "code").digest


def test_prose_is_the_same_however_its_letters_are_composed():
    texts = (
        "The naïve fit is the first that differs.",
        "The nai\u0308ve \ufb01t is the \ufb01rst that di\ufb00ers.",
    )
    assert len({GivenWork().profile(Work(None, written=text), "written").digest for text in texts}) == 1


@pytest.mark.parametrize("name", ["found.py", "found.txt"])
def test_a_source_that_is_not_utf8_is_refused_with_the_cause(toy, tmp_path, name):
    (tmp_path / name).write_text(RUNNING, "utf-16")
    with pytest.raises(CourseError, match="Save it as UTF-8"):
        read_source(SourceFile(name, tmp_path / name), toy)


def test_an_earlier_term_named_in_the_course_is_a_source_and_this_one_is_not(out, graded, toy_root):
    shutil.copytree(graded.parent, toy_root / "autumn")
    with (toy_root / "grading.yml").open("a") as file:
        file.write(f"known_sources: [autumn, {json.dumps(str(out.parent))}]\n")
    run("similar", out, "--course", toy_root)
    assert table(out)["bob"]["matches"] == "autumn/toy/ann"
    assert similarity.found_matches(open_gradebook(out)).known < 12


def test_the_search_is_not_run_again_for_the_same_work(out, monkeypatch):
    monkeypatch.setattr(similarity, "find_leads", lambda *_: pytest.fail("searched again"))
    assert similarity.search_class(open_gradebook(out)).leads


def test_a_dismissed_match_stays_dismissed_until_the_work_changes_and_does_not_recur(school, right):
    def names():
        return [each.names for each in similarity.recurring(school.book().term)]

    for id in ("hw1", "hw2"):
        sources = {"cy": LOOPS, "dee": LOOPS.replace("total", "sums"), "eve": RUNNING}
        school.grade(school.write({f"{name}/{id}.py": text for name, text in sources.items()}), id)
    assert names() == [("cy", "dee")]
    leads = similarity.reviewed(book := school.book())
    (lead,) = leads.found.leads
    for student, match in lead.closest.items():
        decide(book, student, similarity.review_of(leads, lead, match, "dismissed", "From the lecture."))
    write_outputs(book, report=True)
    assert (table(book.out)["dee"]["status"], table(book.out)["dee"]["note"]) == (
        "dismissed",
        "From the lecture.",
    )
    assert "From the lecture." in (book.out / "report.html").read_text("utf-8") and names() == []
    school.grade(
        school.write({"cy/hw1.py": LOOPS.replace("max(X.shape[0], 1)", "len(X)"), "eve/hw1.py": RUNNING})
    )
    assert [table(book.out)[id]["status"] for id in ("cy", "dee")] == ["open", "dismissed"]


def test_a_viva_asks_about_each_students_own_code_and_its_questions_and_result_are_kept(out):
    assert "Wrote questions for" in run("viva", out)
    sheets = kept_sheets(book := open_gradebook(out))
    assert sheets["fay"].note == TOO_LITTLE
    assert sheets["ann"].excerpts != sheets["bob"].excerpts
    assert {"change", "why"} < {q.kind for excerpt in sheets["cy"].excerpts for q in excerpt.questions}
    sheet, key = ((out / path).read_text("utf-8") for path in ("viva/sheets/cy.html", "staff/viva-key.html"))
    assert HOSTILE not in sheet + key
    assert "As written" in key and "As written" not in sheet + (out / "viva/print.html").read_text("utf-8")
    result = decide(book, "cy", VivaResult("explained their code", "Clear."))
    run("viva", out, "--student", "dee", "--student", "cy", "--seed", "again")
    assert kept_sheets(book, result.at)["cy"] == sheets["cy"] != kept_sheets(book)["cy"]
    assert kept_sheets(book)["ann"] == sheets["ann"] and "Clear." not in str(book.grade("cy"))


def test_a_sample_is_seeded_and_its_answers_come_from_public_inputs_alone(toy, out, monkeypatch):

    plain, hidden = CheckRunner.run, []
    monkeypatch.setattr(CheckRunner, "run", lambda s, c, p: hidden.append(c.hidden) or plain(s, c, p))
    book = open_gradebook(out)
    viva = make_viva(book, sample=2)
    assert viva == make_viva(book, sample=2) and [sheet.at_random for sheet in viva] == [True, True]
    named = make_viva(book, sample=1, students=["cy"])
    assert "cy" in [sheet.student for sheet in named] and not named[0].at_random
    assert hidden and not any(hidden)
    assert "no student has the id 'zed'" in run("viva", out, "--student", "zed", fails=True)


def test_the_key_holds_what_the_code_does_even_when_that_is_wrong(toy):

    source = "import numpy as np\ndef mean(X):\n    rows = np.array(X) * 2\n"
    source += "    total = rows.sum()\n    return total - 1\n"
    examples = {"mean": [Example("mean", [Call("mean", ([[1, 2, 3]],))])]}
    with CheckRunner(toy, "") as runner:
        asked = [ask(runner, examples, GivenWork(), runner.code(source), seed)[0][0] for seed in "abc"]
        endless = source.replace("    return", "    while True: pass\n    return")
        assert ask(runner, examples, GivenWork(), runner.code(endless), "") == ([], NOTHING_RUNS)
    right = {
        ("shape", 3, ""): "`(1, 3)`",
        ("value", 3, ""): "`[[2, 4, 6]]`",
        ("value", 4, ""): "`12`",
        ("why", 3, ""): "It sets `rows` to `[[2, 4, 6]]`, which line 4 uses.",
        ("why", 4, ""): "It sets `total` to `12`, which line 5 uses.",
    }
    changes = [
        (3, "rows = np.array(X) / 2", 2),
        (3, "rows = np.array(X) * 3", 17),
        (4, "total = rows.mean()", 3),
    ]
    for line, text, result in [*changes, (5, "return total + 1", 13), (5, "return total - 2", 10)]:
        right["change", line, text] = f"It then returns `{result}`. As written, it returns `11`."
    for question in [question for excerpt in asked for question in excerpt.questions]:
        assert question.answer == right[question.kind, question.line, question.changed]
