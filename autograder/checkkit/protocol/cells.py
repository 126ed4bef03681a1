"""A notebook's code as one text, in which a comment starts each cell and marks each question's place.

| Line                | Means                                                        |
|---------------------|--------------------------------------------------------------|
| `# %% cell N`       | The lines below are the Nth cell of the student's notebook   |
| `# %% answers NAME` | The next cell answers that question, so its plots are kept   |
| `# %% tests NAME`   | That question's tests run here                               |
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_MARK = re.compile(r"# %% (cell(?= \d{1,9}$)|answers|tests) (\w+)")


@dataclass(frozen=True)
class Cell:
    """One cell's Python. `line` is where that starts in the joined text."""

    number: int
    text: str
    question: str = ""
    line: int = 1


Step = Cell | str  # a cell to run, or the question whose tests run next


def join_steps(steps: Iterable[Step]) -> str:
    """Writes the steps as one text. A line of a cell that looks like a mark is indented."""
    parts = []
    for step in steps:
        if isinstance(step, str):
            parts.append(f"# %% tests {step}\n")
        else:
            lines = [f" {line}" if _MARK.fullmatch(line) else line for line in step.text.rstrip().split("\n")]
            answers = [f"# %% answers {step.question}"] if step.question else []
            parts.append("\n".join([*answers, f"# %% cell {step.number}", *lines, ""]))
    return "\n".join(parts)


def split_steps(source: str) -> list[Step]:
    """Reverses `join_steps`. Code under no mark is a cell too."""
    steps: list[Step] = []
    lines = re.split(r"\r\n?|\n", source)
    marks = [(index, mark) for index, line in enumerate(lines) if (mark := _MARK.fullmatch(line))]
    start, number, question = 0, 1, ""
    for index, mark in [*marks, (len(lines), None)]:
        if (text := "\n".join(lines[start:index])).strip():
            steps.append(Cell(number, text.rstrip(), question, start + 1))
        start = index + 1
        if mark and mark[1] == "cell":
            number = int(mark[2])
            question = question if index and lines[index - 1].startswith("# %% answers") else ""
        elif mark and mark[1] == "answers":
            question = mark[2]
        elif mark:
            steps.append(mark[2])
    return steps
