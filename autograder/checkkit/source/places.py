"""Finds the handout's cells in a student's notebook, and so each question's place and written answer."""

import re
from collections import defaultdict
from dataclasses import dataclass

from ..protocol.cells import Cell, Step, join_steps
from .notebook_cells import NotebookCell, as_python
from .plan import HandoutCell, Plan

_LEAST_ALIKE = 0.5
_MOST_CELLS = 2000  # that are looked at for the handout's; all are run
_CHECK = re.compile(r"""^\s*\w+\.check\(\s*["'](?:tests/)?([^"'\n]+?)(?:\.py)?["']""", re.MULTILINE)
_PLACEHOLDER = re.compile(
    r"(?im)^\W*(your (code|answer) here|type your answer here, replacing this text"
    r"|raise NotImplementedError)\W*$"
)


@dataclass(frozen=True)
class Layout:
    """A student's notebook, laid against the handout."""

    source: str  # see `protocol.cells`
    written: dict[str, str]  # Markdown, by question
    found: float  # the share of the handout's cells that it has
    own_lines: frozenset[str]  # those that the handout lacks
    has_stray_text: bool  # whether a written answer may stand outside its cell
    notes: list[str]


def lay_out(cells: list[NotebookCell], plan: Plan) -> Layout:
    """Gives the code to run, with our tests in place of the student's copies, and the written answers."""
    matches = _match(cells[:_MOST_CELLS], plan.cells)
    places = _places(matches, plan.cells, len(cells))
    owners = _owners(matches, plan.cells, len(cells))
    originals = {index: plan.cells[position] for position, index in matches.items()}
    whole = squeeze("".join(cell.text for cell in cells))
    steps: list[Step] = []
    notes = []
    for index, cell in enumerate(cells):
        original, text = originals.get(index), cell.text if cell.kind == "code" else ""
        if original and original.kind == "code":
            if original.role == "test":
                if squeeze(text) != squeeze(original.text):
                    notes.append(
                        f"Cell {cell.number} is a test. The course's own was run, and not your changes."
                    )
                text = ""
            elif original.role == "locked" and (not text or squeeze(original.text) not in whole):
                text = original.text
                notes.append(f"Cell {cell.number} is read-only, so it was run as it was handed out.")
            elif not text:
                text = cell.text
                notes.append(f"Cell {cell.number} is a text cell that holds code. It was run as code.")
        if text.strip():
            steps.append(Cell(cell.number, as_python(text), owners.get(index, "")))
        steps += places[index]
    given = {line.strip() for cell in plan.cells for line in cell.text.split("\n")}
    asked = {cell.question for cell in plan.cells if cell.role == "written"}
    prose = [
        cell for index, cell in enumerate(cells) if cell.kind != "code" and owners.get(index) not in asked
    ]
    stray = {line.strip() for cell in prose for line in cell.text.split("\n")} - given - {""}
    return Layout(
        source=join_steps(steps),
        written=_written(cells, owners, plan.cells),
        found=len(matches) / max(len(plan.cells), 1),
        own_lines=frozenset({line.strip() for cell in cells for line in cell.text.split("\n")} - given),
        has_stray_text=bool(stray)
        or any(c.role == "written" and p not in matches for p, c in enumerate(plan.cells)),
        notes=notes[:10],
    )


def squeeze(text: str) -> str:
    """Gives the text without its spaces, for comparing cells."""
    return "".join(text.split())


def _match(cells: list[NotebookCell], handout: list[HandoutCell]) -> dict[int, int]:
    """Pairs the handout's cells with the student's: as many as can be in order, and then those that moved."""
    theirs = [_Features(cell) for cell in cells]
    scores = [[ours.likeness(other) for other in theirs] for ours in map(_Features, handout)]
    best = [[0.0] * (len(cells) + 1)]
    for row in scores:
        above, current = best[-1], [0.0]
        for index, score in enumerate(row):
            current.append(max(current[index], above[index + 1], above[index] + score))
        best.append(current)
    matches: dict[int, int] = {}
    position, index = len(handout), len(cells)
    while position and index:  # from the end, so that the last of several copies counts
        score = scores[position - 1][index - 1]
        if score and best[position][index] == best[position - 1][index - 1] + score:
            position, index = position - 1, index - 1
            matches[position] = index
        elif best[position][index] == best[position - 1][index]:
            position -= 1
        else:
            index -= 1
    texts = [squeeze(cell.text) for cell in handout]
    for position, row in enumerate(scores):
        if position not in matches:
            free = set(range(len(cells))) - set(matches.values())
            score, index = max(((row[index], index) for index in free), default=(0, 0))
            if score > 1 or (score and texts.count(texts[position]) == 1):
                matches[position] = index
    return matches


class _Features:
    """What one cell is recognised by."""

    def __init__(self, cell: NotebookCell | HandoutCell) -> None:
        self.is_code = cell.kind == "code"
        self.ids = set(cell.ids)
        self.checks = set(_CHECK.findall(cell.text)) if self.is_code else set()
        self.text = squeeze(cell.text)
        self.words = set(re.findall(r"\w+", cell.text))
        self.is_filled_in = isinstance(cell, HandoutCell) and cell.role in ("answer", "written")
        self.is_check = isinstance(cell, HandoutCell) and cell.role == "check"
        self.own_words = set(re.findall(r"\w+", _PLACEHOLDER.sub("", cell.text)))

    def likeness(self, other: "_Features") -> float:
        """Scores a student's cell against this one of the handout. It is 0 for a different cell."""
        if self.is_check:
            return 2 + (self.text == other.text) / 2 if self.checks & other.checks else 0
        same_id = not self.ids.isdisjoint(other.ids)
        if not same_id and self.is_code != other.is_code:
            return 0
        if self.text == other.text:
            share = 1.0 if self.text else 0.1
        elif self.is_filled_in:
            share = 0.9 * len(self.own_words & other.words) / max(len(self.own_words), 1)
        else:
            share = 0.9 * len(self.words & other.words) / max(len(self.words | other.words), 1)
        if same_id:  # a copy of a cell has its ids too
            return 1.1 + share
        return share if share >= _LEAST_ALIKE else 0


def _places(matches: dict[int, int], handout: list[HandoutCell], count: int) -> defaultdict[int, list[str]]:
    """Lists the questions whose tests run after each of the student's cells.

    That is at the test's own cell. If that is gone, or stands above the answer, it is just before
    the next of the handout's cells below the answer.
    """
    places: defaultdict[int, list[str]] = defaultdict(list)
    answers: list[int] = []  # the handout's answer cells since the tests before
    tested = False
    for position, cell in enumerate(handout):
        if cell.role == "answer":
            answers, tested = [position] if tested else [*answers, position], False
        if not cell.tested:
            continue
        tested = True
        last_answer = max((matches[p] for p in answers if p in matches), default=-1)
        index = matches.get(position, -1)
        if cell.role not in ("test", "check") or index <= last_answer:
            above = [matches[p] for p in range(position + 1) if p in matches]
            start = max(last_answer, above[-1] if above else -1)
            below = [i for p, i in matches.items() if i > start and (p > position or p < min(answers or [0]))]
            index = min(below, default=count) - 1
        places[max(index, 0)] += cell.tested
    return places


def _owners(matches: dict[int, int], handout: list[HandoutCell], count: int) -> dict[int, str]:
    """Names the question that each cell answers. Cells that were added beside an answer belong to it."""
    matched = set(matches.values())
    owners: dict[int, str] = {}
    for role in ("written", "answer"):
        for position, cell in enumerate(handout):
            if cell.role != role or not cell.question:
                continue
            above = [matches[p] for p in range(position) if p in matches]
            start = matches.get(position, above[-1] if above else -1)
            if position in matches:
                owners[start] = cell.question
            for index in range(start + 1, count):
                if index in matched:
                    break
                owners.setdefault(index, cell.question)
    for position, index in matches.items():
        if handout[position].role == "written":
            while (index := index - 1) >= 0 and index not in matched and index not in owners:
                owners[index] = handout[position].question
    return owners


def _written(cells: list[NotebookCell], owners: dict[int, str], handout: list[HandoutCell]) -> dict[str, str]:
    parts: dict[str, list[str]] = {cell.question: [] for cell in handout if cell.role == "written"}
    blank = {squeeze(cell.text) for cell in handout if cell.role == "written"}
    for index, cell in enumerate(cells):
        text = _PLACEHOLDER.sub("", cell.text).strip("\n").rstrip()
        if owners.get(index) in parts and text and squeeze(cell.text) not in blank:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            parts[owners[index]].append(f"{fence}python\n{text}\n{fence}" if cell.kind == "code" else text)
    return {name: "\n\n".join(texts) for name, texts in parts.items()}
