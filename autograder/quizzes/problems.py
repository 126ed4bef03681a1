"""What an author uses to write a problem that is worked by hand."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from string import Template
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class Redraw(Exception):
    """These numbers make a poor question, so others are drawn."""


@dataclass(frozen=True)
class Question:
    """A problem with its numbers drawn.

    Args:
        text: Markdown with LaTeX. `@name` stands for one of `values`.
        solution: The working, in the same form. `@answer` stands for the answer.
        answer: Computes the answer with the module that it is given: the reference, or a known mistake.
        values: What the texts refer to, usually `locals()`.
        decimals: The places that are asked for. With 0, the answer is whole and must be exact.
        options: Choices. The answer is then a position in them, or a list of booleans to choose several.
        as_choice: Offer the answer, which is one number, among those of the mistakes.
        slips: Wrong answers that no known mistake gives, by their hints.
        picture: SVG, as `plane` draws it.
    """

    text: str
    solution: str
    answer: Callable[[Any], Any]
    values: Mapping[str, Any]
    decimals: int = 2
    options: Sequence[str] = ()
    as_choice: bool = False
    slips: Mapping[str, Any] = field(default_factory=dict)
    picture: str = ""


@dataclass(frozen=True)
class Problem:
    """A function that draws a `Question`, with what `problem` says about it."""

    draw: Callable[[np.random.Generator], Question]
    question: str
    title: str
    mistakes: dict[str, float]  # the credit for each


def problem(
    question: str, title: str, mistakes: Sequence[str] = (), credit: Mapping[str, float] | None = None
) -> Callable[[Callable[[np.random.Generator], Question]], Problem]:
    """Marks a function in `solutions/problems/ID.py` as a problem on the topic of one of ID's questions.

    `mistakes` names functions of `solutions/mistakes/ID.py`, to be run on the same numbers. `credit` names
    more of them, each with the share of the points that it earns. For example:

        @problem("covariance", "A variance", ["no_centring"], credit={"divides_by_n_minus_1": 0.5})
        def variance(rng):
            x = integers(rng, 0, 9, 4)
            mean = x.mean()
            return Question(
                "What is the variance of $@x$?",
                "The mean is $@mean$, and the mean squared distance from it is $@answer$.",
                lambda ref: ref.covariance(x[:, None]),
                locals(),
            )
    """
    return lambda draw: Problem(draw, question, title, dict.fromkeys(mistakes, 0.0) | dict(credit or {}))


def require(condition: object) -> None:
    """Draws again unless the condition holds, as in `require(gains[0] != gains[1])`."""
    if not condition:
        raise Redraw


def integers(rng: np.random.Generator, low: int, high: int, *shape: int) -> Any:
    """Draws whole numbers from `low` to `high` inclusive, as floats: one, or an array of this shape."""
    return rng.integers(low, high + 1, shape).astype(float) if shape else float(rng.integers(low, high + 1))


def pick(rng: np.random.Generator, *options: T) -> T:
    """Draws one of the options, as in `pick(rng, 0.5, 0.9)`."""
    return options[rng.integers(len(options))]


def shares(rng: np.random.Generator, count: int, parts: int = 10) -> NDArray[np.float64]:
    """Draws `count` positive multiples of 1 / `parts` that sum to 1."""
    cuts = np.sort(rng.permutation(parts - 1)[: count - 1] + 1)
    return np.diff(np.array([0, *cuts, parts], dtype=np.float64) / parts).round(12)


def table(heads: Iterable[object], rows: Mapping[str, Iterable[object]]) -> str:
    """Writes a Markdown table with a row for each label, as in `table([1, 2], {"$x$": x, "$y$": y})`."""
    lines = [["", *map(str, heads)]]
    lines += [["---"] + ["--:"] * (len(lines[0]) - 1)]
    lines += [[label, *(f"${latex(cell)}$" for cell in cells)] for label, cells in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def latex(value: Any) -> str:
    """Writes a number, a vector or a matrix for a formula, exactly where it can. Text stays as it is."""
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray | list | tuple):
        if np.ndim(value) == 2:
            rows = r" \\ ".join(" & ".join(map(latex, row)) for row in value)
            return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
        return "(" + r",\ ".join(map(latex, value)) + ")"
    if (number := float(value)) < -1e-4:
        return f"{{-{latex(-number)}}}"  # in braces, or the sign is spaced as a subtraction
    if abs(number - round(number, 4)) > 1e-9:
        near = Fraction(number).limit_denominator(200)
        if abs(near - number) < 1e-9:
            return rf"\frac{{{near.numerator}}}{{{near.denominator}}}"
        number = round(number, 3)
    return f"{round(number, 4) + 0.0:.4f}".rstrip("0").rstrip(".")


class Text(Template):
    """A text with `@name` for a value, which leaves `$` and braces to LaTeX."""

    delimiter = "@"
    idpattern = r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*"

    def fill(self, values: Mapping[str, Any]) -> str:
        """Returns the text with its values written in. Raises `KeyError` for one that is not given."""
        written = {name: latex(values[name]) for name in self.get_identifiers()}
        return Text(inspect.cleandoc(self.template)).substitute(written)
