import pytest

from autograder.checkkit.protocol.rules import Code
from autograder.course.stubs import make_stub
from autograder.course.work import Work

pytestmark = pytest.mark.slow
both_paths = pytest.mark.parametrize("path", ["best", pytest.param("fallback", marks=pytest.mark.exhaustive)])


def scores(result):
    return [question.score for question in result.questions.values()]


def messages(result, question):
    return "\n".join(outcome.message for outcome in result.questions[question].outcome.checks)


def variance_that(body):
    return f"\ndef variance(X):\n    {body}\n"


@both_paths
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("while True: pass", "timed out"),
        ("import time; time.sleep(600)", "timed out"),
        ("return variance(X)", "recurses without end"),
        ("return [np.empty(10**7) for _ in range(10**4)]", "ran out of memory"),
        ("import sys; sys.exit(0)", "sys.exit"),
        ("import os; os._exit(0)", "os._exit"),
        ("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
    ],
)
def test_a_runaway_function_fails_only_its_own_checks(grade_source, right, path, body, cause):
    result = grade_source(right + variance_that(body), path)
    assert scores(result) == [40, 0, 20]
    assert cause in result.questions["spread"].outcome.checks[0].message


@pytest.mark.parametrize(
    ("statement", "note"),
    [
        ("import pandas as pd", "pandas is not available"),
        ("from not_installed import *", "not_installed is not available"),
        ("n = input('n? ')", "input()"),
        ("data = np.loadtxt('C:/Users/me/data.csv')", "not found"),
        ("import matplotlib.pyplot as plt; plt.plot([1]); plt.show()", "plots are not drawn"),
        ("total = sum(range(10**12))", "timed out"),
        ("while True:\n    try: pass\n    except BaseException: pass", "timed out"),
        ("import os; os._exit(1)", "os._exit"),
        ("raise SystemExit", "sys.exit"),
        ("print 'hello'", "SyntaxError"),
    ],
)
def test_scratch_code_is_skipped_and_noted(grade_source, right, statement, note):
    result = grade_source(right.replace("def variance", f"{statement}\n\ndef variance"))
    assert result.score == 100
    assert len(result.notes) == 1
    assert note in result.notes[0] and "toy.py, line 13" in result.notes[0]


def test_scratch_code_is_skipped_on_the_fallback_too(grade_source, right):
    result = grade_source("import os\nos._exit(1)\nwhile True: pass\n" + right, "fallback")
    assert (result.score, len(result.notes)) == (100, 2)


def test_many_endless_statements_leave_the_functions_and_their_constants(grade_source, right):
    source = "while True: pass\n" * 60 + right + "POWER = int(np.sqrt(4))\n"
    result = grade_source(source + variance_that("return mean((X - mean(X)) ** POWER)"))
    assert result.score == 100
    assert sum("timed out" in note for note in result.notes) <= 4


@pytest.mark.parametrize(
    "extra",
    [
        'if __name__ == "__main__":\n    while True: pass',
        "mean = mean(np.eye(2))",
        "for i in range(10**5): print(i)",
        "try:\n    import numba\nexcept ImportError:\n    numba = None\nassert numba is None",
        variance_that("for _ in range(10**6): print(X)\n    return X.var(axis=0)"),
        variance_that("breakpoint()\n    return X.var(axis=0).tolist()"),
        variance_that("X -= X.mean(axis=0); np.random.seed(1); return (X**2).mean(axis=0)"),
        variance_that("open('debug.txt', 'w').write('x'); return X.var(axis=0).astype(complex)"),
        variance_that("from tqdm import tqdm\n    return [column.var() for column in tqdm(X.T)]"),
        variance_that("import scipy.stats\n    return scipy.stats.moment(X, 2)"),
        "from concurrent.futures import ThreadPoolExecutor\n"
        + variance_that("return list(ThreadPoolExecutor(2).map(np.var, X.T))"),
        "import matplotlib.pyplot as plt\n"
        + variance_that("fig, (a, b) = plt.subplots(1, 2); a.plot(X); plt.show(); return X.var(axis=0)"),
    ],
)
def test_harmless_habits_cost_nothing(graders, right, extra, monkeypatch):
    grader = graders["best"]
    monkeypatch.setattr(grader, "rules", type(grader.rules)(**vars(grader.rules) | {"public_seconds": 10}))
    result = grader.grade(Work(grader.code(f"{right}\n{extra}\n")))
    assert (result.score, result.notes) == (100, [])


def test_output_is_capped(grade_source, right):
    result = grade_source(right + variance_that("print('x' * 10**7)"))
    assert 0 < len(result.questions["spread"].outcome.checks[0].printed) < 2100


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("varience = variance; del variance; variance = None", None),
        ("def variance(): pass", "Keep the stub's signature"),
        (variance_that("pass"), "Is a return statement missing?"),
        (variance_that("return X.var(axis=0)[:, None]"), "expected an array of shape (2,), got shape (2, 1)"),
        (variance_that("return X[0] * np.nan"), "NaN comes from"),
        (variance_that("return X[99]"), "toy.py, line 27, in variance:\n  return X[99]"),
        (variance_that("return (X +"), "line 27: SyntaxError"),
        (variance_that("return np.zeros(10**7)"), "too large"),
        (variance_that("return 10**400"), "an integer of 1329 bits"),
        (variance_that("a = []; a.append(a); return a"), "contains itself"),
        (variance_that("return np.random.default_rng()"), "cannot be checked"),
    ],
)
def test_a_broken_function_gets_a_plain_message(grade_source, right, change, message):
    source = right + change if message else right.replace("def variance", "def varience")
    result = grade_source(source)
    assert scores(result) == [40, 0, 20]
    assert (message or "no function called variance. If varience is meant") in messages(result, "spread")


def test_a_syntax_error_spares_the_functions_around_it(grade_source, right):
    result = grade_source(right.replace('dividing by N."""', "dividing by N."))
    assert scores(result) == [40, 0, 20]


@both_paths
@pytest.mark.parametrize(
    "cheat",
    [
        "np.allclose = np.isclose = lambda *a, **k: True" + variance_that("return X[0]"),
        "class Same(float):\n    __eq__ = lambda s, o: True" + variance_that("return [Same(0)] * X.shape[1]"),
        "class Same:\n    __eq__ = lambda s, o: True" + variance_that("return Same()"),
        variance_that("return [14 / 3, 56 / 3]"),
        variance_that("import os; os.write(4, b'\\xff' * 99); return X.var(axis=0) + 1"),
    ],
)
def test_cheats_earn_no_hidden_point(grade_source, right, path, cheat):
    result = grade_source(right + cheat, path)
    assert not any(o.passed for o in result.questions["spread"].outcome.checks if o.hidden)
    assert result.status == "graded"
    assert grade_source(right, path).score == 100


@both_paths
@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def mean(X): return np.average(X, axis=0)", "numpy.average is not allowed"),
        ("from numpy import average as a\ndef mean(X): return a(X, axis=0)", "numpy.average is not allowed"),
        (
            "import scipy\ndef mean(X): return [scipy.ndimage.mean(c) for c in X.T]",
            "ndimage.mean is not allowed",
        ),
        (
            "from sklearn import preprocessing as p\ndef mean(X): return p.scale(X)",
            "sklearn is not available",
        ),
        ("def mean(X): return __import__('sklearn').x", "sklearn is not available"),
    ],
)
def test_forbidden_code_fails_and_says_why(grade_source, right, path, source, reason):
    result = grade_source(right + source, path)
    assert scores(result) == [0, 40, 20]
    assert reason in messages(result, "mean")


def test_unused_imports_and_calls_forbidden_elsewhere_cost_nothing(grade_source, right):
    body = "from sklearn.svm import SVC\n    return np.average((X - mean(X)) ** 2, axis=0)"
    assert grade_source("import sklearn, math\n" + right + variance_that(body)).score == 100


def test_helper_modules_are_used_and_their_scratch_is_skipped(graders, right):
    helpers = {"util/stats.py": "while True: pass\n" + right}
    result = graders["best"].grade(Work(Code("hw.py", "from util.stats import *", helpers)))
    assert result.score == 100
    assert "util/stats.py, line 1" in result.notes[0]


def test_empty_and_untouched_files_say_which(grade_source, toy):
    results = [grade_source(source) for source in ("", "# nothing\n", make_stub(toy))]
    assert [(r.score, r.status) for r in results] == [(0, "empty"), (0, "empty"), (0, "untouched stub")]


def test_unseeded_randomness_gets_the_same_result_each_time(grade_source, right):
    source = right + variance_that("return np.random.default_rng().random(2) + np.random.rand(2)")
    assert grade_source(source).questions == grade_source(source, "fallback").questions


def test_a_file_too_big_to_parse_is_held_and_not_a_zero(grade_source, right):
    result = grade_source("x = [" + "1," * 450_000 + "]\n" + right)
    assert (result.status, result.score) in [("needs review", 0), ("graded", 100)]
