"""What the commands that read an output folder print, and which students they know."""

import shlex

import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.policy.decisions import CLASS, Mark, Rubric, RubricItem, VivaResult
from autograder.quizzes.viva.run import NO_CODE
from autograder.services.decide import decide
from autograder.services.viva import make_viva

ROSTER = "id,email\nann,ann@example.org\nbob,bob@example.org\ncy,cy@example.org\n"


@pytest.fixture
def out(school):
    """Ann has handed in code, Bob only a PDF and Cy nothing, in a folder whose name needs quotes."""
    school.term = school.folder / "Q&A (autumn)"
    school.configure(written=True)
    download = school.write({"ann/hw1.py": school.source(50), "bob/hw1.pdf": "%PDF"})
    school.grade(download, roster=school.file("roster.csv", ROSTER))
    return school.term / "hw1"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments))).output


@pytest.mark.parametrize("command", ["grade hw1 --out", "log", "similar", "term"])
def test_the_last_line_is_a_command_that_can_be_pasted(school, out, command):
    folder = school.term if command == "term" else out
    last = run("--course", school.root, *command.split(), folder).splitlines()[-1]
    assert last.startswith("Next: ") and f'"{folder}"' in last
    assert shlex.split(last.partition("mlcourse ")[2])[1] == str(folder)


def test_export_and_pack_take_the_course_and_end_with_the_next_step(school, out):
    sheet = school.file("canvas.csv", "Student,ID,Section,Work (1)\nPoints Possible,,,100\n,ann,A,\n")
    said = run("export", "canvas", out, sheet, "--course", school.root)
    assert "Warning" in said and said.splitlines()[-1].startswith("Next: import that file in Canvas")
    assert run("pack", out, "--course", school.root).splitlines()[-1].startswith("Next: ")


def test_replay_knows_every_id_and_the_course_that_graded_the_folder(out, mlcourse):
    done = mlcourse("replay", out, "Ann@example.org", "test_mean__tall")
    assert "The student returned" in done.stdout and "Changed since" not in done.stdout
    assert done.stderr.startswith("Next: ")
    assert "cy has handed in nothing" in run("replay", out, "cy")


def test_the_log_shows_rubrics_and_notes_in_words(school, out):
    book = school.book()
    decide(
        book,
        CLASS,
        Rubric("why", 5, [RubricItem("1", 5, "right"), RubricItem("2", -1, "untidy")]),
        author="Sam",
    )
    decide(book, "ann", Mark("why", ["1", "2"]), author="Sam")
    decide(book, "ann", VivaResult("explained their code", "Fine"), author="Sam")
    said = run("log", out)
    assert "out of 5: 1 (+5) right; 2 (-1) untidy." in said and "with rubric items 1, 2." in said
    assert "Viva: explained their code. Fine" in said


def test_a_viva_sample_is_drawn_from_those_with_code(school, out):
    assert [sheet.student for sheet in make_viva(school.book(), sample=2)] == ["ann"]
    assert NO_CODE in run("viva", out, "--student", "bob@example.org")


def test_a_terms_folder_is_refused_where_one_assignments_is_meant(school, out):
    run("term", school.term)
    for command in ("log", "similar", "viva", "pack"):
        assert "is a term's folder" in run(command, school.term)
    assert not (school.term / "feedback.zip").exists()


def test_the_term_tells_of_a_flag_that_holds_nothing_back(school):
    school.configure("late: {cutoff_days: 1}")
    school.grade(school.timed(ann=(50, 30), bob=(50, 0)))
    said = run("term", school.term).splitlines()
    assert "Totals that an open flag may yet change: 1" in said and "mlcourse serve" in said[-1]


@pytest.mark.parametrize("command", ["grade hw1 --out", "term"])
def test_a_name_that_the_terminal_cannot_spell_stops_nothing(school, command):
    roster = school.file("roster.csv", "id,name\nann,Sample 李\n")
    school.grade(school.write({"ann/hw1.py": school.source(50)}), roster=roster)
    folder = school.term if command == "term" else school.term / "hw1"
    arguments = ["--course", str(school.book().assignment.course.root), *command.split(), str(folder)]
    result = CliRunner(charset="cp1252").invoke(main, arguments)
    assert result.exit_code == 0 and "Sample \\u674e" in result.output
