import re
from dataclasses import replace

import numpy as np
import pytest

from autograder.checkkit.protocol.calls import Call
from autograder.course import Course
from autograder.grading.check_runner import CheckRunner
from autograder.quizzes.viva.examples import Example, tiny_examples
from autograder.quizzes.viva.questions import ask
from autograder.quizzes.viva.self_marking import KINDS, own_code_items
from autograder.similarity.profiles import GivenWork

EXAMPLES = {"mean": [Example("mean", [Call("mean", (np.array([[1.0, 2.0], [3.0, 8.0]]),))])]}


@pytest.fixture(scope="module")
def runner(toy):
    with CheckRunner(toy, "") as runner:
        yield runner


def excerpts(runner, source, seeds="ab", **helpers):
    code = replace(runner.code(f"import numpy as np\n{source}"), helpers=helpers)
    found = [excerpt for seed in seeds for excerpt in ask(runner, EXAMPLES, GivenWork(), code, seed)[0]]
    assert found
    return found


def from_the_page(lines, call):
    """What a student with numpy, and nothing but the page, would get."""
    scope = {"np": np, "array": np.array, "math": __import__("math")}
    exec("\n".join(text for _, text in lines), scope)
    first, *methods = call.split(", then ")
    made = result = eval(first, scope)
    for method in methods:
        result = eval(f"made{method}", scope | {"made": made})
    return result


def test_the_page_holds_every_helper_and_constant_and_the_students_own_parameter_names(runner):
    source = (
        "SCALE = 3\nUNUSED = 1\ndef unused(): pass\ndef total(rows):\n    return rows.sum(axis=0) * SCALE\n"
    )
    source += (
        "def mean(table):\n    top = total(table)\n    count = len(table) * SCALE\n    return top / count\n"
    )
    for excerpt in excerpts(runner, source):
        assert excerpt.call.startswith("mean(table=") and "unused" not in str(excerpt.lines).lower()
        assert from_the_page(excerpt.lines, excerpt.call).tolist() == [2, 5]


@pytest.mark.slow
def test_a_helper_in_another_file_is_shown(runner):
    source = "import extras as e\ndef mean(X):\n    top = e.total(X)\n    n = len(X)\n    return top / n\n"
    (excerpt,) = excerpts(
        runner, source, "a", **{"extras.py": "K = 1\ndef total(X):\n    return K * X.sum(0)\n"}
    )
    assert {(0, "K = 1"), (0, "    return K * X.sum(0)"), (2, "import extras as e")} < set(excerpt.lines)


@pytest.mark.slow
def test_rounding_error_is_zero_in_the_key(runner):
    source = "def mean(X):\n    tiny = X[0, 0] * 0.1 + 0.2 - 0.3\n    root = (-tiny / 9) ** 1\n"
    source += "    return float(root) ** 0.5\n"
    answers = " ".join(q.answer for excerpt in excerpts(runner, source) for q in excerpt.questions)
    assert "As written, it returns `0`" in answers and not re.search(r"e-(0[89]|[1-9]\d)", answers)


@pytest.mark.slow
def test_a_call_that_was_stopped_is_not_said_to_be_endless(runner):
    source = (
        "def mean(X):\n    total = X.sum(axis=0)\n    for i in range(10_000):\n        half = total / 2\n"
    )
    source += "        if i == 1:\n            return half\n    raise ValueError('no end')\n"
    asked = [q for excerpt in excerpts(runner, source, "abc") for q in excerpt.questions]
    assert not any("on and on" in q.answer or (q.kind, q.line) == ("why", 6) for q in asked)


@pytest.mark.slow
def test_a_function_with_only_large_public_inputs_gets_a_small_one(toy_root):
    checks = "import numpy as np\n\n\ndef test_mean__large(student):\n"
    checks += "    student.mean(np.random.default_rng(0).normal(size=(40, 7)) * 5)\n"
    public = toy_root / "assignments/toy/test_public.py"
    kept = re.sub(r"(?ms)^def test_mean__.*?(?=^def |\Z)", "", public.read_text())
    public.write_text(f"{kept}\n{checks}")
    with CheckRunner(Course.open(toy_root).assignment("toy"), "") as runner:
        (X,) = tiny_examples(runner)["mean"][0].steps[0].args
    assert X.shape == (2, 2) and np.all(X.round() == X)


def flat(value):
    return [x for part in value for x in flat(part)] if np.iterable(value) else [value]


def check_from_the_page(kind, item):
    """Works a question out by running nothing but what it shows."""
    prompt = item.prompt
    call, line = re.search("call `(.*?)`", prompt.text)[1], int(re.search(r"line (\d+)", prompt.text)[1])

    def with_line(new):
        indent = re.match(" *", dict(prompt.code)[line])[0]
        return from_the_page([(n, indent + new if n == line else text) for n, text in prompt.code], call)

    if kind == "change":
        assert flat(with_line(re.search("becomes `(.*?)`", prompt.text)[1])) == pytest.approx(item.answer)
    elif kind == "gap":
        wanted, restoring = flat(eval(re.search("It returns `(.*?)`", prompt.text)[1])), []
        for position, option in enumerate(prompt.options):
            try:
                restoring += [position] * (
                    flat(with_line(option.strip("`"))) == pytest.approx(wanted, abs=0.01)
                )
            except Exception:
                continue
        assert tuple(restoring) == item.answer
    else:
        name = re.search(r"is (?:the shape of )?`(.*?)`", prompt.text)[1]
        with pytest.raises(StopIteration) as stop:
            with_line(f"{dict(prompt.code)[line].strip()}; raise StopIteration({name})")
        found = np.shape(stop.value.value) if kind == "shape" else flat(stop.value.value)
        assert found == pytest.approx(item.answer, abs=0.005)
    assert item.mark(item.key).credit == 1


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_marks_itself_by_what_the_code_does(runner, kind):
    source = "import numpy as np\ndef mean(X):\n    rows = X * 2 + 1\n    total = rows.sum(axis=0) - 3\n"
    code = runner.code(source + "    return total / 4 + 1\n")
    check_from_the_page(kind, own_code_items(runner, EXAMPLES, GivenWork(), code, "a", [kind])[kind])
    assert (
        own_code_items(runner, EXAMPLES, GivenWork(), runner.code("def mean(X): return 1"), "", [kind]) == {}
    )


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["pac"])
def test_the_alternatives_questions_can_be_answered_from_the_page(name):
    assignment = Course.shipped().assignment(name)
    with CheckRunner(assignment, "") as runner:
        examples, given = tiny_examples(runner), GivenWork.of(assignment)
        for path in assignment.alternative_paths:
            code = runner.code(path.read_text())
            items = own_code_items(runner, examples, given, code, name, KINDS)
            assert len(items) >= 2
            for kind, item in items.items():
                check_from_the_page(kind, item)
            for excerpt in ask(runner, examples, given, code, name)[0]:
                from_the_page(excerpt.lines, excerpt.call)
            if gap := items.pop("gap", None):
                (hidden,) = (number for number, text in gap.prompt.code if "____" in text)
                assert all(hidden not in dict(item.prompt.code) for item in items.values())
