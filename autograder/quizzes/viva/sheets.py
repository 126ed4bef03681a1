"""What `mlcourse viva` asks, kept in `staff/viva.json`, and the results that staff enter in the log."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...gradebook import Gradebook
from ...policy.decisions import Decision, Memo
from ...store.folder import Store, read_json

TOPIC = "viva"
OUTCOMES = ("explained their code", "explained some of it", "did not explain it", "did not take place")
QuestionKind = Literal["shape", "value", "change", "why"]


@dataclass(frozen=True)
class VivaQuestion:
    """One question. Code in its words stands between backticks."""

    kind: QuestionKind
    line: int
    asks: str
    answer: str  # for staff only
    changed: str = ""  # the line as the question changes it


@dataclass(frozen=True)
class CodeExcerpt:
    """A student's function, a call of it, and the questions on that call."""

    file: str
    lines: list[tuple[int, str]]  # the number is 0 where lines are left out
    call: str
    questions: list[VivaQuestion]


@dataclass(frozen=True)
class VivaSheet:
    """One student's page. With no excerpts, `note` says why."""

    student: str
    name: str
    attempt: int
    excerpts: list[CodeExcerpt] = field(default_factory=list)
    note: str = ""


@dataclass(frozen=True)
class Viva:
    """The sheets of the last run."""

    sheets: list[VivaSheet]
    at_random: bool = False  # whether every one of them was drawn by lot
    format: Literal[1] = 1


def viva_path(store: Store) -> Path:
    """Returns where an output folder keeps its questions and their answers."""
    return store.root / "staff" / "viva.json"


def saved_viva(store: Store) -> Viva:
    """Returns the last run's sheets, or none."""
    return read_json(viva_path(store), Viva) or Viva([])


def result_of(book: Gradebook, student: str) -> Decision | None:
    """Returns the entry that holds a student's result, whose memo has an `outcome` and a `note`."""
    decision = book.latest(student, Memo, Memo(TOPIC).key)
    return decision if decision and decision.ruling else None
