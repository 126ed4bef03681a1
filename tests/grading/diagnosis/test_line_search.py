"""The search reports the line, never the repair, and changes no score."""

import json
import tomllib
from dataclasses import replace

import pytest

from autograder.checkkit.protocol.rules import Code
from autograder.course.work import Work
from autograder.grading.diagnosis import ranking, rivals, search, suspects, weights
from autograder.grading.grader import Grader
from autograder.policy.disclosure import disclose
from autograder.reports.gradescope import results_json

UNCENTRED = """
def scatter(points):
    count = points.shape[0]
    print("shifting")
    shifted = points - points[0]  # bug
    total = shifted.T @ shifted
    return total / count
"""
BUGS = {
    "an expression of the reference, in other names": UNCENTRED,
    "a spurious term": """
        def scatter(X):
            n = len(X)
            Z = X - np.mean(X, axis=0)
            return np.dot(Z.T, Z) / (n - 1)  # bug
        """,
    "a changed argument": """
        def scatter(X):
            X -= X.mean(axis=0)  # bug
            return X.T @ X / len(X)
        """,
    "a return inside the loop": """
        def position(x, items):
            for i, item in enumerate(items):
                if x <= item:
                    return i
                return len(items)  # bug
        """,
    "an endless loop": """
        def position(x, items):
            i = 0
            while i < len(items) and (items[i] < x):
                i += 0 if x == 4 else 1  # bug
            return i
        """,
    "a missing guard": """
        def position(x, items):
            first = items[0]  # bug
            if x <= first:
                return 0
            return len([item for item in items if item < x])
        """,
    "a result that is thrown away": """
        def scatter(X):
            X - X.mean(axis=0)  # bug
            return X.T @ X / len(X)
        """,
    "names unpacked in the wrong order": """
        def scatter(X):
            D, N = X.shape  # bug
            centred = X - X.sum(axis=0) / N
            return centred.T @ centred / N
        """,
    "two bugs": """
        def position(x, items):
            for i in range(len(items)):
                if x < items[i]:  # bug
                    return i
            return len(items) + 1  # bug
        """,
    "a method": """
        class Scale:
            def fit(self, X):
                self.top = self._sizes(X).max(axis=0)
                return self

            @staticmethod
            def _sizes(X):
                sizes = np.sqrt(X**2 + 1)  # bug
                return sizes
        """,
    "a bug beside a stand-in": """
        def scatter(X):
            raise NotImplementedError
        def spread(X):
            S = scatter(X)
            return np.diag(S).mean()  # bug
        """,
}


def suspect_lines(work, result):
    tests = results_json(work, result, 0, released=True, held=False)["tests"]
    return [line for test in tests for line in test["extra_data"]["suspect_lines"]]


QUICK = ("an expression of the reference, in other names", "a return inside the loop", "a method")


@pytest.mark.parametrize(
    "bug", [bug if bug in QUICK else pytest.param(bug, marks=pytest.mark.exhaustive) for bug in BUGS]
)
def test_the_line_is_found_with_no_mistakes_file(examine, bug):
    work, result, lines = examine(BUGS[bug])
    assert suspect_lines(work, result) == lines


@pytest.mark.exhaustive
def test_a_rewrite_is_no_repair(examine):
    _, result, _ = examine("""
        def spread(X):
            lows = X.min(axis=0)
            highs = X.max(axis=0)
            widths = highs - lows
            longest = widths.max()
            return longest
        """)
    assert result.questions["spread"].score == 0
    assert [line.proof for line in result.questions["spread"].outcome.diagnosis.lines] == ["differs"]


@pytest.mark.exhaustive
def test_a_bug_is_not_blamed_on_a_function_that_only_calls_it(examine):
    work, result, lines = examine("""
        def scatter(X):
            return np.cov(X.T, ddof=position(4, [5, 6]))
        def position(x, items):
            return sum(item < x for item in items) + 1  # bug
        """)
    assert result.questions["scatter"].score == 0
    assert suspect_lines(work, result) == lines


def test_the_line_waits_for_release_and_the_repair_for_ever(examine):
    work, result, (line,) = examine(UNCENTRED)
    assert "mean(" in result.questions["scatter"].outcome.diagnosis.lines[0].repair
    early, late = (json.dumps(results_json(work, result, 0, released, held=False)) for released in (0, 1))
    assert f"Your function passes once line {line} is changed." in late
    assert "passes once" not in early and "77" not in early
    assert "mean(" not in late + repr(disclose(result, True))


def test_nothing_of_a_candidates_run_is_kept(examine):
    _, result, _ = examine("""
        def scatter(X):
            Z = X + 0
            if abs(Z.mean()) < 1e-6:
                print("CEN" + "TRED")
                open("note", "w").write("CEN" + "TRED")
            return Z.T @ Z / len(X)
        def position(x, items):
            raise ValueError(open("note").read())
        """)
    assert result.questions["scatter"].outcome.diagnosis.lines
    assert "CENTRED" not in repr(result)


def test_what_shows_before_release_does_not_depend_on_hidden_checks(examine):
    def early(text):
        return disclose(examine(text)[1], released=False)[1]

    spread = "def spread(X): return X.var(axis=0).mean()\n"
    hidden_bug = "def scatter(X): return np.cov(X.T, ddof=0 if len(X) == 3 else 1)\n"
    assert early(spread).small_case
    assert early(spread) == early(spread + hidden_bug)


def test_it_changes_no_score_and_repeats(examine, hw_grader):
    work, result, _ = examine(UNCENTRED)
    plain = hw_grader.grade(work)
    assert (plain.score, plain.searched, suspect_lines(work, plain)) == (result.score, False, [])
    with Grader(hw_grader.assignment, hw_grader.seed) as another:
        assert another.search(work, plain) == result


def test_with_no_repair_the_line_where_values_part_is_told_and_no_more(examine, monkeypatch):
    monkeypatch.setattr(search, "STEPS", 0)
    work, result, lines = examine("""
        def scatter(X):
            total = np.zeros((X.shape[1], X.shape[1]))
            doubled = X + X
            centred = X - doubled.mean(axis=0) / 2
            total = centred.T @ centred + 1  # bug
            return total / len(X)
        """)
    assert suspect_lines(work, result) == lines
    said = disclose(result, released=True)[0].leads[0]
    assert "was not seen in any right answer" in said and "passes once" not in said


def test_a_fault_in_it_costs_nothing(hw_grader, hw_source, monkeypatch):
    monkeypatch.setattr(search.LineSearch, "find", lambda *arguments: 1 / 0)
    result = hw_grader.grade(Work(hw_grader.code(hw_source(UNCENTRED)[0])), search=True)
    assert (result.status, result.score) == ("graded", 30)
    assert "ZeroDivisionError" in result.questions["scatter"].outcome.diagnosis.fault


def test_a_named_mistake_gets_its_line(graders, right):
    grader = graders["best"]
    result = grader.grade(Work(grader.code(right + "def variance(X): return X.var(axis=0, ddof=1)")), True)
    attempt = result.questions["spread"].outcome
    assert (len(attempt.hints), [line.line for line in attempt.diagnosis.lines]) == (
        1,
        [right.count("\n") + 1],
    )


@pytest.mark.exhaustive
def test_lines_are_told_in_the_students_own_terms(hw_grader, hw_source):
    source = hw_source("")[0] + "# %% cell 7\n# é\ndef spread(é):\r\n    return é.var(axis=1).sum()\n"
    for code, place in [
        (Code("hw.ipynb", source), "cell 7, line 3"),
        (replace(hw_grader.code("from mine import *"), helpers={"mine.py": source}), "line 32 of mine.py"),
    ]:
        shown = disclose(hw_grader.grade(Work(code), search=True), released=True)[1]
        assert shown.leads[0].startswith(f"Your function passes once {place} is changed.")


def test_of_two_lines_that_can_be_mended_the_wrong_one_is_told(examine):
    work, result, lines = examine("""
        def scatter(X):
            centred = X - X.mean(axis=0)
            products = centred.T @ centred
            return products / (len(X) - 1)  # bug
        """)
    assert suspect_lines(work, result) == lines


def test_a_repair_that_may_only_make_up_for_another_line_is_not_told(examine, monkeypatch):
    monkeypatch.setattr(search, "LIKELY", 1.1)
    work, result, (line,) = examine(UNCENTRED)
    said = " ".join(disclose(result, released=True)[0].leads)
    assert suspect_lines(work, result) == []
    assert said == f"Look at scatter (line {line - 3}), which the failed checks called."


@pytest.mark.exhaustive
def test_a_helper_that_fails_two_questions_gets_one_line(examine):
    work, result, lines = examine("""
        def _centred(X):
            return X + X.mean(axis=0)  # bug
        def scatter(X):
            return _centred(X).T @ _centred(X) / len(X)
        def spread(X):
            return np.sum(_centred(X) ** 2) / len(X)
        """)
    assert suspect_lines(work, result) == 2 * lines


@pytest.mark.exhaustive
def test_a_line_after_a_loop_too_long_to_watch_is_searched(examine):
    work, result, lines = examine("""
        def spread(X):
            for step in range(9000):
                count = len(X)
            total = np.trace(scatter(X)) + count  # bug
            return total
        """)
    assert suspect_lines(work, result) == lines


def test_a_line_at_the_wrong_depth_is_moved(examine):
    _, result, lines = examine(BUGS["a return inside the loop"])
    (line,) = result.questions["position"].outcome.diagnosis.lines
    assert ([line.line], line.repair) == (lines, "(the same line, at another depth)")


def test_the_weights_name_just_the_facts_that_are_gathered(examine, monkeypatch):
    asked = {}

    def scores(table, cases):
        asked.setdefault(table, set()).update(*cases)
        return weights.scores(table, cases)

    for module in (suspects, ranking, rivals):
        monkeypatch.setattr(module, "scores", scores)
    examine(UNCENTRED)
    assert asked == {table: set(rows) for table, rows in tomllib.loads(weights.PATH.read_text()).items()}
