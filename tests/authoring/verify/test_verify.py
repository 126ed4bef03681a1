import pytest

from autograder.authoring.verify.mutants import mutants
from autograder.authoring.verify.run import verify
from autograder.authoring.verify.trial_grader import TrialGrader
from autograder.authoring.verify.trials import Trials
from autograder.course import Course
from autograder.errors import CourseError

HIDDEN, MISTAKES = "assignments/toy/test_hidden.py", "solutions/mistakes/toy.py"


def findings(root, seeds=1, answers=True):
    ((_, found),) = verify(Course.open(root).assignments(), seeds, 1, answers, not answers, True)
    return found


@pytest.mark.exhaustive
def test_a_sound_assignment_passes_on_several_seeds(mlcourse, toy):
    output = mlcourse("verify", "--course", toy.course.root, "--seeds", 3).stdout
    row = next(line for line in output.splitlines() if line.startswith("| toy"))
    cells = [cell.strip() for cell in row.split("|")[1:-1]]
    assert cells[:8] == ["toy", "3/3", "1/1", "3/3", "9/9", "3/3", "3/3", "90/90"]
    assert cells[-2:] == ["0", "ok"]


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        (
            HIDDEN,
            "close(student.mean(X), ref",
            "assert type(student.mean(X)) is np.ndarray; (ref",
            "loops.py scores 85",
        ),
        (HIDDEN, "close(student.variance(X), reference.variance(X))", "student.variance(X)", "'None' passes"),
        (HIDDEN, "close(student.variance(X),", "close(student.variance(X)[:],", "itself breaks on the fake"),
        (MISTAKES, "np.sqrt(variance(X))", "variance(X)", "deviation (line 18) loses no point"),
        (MISTAKES, "np.sqrt(variance(X))", "X.var(axis=0, ddof=1)", "does not draw its hint"),
        ("grading.yml", "        depends_on: [mean]\n", "", "also costs spread. List 'mean' under"),
    ],
)
@pytest.mark.exhaustive
def test_each_weakness_is_named(toy_root, edit, file, old, new, problem):
    edit(toy_root / file, old, new)
    assert problem in "\n".join(findings(toy_root).problems)


def test_survivors_are_listed_and_fail_the_command(mlcourse, toy_root, edit):
    edit(toy_root / "solutions/toy.py", "    return np.sum", "    unchecked = 1 + 2\n    return np.sum")
    done = mlcourse("verify", "--course", toy_root, "--only-mutants", check=False)
    assert done.returncode == 1
    assert "survived: solutions/toy.py:9: 1 + 2  ->  1 - 2" in done.stdout


def test_a_harmless_mutant_is_waived_with_a_reason(toy_root, edit):
    edit(toy_root / "solutions/toy.py", "    return np.sum", "    unused = 1\n    return np.sum")
    with (toy_root / MISTAKES).open("a") as file:
        file.write('harmless("mean", "1 -> 2", "Nothing reads it.")\nharmless("mean", "0 -> 1", "Caught.")\n')
    found = findings(toy_root, answers=False)
    assert found.waived == ["solutions/toy.py:9: 1  ->  2. Nothing reads it."]
    assert found.survivors == ["solutions/toy.py:9: unused = 1  ->  dropped  (in mean)"]
    assert "No survivor in mean is '0 -> 1'" in "".join(found.problems)

    edit(toy_root / MISTAKES, '"Caught."', '" "')
    with pytest.raises(CourseError, match="why it is harmless"):
        findings(toy_root, answers=False)


def test_a_mistake_must_fail_in_public_or_say_why_not(toy_root, edit):
    quiet = "variance(X) * (1 + (len(X) > 4))"
    edit(toy_root / MISTAKES, "np.sqrt(variance(X))", quiet)
    edit(toy_root / MISTAKES, 'the sum."', 'the sum.", hidden_only="Outdated."')

    def trials():
        with TrialGrader(Course.open(toy_root).assignment("toy"), "seed") as grader:
            (own := Trials(grader)).mistakes()
        return own.found

    outdated, silent = trials().problems
    assert "sum_for_mean (line 8) fails a public check. Remove its hidden_only" in outdated
    assert "deviation (line 18) passes every public check" in silent

    edit(toy_root / MISTAKES, 'deviation."', 'deviation.", hidden_only="It needs many rows."')
    found = trials()
    assert found.problems == [outdated]
    assert found.waived == ["The mistake deviation (line 18) passes in public. It needs many rows."]


def test_mutants_cover_operators_axes_constants_and_statements(toy):
    changes = {mutant.change.split("  ->  ")[1] for mutant in mutants(toy)}
    assert {"dropped", "np.mean", "1", "3", "X + mean(X)", "np.sum(X, axis=0) * len(X)"} <= changes
