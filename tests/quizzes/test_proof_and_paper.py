import csv
import zipfile
from collections import Counter
from statistics import mean, pvariance

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from autograder.authoring.scaffold.origins import source_paths
from autograder.authoring.verify.problems import prove_problems
from autograder.bundle.build import build_bundle
from autograder.cli import main
from autograder.course import Course
from autograder.quizzes.bank import Bank, generator
from autograder.services.term_course import course_files


def proof(root):
    return prove_problems(Course.open(root).assignment("toy"), draws=40)


def test_sound_problems_pass(toy_root, write_problems):
    write_problems(toy_root)
    assert (proof(toy_root).problems, proof(toy_root).held["problems"]) == ([], 2)


def test_problems_of_questions_that_are_not_graded_are_no_fault(toy_root, write_problems, edit):
    write_problems(toy_root)
    one = prove_problems(Course.open(toy_root).assignment("toy").narrowed("mean"), draws=40)
    assert (one.problems, one.held["problems"]) == ([], 1)
    edit(toy_root / "grading.yml", "functions: [variance]", "functions: [variance]\n        dropped: true")
    assert proof(toy_root).problems == []


@pytest.mark.parametrize(
    "old, new, said",
    [
        ("1, 30, 4", "5, 5, 4", "gives 100% to someone who always answers 5"),
        ("1, 30, 4", "1, 30, 1", '"Your result matches the sum." gives the right answer'),
        ("sum_for_mean", "sum_for_men", "names no known mistake: 'sum_for_men'"),
        ("mean of $@x$", "mean of $@y$", "mean fails with KeyError: 'y'"),
        ("ref.mean(x), locals()", "ref.mean(x), locals(), decimals=0", "a whole number is asked for"),
        ("ref.mean(x)", "ref.mean(x) * float('nan')", "its answer is"),
        ("(rng, 1, 30, 4", "(__import__('numpy').random.default_rng(), 1, 999, 4", "from rng"),
        ("ref.mean(x)", "ref.mean(x.__isub__(1))", "read-only"),
    ],
)
def test_a_faulty_problem_is_named(toy_root, write_problems, old, new, said):
    write_problems(toy_root, "toy", old, new)
    (problem,) = proof(toy_root).problems
    assert said in problem and "toy.py" in problem


def test_a_choice_cannot_be_told_by_its_size_though_its_mistake_is_always_larger(toy_root, write_problems):
    write_problems(toy_root, "toy", "ref.mean(x), locals()", "ref.mean(x), locals(), as_choice=True")
    bank, ranks = Bank(Course.open(toy_root).assignment("toy")), Counter()
    for item in (bank.draw("mean", generator(number)) for number in range(200)):
        sizes = [float(text.strip("$")) for text in item.prompt.options]
        ranks[sorted(set(sizes)).index(right := sizes[int(item.answer[0])])] += 1
        assert [sizes[int(slip.answer[0])] for slip in item.slips] == [4 * right] * (right < max(sizes))
    assert len(ranks) == 4 and max(ranks.values()) < 70


def test_a_tie_shows_as_right_solutions_that_disagree(toy_root, write_problems):
    write_problems(toy_root, "toy", "ref.mean(x)", "ref.mean(x) + ref.best([1, 1])")
    solution = toy_root / "solutions" / "toy.py"
    solution.write_text(solution.read_text() + "\nbest = np.argmax\n")
    (other := toy_root / "solutions/alternatives/toy/last.py").parent.mkdir(parents=True, exist_ok=True)
    other.write_text(solution.read_text() + "best = lambda x: len(x) - 1 - np.argmax(x[::-1])\n")
    assert any("has a tie" in problem and "last.py" in problem for problem in proof(toy_root).problems)


def test_the_key_answers_the_printed_copies(toy_root, write_problems, tmp_path):
    def quiz(*more):
        arguments = ["--course", toy_root, "quiz", "toy", "--copies", 3, "--out", tmp_path / "quiz", *more]
        return CliRunner().invoke(main, list(map(str, arguments)))

    assert "toy has no hand problems" in quiz().output
    write_problems(toy_root)
    assert "3 copies of 2 problems" in quiz().output
    page, key = ((tmp_path / "quiz" / name).read_text() for name in ("print.html", "key.csv"))
    drawn = [
        [n.text for n in math.select("mn")] for math in BeautifulSoup(page, "html.parser").select("math")
    ]
    rows = list(csv.DictReader(key.splitlines()))
    assert [(r["copy"], r["problem"]) for r in rows] == [
        (c, p) for c in "123" for p in ("toy/mean", "toy/variance")
    ]
    for row, numbers, work in zip(rows, drawn, [mean, pvariance] * 3, strict=True):
        assert float(row["answer"]) == work(list(map(int, numbers)))
    assert len(set(map(tuple, drawn))) == 6 and "WORKED" not in page and "Your result" not in page
    assert "WORKED" in (tmp_path / "quiz" / "key.html").read_text()
    for more, is_same in [((), True), (("--seed", "make-up"), False)]:
        quiz(*more)
        assert ((tmp_path / "quiz" / "key.csv").read_text() == key) == is_same


def test_problems_go_with_the_course_and_not_to_students(toy_root, write_problems, tmp_path):
    write_problems(toy_root)
    toy = Course.open(toy_root).assignment("toy")
    assert toy.problems_path in source_paths(toy) and toy.problems_path in course_files(toy)
    with zipfile.ZipFile(build_bundle(toy, tmp_path)) as bundle:
        assert not any(b"WORKED" in bundle.read(name) for name in bundle.namelist())
