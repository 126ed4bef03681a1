"""One question as it was asked, with its key, and the marking of an answer to it."""

import re
import string
from dataclasses import dataclass
from typing import Literal

from .answers import Unreadable, read_numbers

Form = Literal["numbers", "shape", "one", "several"]  # the last two are choices
Numbers = tuple[float, ...]
LETTERS = string.ascii_uppercase


@dataclass(frozen=True)
class Prompt:
    """All that a student may see of a question before it is marked. Texts are Markdown."""

    title: str
    text: str
    form: Form = "numbers"
    size: int = 1  # how many numbers
    decimals: int = 2
    options: tuple[str, ...] = ()
    picture: str = ""  # SVG
    code: tuple[tuple[int, str], ...] = ()  # numbered lines of the student's own

    @property
    def instruction(self) -> str:
        """Says what to type or tick."""
        if self.form != "numbers":
            shape = "Give a shape, such as (7, 9) or (7,)."
            return {"shape": shape, "one": "Choose one.", "several": "Choose all that apply."}[self.form]
        places = f"to {self.decimals} decimal place{'s' * (self.decimals > 1)}"
        if self.size == 1:
            return f"Give a fraction, or a number {places}." if self.decimals else "Give a whole number."
        each = f", each a fraction or {places}" if self.decimals else ""
        return f"Give {self.size} {'' if self.decimals else 'whole '}numbers between commas{each}."

    def read(self, text: str) -> Numbers:
        """Reads an answer. Choices are letters, and come back as positions. Raises `Unreadable`."""
        if not self.options:
            return read_numbers(text, None if self.form == "shape" else self.size)
        letters = set(re.sub(r"[\s,;]", "", text.upper()))
        if not letters or not letters <= set(LETTERS[: len(self.options)]):
            raise Unreadable(f"Choose from A to {LETTERS[len(self.options) - 1]}.")
        if self.form == "one" and len(letters) > 1:
            raise Unreadable("Choose only one.")
        return tuple(sorted(map(LETTERS.index, letters)))

    def write(self, answer: Numbers) -> str:
        """Writes an answer as the instruction asks for it."""
        if self.options:
            return ", ".join(LETTERS[int(position)] for position in answer)
        if self.form == "shape":
            return str(tuple(map(int, answer)))
        texts = [f"{round(value, self.decimals) + 0.0:.{self.decimals}f}" for value in answer]
        texts = [text.rstrip("0").rstrip(".") if "." in text else text for text in texts]
        return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"

    def agree(self, typed: Numbers, exact: Numbers) -> bool:
        """Whether each number is less than one unit of the last place away, so rounded either way."""
        is_exact = self.form != "numbers" or not self.decimals
        tolerance = 1e-6 if is_exact else 0.999 * 10**-self.decimals
        return len(typed) == len(exact) and all(abs(a - b) < tolerance for a, b in zip(typed, exact))


@dataclass(frozen=True)
class Slip:
    """What a known mistake gives on these numbers."""

    answer: Numbers
    hint: str
    credit: float = 0


@dataclass(frozen=True)
class Mark:
    """The share of a question's points that an answer earns, and the mistakes that would explain it."""

    credit: float
    hints: tuple[str, ...] = ()


@dataclass(frozen=True)
class Item:
    """A question with its numbers drawn. It holds all that marking needs, so it outlives the course."""

    problem: str  # as in "assignment/name"
    topic: str
    prompt: Prompt
    answer: Numbers
    solution: str
    slips: tuple[Slip, ...] = ()

    @property
    def key(self) -> str:
        """The right answer, written as instructed."""
        return self.prompt.write(self.answer)

    def mark(self, text: str) -> Mark:
        """Marks what a student typed. A blank earns nothing, and other text may raise `Unreadable`."""
        if not text.strip():
            return Mark(0)
        typed = self.prompt.read(text)
        if self.prompt.agree(typed, self.answer):
            return Mark(1)
        slips = [slip for slip in self.slips if self.prompt.agree(typed, slip.answer)]
        return Mark(min((slip.credit for slip in slips), default=0), tuple(slip.hint for slip in slips))
