"""The search itself, on the course's solutions and on random programs."""

import os
import random
import subprocess
import sys
from collections import Counter, defaultdict
from functools import cache

import pytest

from autograder.checkkit.protocol.rules import Code
from autograder.checkkit.trusted.outcome import Evidence, Hint, Outcome
from autograder.course import Course
from autograder.course.stubs import make_stub
from autograder.course.work import Work
from autograder.policy.failure_groups import wrong_answers
from autograder.policy.results import QuestionOutcome, QuestionResult, Result
from autograder.similarity.behaviour import WrongAnswer
from autograder.similarity.leads import gather
from autograder.similarity.profiles import MOST_FEATURES, GivenWork
from autograder.similarity.search import Author, Search
from benchmarks.disguises import PLAIN, REWRITES, disguised
from benchmarks.similarity import errors, fresh_answers, search, solutions

CALLS = ["sum", "exp", "log", "sort", "outer", "clip", "cumsum", "where", "tile", "stack", "roll", "diag"]
FORMS = ["({} + {})", "({} / {})", "({} - {})", "{}[{}]", *(f"np.{name}({{}}, {{}})" for name in CALLS)]
ATOMS = ["x", "len(x)", "1", "2", "x.ndim", "x[0]", "x.T", "(-x)", "abs(x)"]
NOTHING_GIVEN = GivenWork()


def program(seed, functions=6):
    rng = random.Random(seed)

    def term(depth):
        return rng.choice(FORMS).format(term(depth - 1), term(depth - 1)) if depth else rng.choice(ATOMS)

    return "import numpy as np\n" + "".join(f"def f{n}(x):\n    return {term(4)}\n" for n in range(functions))


def profile(source, given=NOTHING_GIVEN):
    return given.profile(Work(source if isinstance(source, Code) else Code("a.py", source)), "code")


@cache
def profile_of(source):
    return profile(source)


def sets(sources, others=25, known=None, groups=None, wrong=None, common=""):
    found = Search("code")
    for title, source in (known or {}).items():
        found.add_source(title, profile(source))
    for id, source in ({f"other{n}": common + program(n) for n in range(others)} | sources).items():
        author = Author(id, frozenset((groups or {}).get(id, "")))
        found.add(
            author,
            profile(source) if isinstance(source, Code) else profile_of(source),
            frozenset((wrong or {}).get(id, [])),
        )
    return [{lead.source, *lead.closest} - {""} for lead in gather("code", found.matches())]


@pytest.fixture(scope="module")
def pca():
    return Course.find().assignment("pca")


def test_unrelated_work_gives_no_lead():
    assert sets({}) == []


@pytest.mark.parametrize("size", [1, 4])
def test_a_disguised_reference_is_a_lead_however_many_hand_it_in(pca, size):
    known = solutions(pca)
    copies = {
        f"copy{n}": disguised(known["pca"], REWRITES[n::4] + PLAIN, n, pca.functions) for n in range(size)
    }
    matches = search(GivenWork.of(pca), known, copies | fresh_answers(pca))
    assert sorted((match.student, match.other) for match in matches) == sorted((id, "pca") for id in copies)


@pytest.mark.parametrize(
    "same",
    [
        "def g(p, q):\n    '''Mine.'''\n    v: int = q.sum(axis=0)\n    u = p * 2\n    return v / u",
        "from numpy import sum as s\ndef f(a, b):\n    return s(b, axis=0) / (2 * a)",
        "def f(a, b):\n    z = a**3\n    if False:\n        a = z\n"
        "    print(z)\n    return b.sum(axis=0) / (a * 2)",
        "f = lambda a, b: b.sum(axis=0) / (a * 2)",
    ],
)
def test_names_order_and_dead_code_change_no_feature(same):
    original = profile("import numpy as np\ndef f(a, b):\n    x = a * 2\n    return np.sum(b, axis=0) / x")
    assert profile(same).digest == original.digest != profile(same.replace("/", "-")).digest


def test_a_ring_is_one_set():
    ring = {f"ring{n}": program("source") + program(f"edit{n}", 1) for n in range(8)}
    assert sets(ring) == [set(ring)]


def test_the_same_code_is_one_set_however_many_have_it():
    copies = {f"copy{n}": program("leak") for n in range(45)}
    assert sets(copies, others=2) == [set(copies)]


def test_the_same_choice_of_common_forms_throughout_is_a_lead():
    forms = [program(n, 12).split("def ")[1:] for n in range(3)]

    def mixture(seed):
        rng = random.Random(seed)
        return "import numpy as np\n" + "".join("def " + rng.choice(forms)[n] for n in range(12))

    sources = {f"mix{n}": mixture(n) for n in range(12)} | {"copy": mixture(0)}
    assert any({"mix0", "copy"} <= members for members in sets(sources, others=0))


def test_a_partial_copy_and_one_in_a_helper_module_are_found():
    moved = Code("a.py", "from helpers import *", {"helpers.py": program("b")})
    part = program("a", 4) + program("own", 2)
    found = sets({"a": program("a"), "part": part, "b": program("b"), "moved": moved})
    assert found == [{"b", "moved"}, {"a", "part"}]


def test_two_who_match_a_source_are_paired_only_for_what_else_they_share():
    sources = {id: program("web") + program(own, 4) for id, own in [("a", "x"), ("b", "x"), ("c", "y")]}
    assert sets(sources, known={"web": program("web")}) == [{"a", "b"}, {"web", "a", "b", "c"}]


def test_given_code_and_stubs_are_never_leads(pca):
    tools = "".join(path.read_text("utf-8") for path in pca.given_paths)
    students = {"a": make_stub(pca), "b": make_stub(pca), "c": tools, "d": tools}
    assert search(GivenWork.of(pca), solutions(pca) | {"tools": tools}, students) == []


def test_what_the_whole_class_wrote_alike_does_not_count():
    assert sets({}, others=8, common=program("lecture", 12)) == []


def test_short_answers_are_not_leads_even_when_they_are_the_reference():
    short = "def mean(X):\n    return X.sum(axis=0) / len(X)\ndef encode(X, m, U):\n    return (X - m) @ U\n"
    assert sets({"a": short, "b": short}, others=0, known={"reference": short}) == []


@pytest.mark.parametrize("extra", ["", program("more", 1)])
def test_partners_are_never_paired(extra):
    assert sets({"a": program("a"), "b": program("a") + extra}, groups={"a": "G", "b": "G"}) == []


def test_partners_are_each_paired_with_an_outsider_only():
    found = Search("code")
    for id, group in [("a", "G"), ("b", "G"), ("c", "")]:
        found.add(Author(id, frozenset(group)), profile(program("a")))
    assert {m.student + m.other for m in found.matches()} == {"ac", "ca", "bc", "cb"}


def test_rare_wrong_answers_are_evidence_and_common_ones_are_not():
    one, two = WrongAnswer("p", "1", listed=False), WrongAnswer("q", "2", listed=False)
    pair = {"a": program("a"), "b": program("a", 2) + program("b", 4)}
    assert sets(pair) == []
    assert sets(pair, wrong={"a": [one], "b": [one]}) == [{"a", "b"}]
    assert sets(pair, wrong=dict.fromkeys(["a", "b", "other0", "other1"], [one])) == []
    assert sets({}, wrong=dict.fromkeys(["other0", "other1"], [one])) == []
    assert sets({}, wrong=dict.fromkeys(["other0", "other1"], [one, two])) == [{"other0", "other1"}]


def test_only_wrong_numbers_are_wrong_answers(toy):
    def answers(evidence, hints=()):
        attempt = QuestionOutcome(
            [Outcome("test_mean__a", "", True, "failed", evidence=evidence)], [], list(hints)
        )
        result = Result("graded", {"mean": QuestionResult("", 0, 1, {}, attempt)}, [], "confined")
        return wrong_answers(result, toy.rules)

    assert answers(Evidence("ValueError")) == answers(Evidence("(3,)", [0, 0, 0])) == []
    assert answers(Evidence("(3,)", [1, 2, 3])) != answers(Evidence("(3,)", [1, 2, 4]))
    assert [listed for *_, listed in answers(Evidence("(3,)", [1, 2, 3]), [Hint("m", "mean", "")])] == [True]


def test_written_answers_are_compared_without_the_question_or_formulas():
    def prose(seed, words=60):
        rng = random.Random(seed)
        return " ".join(rng.choice(CALLS) + rng.choice(CALLS) for _ in range(words)) + "\n\n"

    common = f"{prose('question')}$$ {prose('formula').strip()} $$\n\n"
    given, found = GivenWork(prose=prose("question")), Search("written")
    texts = {f"other{n}": prose(n) for n in range(5)}
    texts |= {"a": prose("a") + prose("x"), "b": prose("b") + prose("x").upper().replace(" ", ",\r\n", 9)}
    for id, text in texts.items():
        found.add(Author(id), given.profile(Work(None, written=common + text), "written"))
    assert [set(lead.closest) for lead in gather("written", found.matches())] == [{"a", "b"}]


def test_a_syntax_error_costs_only_its_function():
    assert sets({"a": program("a"), "b": "def broken(:\n    pass\n" + program("a")}) == [{"a", "b"}]


@pytest.mark.parametrize(
    "source",
    [
        "'''\0\ud800" + "(" * 10**6,
        "def f(x):\n    return x" + ".strip()" * 900,
        "def f(x):\n" + "    if x: x = g(x, x, x)\n" * 400 + "    return x",
        "def f(x):\n    return x + 0x" + "f" * 6000 + " + 1e999 + '\\ud800'",
    ],
    ids=["broken", "deep", "long", "constants"],
)
def test_huge_and_odd_files_are_cut_short(source):
    assert profile(source).features.size <= MOST_FEATURES


@pytest.mark.exhaustive
def test_features_are_the_same_in_every_process():
    script = (
        "import sys; from autograder.similarity.profiles import *;"
        "print(GivenWork().profile(Work(Code('a.py', sys.argv[1])), 'code').digest)"
    )
    command = [sys.executable, "-c", script, program("a")]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "1"}, text=True)
    assert said.strip() == profile(program("a")).digest


@pytest.mark.exhaustive
def test_both_errors_are_within_their_targets():
    tally = defaultdict(Counter)
    for name in ("pac", "pca", "em"):
        errors(Course.find().assignment(name), tally)
    for row, counts in tally.items():
        share = counts[True] / counts.total()
        assert share <= 0.02 if row.startswith("Independent") else share >= 0.9, row
    copies = sum((counts for row, counts in tally.items() if row.startswith("Copy")), Counter())
    assert copies[True] >= 0.95 * copies.total()
