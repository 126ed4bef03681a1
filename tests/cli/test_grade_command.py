"""`mlcourse grade`, from the command line to the output folder."""

import json

import pytest


@pytest.fixture
def grade(mlcourse, toy_root, submissions, tmp_path):
    def run(*options, path=submissions, out=tmp_path / "out", **more):
        return mlcourse("--course", toy_root, "grade", "toy", path, "--out", out, *options, **more)

    return run


@pytest.mark.slow
def test_everyone_gets_a_row_and_pages_and_hidden_detail_waits_for_release(
    grade, grades, toy_class, tmp_path
):
    out = tmp_path / "out"
    done = grade("--jobs", 2)
    rows = grades(out)
    assert {name: float(row["score"]) for name, row in rows.items()} == {
        n: s for n, (_, s) in toy_class.items()
    }
    assert rows["empty"]["status"] == "empty"
    assert "5 graded now" in done.stdout
    assert (out / "report.html").is_file()
    pages = list((out / "students").glob("*/*"))
    assert len(pages) == 10
    assert not [page for page in pages if "SECRET" in page.read_text()]
    feedback = (out / "students" / "sums" / "feedback.html").read_text()
    assert "Your result matches the sum." in feedback
    assert "75 points are still hidden" in feedback

    assert "0 graded now, 5 unchanged" in grade("--release").stdout
    assert "SECRET" in (out / "students" / "sums" / "feedback.html").read_text()
    results = json.loads((out / "students" / "sums" / "results.json").read_text())
    assert results["score"] == 60
    assert results["extra_data"]["format_version"] == 1
    assert results["tests"][0]["extra_data"]["diagnosis"] == [{"mistake": "sum_for_mean", "function": "mean"}]
    assert results["tests"][1]["extra_data"]["stand_ins"] == ["mean"]

    grade()
    assert "SECRET" in (out / "students" / "sums" / "feedback.html").read_text()
    grade("--no-release")
    assert "SECRET" not in (out / "students" / "sums" / "feedback.html").read_text()


@pytest.mark.exhaustive
def test_one_file_is_one_student(grade, grades, submissions, tmp_path):
    grade(path=submissions / "sums" / "toy.py")
    assert [float(row["score"]) for row in grades(tmp_path / "out").values()] == [60]


@pytest.mark.exhaustive
def test_grades_do_not_depend_on_jobs_or_confinement(grade, tmp_path):
    grade("--jobs", 3)
    done = grade("--jobs", 1, out=tmp_path / "other", env={"MLCOURSE_CONFINEMENT": "unconfined"})
    assert "not confined" in done.stderr
    assert (tmp_path / "other" / "grades.csv").read_bytes() == (tmp_path / "out" / "grades.csv").read_bytes()


def test_names_and_output_stay_text_in_feedback(grade, right, tmp_path):
    (path := tmp_path / "one" / "<b>x.py").parent.mkdir()
    path.write_text(f"{right}\n\ndef mean(X):\n    print('<script>alert(1)</script>')\n")
    grade(path=path)
    (page,) = (tmp_path / "out" / "students").glob("*/feedback.html")
    assert "&lt;script&gt;alert(1)" in page.read_text()
    assert "<script" not in page.read_text()
    assert "<b>" not in page.read_text()


@pytest.mark.exhaustive
def test_a_broken_check_is_a_grader_error_and_not_a_silent_zero(grade, grades, edit, toy_root, tmp_path):
    edit(toy_root / "assignments/toy/test_hidden.py", "reference.variance(X)", "reference.variance(X) + typo")
    assert "test_spread__tall" in grade().stderr
    assert grades(tmp_path / "out")["right"]["status"] == "grader error"


@pytest.mark.exhaustive
def test_replay_shows_a_hidden_checks_inputs_and_both_answers(grade, mlcourse, toy_root, tmp_path):
    grade()
    text = mlcourse("--course", toy_root, "replay", tmp_path / "out", "sums", "test_mean__tall").stdout
    for part in (
        "size=(17, 3)",
        "X = array([[77",
        "The student returned:\narray([132",
        "The reference returns",
    ):
        assert part in text
    refusal = mlcourse("--course", toy_root, "replay", tmp_path / "out", "sum", check=False)
    assert "Did you mean 'sums'?" in refusal.stderr


def test_help_imports_nothing_heavy(mlcourse):
    imported = mlcourse("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "click" in imported
    assert not [name for name in ("numpy", "otter", "pydantic", "rich") if f" {name}\n" in imported]


@pytest.mark.exhaustive
def test_the_terminal_tells_of_flagged_rows(grade, submissions, tmp_path):
    (submissions / "empty" / "toy.py").rename(submissions / "empty" / "report.pdf")
    (roster := tmp_path / "roster.csv").write_text("id\nright\nsums\nloops\nexits\nempty\n")
    assert "need a human, listed first in the report: 1\n" in grade("--roster", roster).stdout
