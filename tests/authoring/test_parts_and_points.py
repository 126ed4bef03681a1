import json
import subprocess
import sys

import pytest

from autograder.authoring.sources import TEMPLATES, lay_out, portable, supporting_files
from autograder.authoring.tasks import how_to, task_table
from autograder.authoring.verify.run import verify
from autograder.course.suite import read_suite
from autograder.course.work import Work
from autograder.errors import CourseError
from autograder.grading.diagnosis.hints import handout_manifest
from autograder.grading.grader import Grader
from autograder.reports.gradescope import results_json

PARTS = "parts: {code: 50, reasoning: 15, challenge: 10, written: 25}"
CONFIG = """
    points: 100
    questions:
      double: {title: Doubling, points: 100, functions: [double]}
      half: {title: Halving, points: 0, functions: [half]}
      bonus: {title: Tripling, points: 5, extra_credit: true, functions: [triple]}
      skew: {title: A skewed sample, part: reasoning, kind: answer, points: 2, functions: [skewed]}
      count: {title: A count, part: reasoning, kind: answer, points: 1, functions: [sign]}
      guess: {title: A guess, part: challenge, points: 1, functions: [guess],
              measure: {name: error, baseline: 2, target: 1}}
    written: {a: {title: A}, b: {title: B}, c: {title: C}}
"""
BODIES = {
    "double(x)": "2 * x",
    "half(x)": "x / 2",
    "triple(x)": "3 * x",
    "skewed()": "[0, 0, 9]",
    "sign()": "1",
    "guess()": "7.5",
}
SOLUTION = "".join(
    f"def {head}:\n    # BEGIN SOLUTION\n    return {body}\n    # END SOLUTION\n\n"
    for head, body in BODIES.items()
)
PUBLIC = """
    @pytest.mark.parametrize("x, y", [(2, 4), (3, 6)])
    def test_double__small(student, x, y):
        close(student.double(x), y)

    @weight(3)
    def test_double__negative(student):
        close(student.double(-1), -2)

    def test_half__four(student):
        close(student.half(4), 2)

    def test_bonus__two(student):
        close(student.triple(2), 6)

    def test_skew__form(student):
        array(student.skewed(), (3,))

    def test_count__form(student):
        number(student.sign())

    def test_guess__form(student):
        number(student.guess())
"""
HIDDEN = """
    def test_double__any(student, rng):
        close(student.double(x := rng.normal()), 2 * x)

    def test_half__any(student, rng):
        close(student.half(x := rng.normal()), x / 2)

    def test_bonus__any(student, rng):
        close(student.triple(x := rng.normal()), 3 * x)

    def test_skew__mean_above_median(student):
        sample = array(student.skewed(), (3,))
        require(sample.mean() > np.median(sample), "The mean is not above the median.")

    def test_count__value(student):
        equal(student.sign(), 1)

    def test_guess__error(student):
        return abs(number(student.guess()) - 7)
"""
MISTAKES = """
    @mistake("skewed", "That is symmetric.")
    def symmetric():
        return [1, 2, 3]

    @alternative("skewed")
    def other():
        return (1, 2, 30)

    @fake("sign")
    def negative():
        return -1
"""


@pytest.fixture(scope="module")
def make(write_course):
    def course(course=PARTS, config=CONFIG, public=PUBLIC, hidden=HIDDEN, mistakes=MISTAKES):
        return write_course(config, SOLUTION, public, hidden, mistakes, course)

    return course


def worth(assignment):
    return {name: q.points for name, q in (assignment.questions | assignment.written).items()}


def test_parts_share_the_points_and_leave_no_remainder(make):
    assignment = make()
    expected = {"double": 50, "half": 0, "bonus": 5, "skew": 10, "count": 5, "guess": 10}
    assert worth(assignment) == expected | {"a": 8.3333, "b": 8.3334, "c": 8.3333}
    assert assignment.max_score == 100


def test_without_parts_the_rest_is_practice(make):
    assignment = make(course="")
    assert worth(assignment) == {"double": 100, "half": 0, "bonus": 5, "a": 0, "b": 0, "c": 0}
    assert (
        "| 4 | `skew` | A skewed sample | reasoning | `skewed` (a short answer) | practice |"
        in task_table(assignment)
    )
    assert "lower is better" in how_to(assignment)


def test_an_assignments_own_parts_win_and_a_dropped_question_lowers_the_total(make):
    config = (
        CONFIG.replace("points: 2,", "points: 2, dropped: true,") + "    parts: {code: 70, reasoning: 30}"
    )
    assignment = make(config=config)
    assert (worth(assignment)["count"], assignment.max_score) == (10, 80)
    assert "guess" not in assignment.questions


def test_the_share_of_a_missing_part_goes_to_the_others(make):
    assignment = make(config=CONFIG.partition("    written")[0])
    assert worth(assignment)["guess"] == pytest.approx(100 * 10 / 75, abs=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"course": "parts: {code: 50, written: 25}"}, "yml:3: parts: .*add up to 75"),
        ({"course": "parts: {code: 50, writen: 50}"}, "Did you mean 'written'"),
        ({"config": CONFIG.replace("baseline: 2", "baseline: 1")}, "baseline equals the target"),
        ({"config": CONFIG.partition("    written")[0] + f"    {PARTS}"}, "no question .* 'written'"),
        ({"hidden": HIDDEN + "\n    def test_guess__again(student): pass"}, "has one hidden check"),
        ({"hidden": HIDDEN + "\n    undefined"}, r"test_hidden.py:24: NameError"),
    ],
)
def test_a_fault_is_named(make, change, message):
    with pytest.raises(CourseError, match=message):
        read_suite(make(**change))


def test_weights_cases_and_form_checks_set_each_checks_points(make):
    points = read_suite(make(course=f"{PARTS}\nhidden_share: 0.5")).points
    assert points["test_double__small[2-4]"] == points["test_double__small[3-6]"] == 25 / 8
    assert points["test_double__negative"] == 25 * 3 / 4
    assert (points["test_skew__form"], points["test_skew__mean_above_median"]) == (0, 10)


@pytest.mark.parametrize(("share", "advised"), [(0, True), (0.5, True), (0.7, False), (1, False)])
def test_any_hidden_share_is_allowed_and_a_low_one_draws_advice(make, share, advised):
    assignment = make(course=f"hidden_share: {share}")
    assert read_suite(assignment).points["test_double__any"] == 100 * share
    assert bool(assignment.advice()) == advised


def test_a_measure_earns_points_between_baseline_and_target(make):
    assignment = make()
    with Grader(assignment, "seed") as grader:
        assert grader.grade(Work(grader.code(SOLUTION))).score == 80
        for guess, score in [("8.25", 7.5), ("20", 0), ("float('nan')", 0)]:
            result = grader.grade(Work(grader.code(SOLUTION.replace("7.5", guess))))
            assert (result.status, result.questions["guess"].score) == ("graded", score)
            shown = results_json(Work(None), result, score, released=True, held=False)["tests"]
            assert f"failed ({score} of " in next(t["output"] for t in shown if t["name"] == "guess")


def test_a_passed_form_check_gives_no_verdict_before_release(make):
    with Grader(make(), "seed") as grader:
        result = grader.grade(Work(grader.code(SOLUTION.replace("[0, 0, 9]", "[1, 2, 3]"))))
    shown = results_json(Work(None), result, None, released=False, held=False)["tests"]
    warned = [test["name"] for test in shown if "does not show that the answer is right" in test["output"]]
    assert "A skewed sample (public checks)" in warned and "A count (public checks)" in warned
    assert "Doubling (public checks)" not in warned


def test_an_error_in_a_check_names_its_file_and_line(make):
    with Grader(make(hidden=HIDDEN.replace("equal(student.sign(), 1)", "student.sign()[0]")), "") as grader:
        message = grader.warm_up()["test_count__value"]
    assert "test_hidden.py:19: TypeError" in message.splitlines()[0]


def problems(assignment):
    ((_, found),) = verify([assignment], seeds=1, jobs=1, answers=True, mutants=True, wrong_on_all_seeds=True)
    return found


@pytest.mark.exhaustive
def test_verify_proves_practice_questions_and_spends_no_mutant_on_them(make):
    found = problems(make(course=""))
    assert found.problems == []
    assert (found.tried["mistakes"], found.tried["mutants"]) == (1, 9)


def test_verify_of_one_question_wants_a_near_miss_and_an_unlike_answer(make):
    same = MISTAKES.replace("(1, 2, 30)", "(0, 0, 9.0)").replace("[1, 2, 3]", "[1, 2]")
    text = "\n".join(problems(make(mistakes=same).narrowed("skew")).problems)
    assert "'skew' has no near miss" in text and "unlike the reference's" in text


@pytest.mark.exhaustive
def test_the_laptop_checks_only_the_form_and_does_not_wait_for_practice(make, tmp_path):
    assignment = make(course="")
    manifest = handout_manifest(assignment.with_practice())
    assert not any(json.loads(manifest)["mistakes"].values())
    files = supporting_files(assignment) | {
        "checkkit/course.json": manifest.encode(),
        "check.py": (TEMPLATES / "check.py.txt").read_bytes(),
        "conftest.py": (TEMPLATES / "conftest.py.txt").read_bytes(),
        "test_public.py": portable(assignment.check_paths[0].read_text()),
        "hw.py": SOLUTION.replace("[0, 0, 9]", "[1, 2, 3]").replace("def sign", "def other").encode(),
    }
    lay_out(files, tmp_path)
    done = subprocess.run([sys.executable, "check.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "75 points are still hidden" in done.stdout
    assert "4. skew form is ok 1/1 - practice" in " ".join(done.stdout.split())
    (tmp_path / "hw.py").write_text(SOLUTION.replace("2 * x", "x * x"))
    command = [sys.executable, "-m", "pytest", "test_public.py::test_double__small[3-6]"]
    assert "expected 6" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
