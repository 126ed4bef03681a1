"""An assignment's hand problems, and the drawing of their numbers."""

import hashlib
import traceback
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..course import Assignment
from ..course.reading import suggest
from ..course.stubs import solution_source
from ..course.variants import all_variants
from ..errors import CourseError
from .items import Form, Item, Numbers, Prompt, Slip
from .problems import Problem, Question, Redraw, Text, latex

_TRIES = 1000
_CHOICES = 4


def generator(*parts: object) -> np.random.Generator:
    """Returns random numbers that depend on the parts alone, and tell nothing about them."""
    digest = hashlib.sha256(repr(parts).encode("utf-8", "replace")).digest()
    return np.random.default_rng(int.from_bytes(digest))


def load(source: str, path: Path) -> ModuleType:
    """Runs the course's own code as a module."""
    module = ModuleType(path.stem)
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise _fault(path, error) from error
    return module


def _fault(path: Path, error: Exception, doing: str = "") -> CourseError:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    place = f"{path}:{lines[-1]}" if lines else path
    return CourseError(f"{place}: {doing}{type(error).__name__}: {error}")


class Bank:
    """The problems of one assignment. It runs the reference, and only those mistakes that a problem names."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self._path = assignment, assignment.problems_path
        module = load(self._path.read_text("utf-8-sig") if self._path.is_file() else "", self._path)
        self.problems = {name: found for name, found in vars(module).items() if isinstance(found, Problem)}
        self._mistakes: dict[str, tuple[ModuleType, str]] = {}
        if not self.problems:
            return
        self._reference = load(solution_source(assignment), assignment.solution_path)
        known = {v.name: v for v in all_variants(assignment) if v.kind == "mistake"}
        for name, problem in self.problems.items():
            self._expect(name, "question", [problem.question], assignment.config.questions)
            self._expect(name, "known mistake", problem.mistakes, known)
            if not all(0 <= credit < 1 for credit in problem.mistakes.values()):
                raise CourseError(f"{self._path}: {name} must give a credit of at least 0, and less than 1.")
            for variant in (known[mistake] for mistake in problem.mistakes.keys() - self._mistakes.keys()):
                self._mistakes[variant.name] = load(variant.source, assignment.mistakes_path), variant.hint

    def taught(self) -> dict[str, Problem]:
        """Returns the problems but for those on dropped questions."""
        questions = self.assignment.config.questions
        return {name: own for name, own in self.problems.items() if not questions[own.question].dropped}

    def _expect(self, problem: str, kind: str, names: Iterable[str], known: Iterable[str]) -> None:
        for name in names:
            if name not in known:
                raise CourseError(
                    f"{self._path}: {problem} names no {kind}: '{name}'. {suggest(name, known)}"
                )

    def draw(self, name: str, rng: np.random.Generator) -> Item:
        """Draws a problem's numbers. Raises `CourseError` for a fault in the problem."""
        return self.draw_with_source(name, rng)[0]

    def draw_with_source(self, name: str, rng: np.random.Generator) -> tuple[Item, Question]:
        """Draws until the author's conditions hold, and no mistake can pass for the right answer."""
        reason = ""
        for _ in range(_TRIES):
            try:
                question = self.problems[name].draw(rng)
                return self._item(name, question, rng), question
            except Redraw as redraw:
                reason = str(redraw) or reason
            except Exception as error:
                raise _fault(self._path, error, f"{name} fails with ") from error
        reason = reason or "what it requires never holds"
        raise CourseError(f"{self._path}: {name} gave no usable numbers in {_TRIES} draws: {reason}.")

    def _item(self, name: str, question: Question, rng: np.random.Generator) -> Item:
        problem = self.problems[name]
        for value in question.values.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False  # the reference and every mistake must get the same numbers
        raw = question.answer(self._reference)
        answer = as_numbers(raw, question)
        if not answer or not np.isfinite(answer).all():
            raise ValueError(f"its answer is {raw!r}")
        if not question.decimals and not np.allclose(answer, np.round(answer), rtol=0, atol=1e-7):
            raise ValueError(f"a whole number is asked for, but its answer is {raw!r}")
        form: Form = "numbers" if not question.options else "several" if np.ndim(raw) else "one"
        size = 1 if question.options else len(answer)
        options = tuple(question.options)
        prompt = Prompt(problem.title, "", form, size, question.decimals, options, question.picture)
        slips = [_slip(prompt, answer, as_numbers(v, question), hint) for hint, v in question.slips.items()]
        for mistake, credit in problem.mistakes.items():
            module, hint = self._mistakes[mistake]
            with np.errstate(all="ignore"):
                wrong = as_numbers(question.answer(module), question)
            slips.append(_slip(prompt, answer, wrong, hint, credit))
        shown = ", ".join(options[int(i)] for i in answer) if options else _formula(answer)
        item = Item(
            problem=f"{self.assignment.id}/{name}",
            topic=self.assignment.config.questions[problem.question].title,
            prompt=replace(prompt, text=Text(question.text).fill(question.values)),
            answer=answer,
            solution=Text(question.solution).fill({**question.values, "answer": shown}),
            slips=tuple(slips),
        )
        return _as_choice(item, rng) if question.as_choice else item


def as_numbers(value: Any, question: Question) -> Numbers:
    """Flattens an answer. Booleans that choose among options become positions."""
    chooses = question.options and np.ndim(value)
    return tuple(np.ravel(np.flatnonzero(value) if chooses else value).astype(float).tolist())


def _formula(answer: Numbers) -> str:
    return latex(answer[0] if len(answer) == 1 else answer)


def _slip(prompt: Prompt, answer: Numbers, wrong: Numbers, hint: str, credit: float = 0) -> Slip:
    """Raises `Redraw` unless the wrong answer, however it is rounded, is told from the right one."""
    if not wrong or not np.isfinite(wrong).all() or (not prompt.options and len(wrong) != len(answer)):
        raise Redraw(f'"{hint}" gives nothing that a student could type')
    gap = 2 * 10**-prompt.decimals if prompt.decimals and not prompt.options else 0.5
    if len(wrong) == len(answer) and all(abs(a - b) <= gap for a, b in zip(wrong, answer)):
        raise Redraw(f'"{hint}" gives the right answer')
    return Slip(wrong, hint, credit)


def _as_choice(item: Item, rng: np.random.Generator) -> Item:
    """Offers the right answer among those of the mistakes, in a random order.

    Mistakes tend to err to the same sides every time. So the answer's rank is drawn first, and a side that
    has too few mistakes is filled with nearby numbers.
    """
    if len(item.answer) > 1 or not item.slips:
        raise ValueError("a choice needs an answer of one number, and a mistake")
    (right,), write, below = item.answer, item.prompt.write, int(rng.integers(_CHOICES))
    gap = min(abs(slip.answer[0] - right) for slip in item.slips)
    step = min(gap, max(abs(right) // _CHOICES, 0.5 if item.prompt.decimals else 1))
    values = [right]
    for side, count in ((-1, below), (1, _CHOICES - 1 - below)):
        known = [slip.answer[0] for slip in item.slips if side * (slip.answer[0] - right) > 0]
        near = [right + side * step * k for k in range(1, _CHOICES)]
        values += list({write((value,)): value for value in [*known, *near]}.values())[:count]
    texts = rng.permutation([write((value,)) for value in values]).tolist()
    offered = [slip for slip in item.slips if write(slip.answer) in texts]
    slips = tuple(replace(slip, answer=(texts.index(write(slip.answer)),)) for slip in offered)
    prompt = replace(item.prompt, form="one", size=1, options=tuple(f"${text}$" for text in texts))
    return replace(item, prompt=prompt, answer=(texts.index(write(item.answer)),), slips=slips)
