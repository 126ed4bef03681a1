"""What `verify` asks of a short answer, a plot and vectorised code, beyond what it asks of any question."""

import numbers
from importlib.util import decode_source

import numpy as np

from ...course.variants import Variant
from .findings import Findings
from .trial_grader import TrialGrader, in_brief

# The right answer, after a loop as long as the longest axis of any argument.
_LOOPING = """
def _looping(right):
    def function(*args, **kwargs):
        for argument in args:
            sizes = getattr(argument, "shape", None) or [argument if type(argument) is int else 0]
            for _ in range(len(argument) if isinstance(argument, (list, tuple, dict, str)) else max(sizes)):
                pass
        return right(*args, **kwargs)
    return function
"""


def try_kinds(grader: TrialGrader, variants: list[Variant], found: Findings) -> None:
    """Adds to `found` what each question of a special kind still lacks."""
    for name, question in grader.assignment.questions.items():
        own = [variant for variant in variants if variant.question == name]
        if question.kind == "answer" and any(check.hidden for check in grader.suite.checks[name]):
            found.problems += _short_answer(grader, name, own)
        elif question.kind == "plot":
            found.problems += _plot(grader, name)
        elif question.kind == "vectorised":
            _vectorised(grader, name, found)


def _short_answer(grader: TrialGrader, name: str, variants: list[Variant]) -> list[str]:
    question, problems = grader.assignment.questions[name], []
    function, file = question.functions[0], f"solutions/mistakes/{grader.assignment.id}.py"
    if not any(_is_near_miss(grader, variant) for variant in variants):
        problems.append(
            f"'{name}' has no near miss: a wrong answer of the right form, which passes the public "
            f'checks and fails a hidden one. Add a @mistake("{function}", hint) to {file}.'
        )
    if question.part == "reasoning" and not _accepts_an_unlike_answer(grader, name, variants):
        problems.append(
            f"'{name}' has not been seen to accept an answer unlike the reference's. "
            f'Add an @alternative("{function}") to {file}.'
        )
    return problems


def _is_near_miss(grader: TrialGrader, variant: Variant) -> bool:
    if variant.kind == "alternative":
        return False
    lost = [o for o in grader.try_question(variant.question, variant.source)[0] if not o.passed]
    return bool(lost) and all(outcome.hidden for outcome in lost)


def _accepts_an_unlike_answer(grader: TrialGrader, question: str, variants: list[Variant]) -> bool:
    """A number, a choice or a list of choices may be the only right answer, so nothing is asked of it."""
    _, right = grader.try_question(question, grader.solution.source, hidden=True)
    if all(isinstance(answer, numbers.Number) or _is_choice(answer) for answer in right):
        return True
    sources = [variant.source for variant in variants if variant.kind == "alternative"]
    sources += [decode_source(path.read_bytes()) for path in grader.assignment.alternative_paths]
    for source in sources:
        outcomes, answers = grader.try_question(question, source, hidden=True)
        if all(outcome.passed for outcome in outcomes) and in_brief(answers) != in_brief(right):
            return True
    return False


def _is_choice(answer: object) -> bool:
    if isinstance(answer, dict):
        return all(map(_is_choice, dict.values(answer)))
    if isinstance(answer, list | tuple):
        return all(map(_is_choice, answer))
    return isinstance(answer, str | bool | np.bool_)


def _plot(grader: TrialGrader, name: str) -> list[str]:
    outcomes, _ = grader.try_question(name, grader.solution.source)
    if any(outcome.picture for outcome in outcomes):
        return []
    function = grader.assignment.questions[name].functions[0]
    return [f"No check of '{name}' gets a picture. Call it as plotted(student.{function}, ...)."]


def _vectorised(grader: TrialGrader, name: str, found: Findings) -> None:
    """A right answer with a loop must lose points, and learn of that on the laptop."""
    functions = grader.assignment.questions[name].functions
    for function in functions:
        if function in grader.rules.classes:
            targets = [f"{function}.{method}" for method in grader.rules.classes[function]]
        else:
            targets = [function]
        source = grader.solution.source + _LOOPING + "".join(f"{t} = _looping({t})\n" for t in targets)
        lost = [outcome for outcome in grader.try_question(name, source)[0] if not outcome.passed]
        found.claim(
            "fakes",
            bool(lost),
            f"A loop in {function} costs nothing in '{name}'. Add a check that calls "
            f"vectorised(student.{function}, small, large).",
        )
        if lost and all(outcome.hidden for outcome in lost):
            found.advice.append(f"Only hidden checks refuse a loop in {function}, so check.py will not warn.")
