"""What the course gives a marker for each written question: its wording, a model answer and a rubric."""

import re
from dataclasses import dataclass
from pathlib import Path

from . import Assignment
from .sections import split

_MARKS = re.compile(r"[*_`\s]*([+-]?\d*[.,]?\d+)\s*(?:marks?|points?|pts?)?[*_`\s]*", re.IGNORECASE)
_HEADER = re.compile(r"[*_`\s]*(marks?|points?|pts)[*_`\s]*", re.IGNORECASE)
_RULE = re.compile(r"[\s|:-]*")


@dataclass(frozen=True)
class Guide:
    """One question's wording from the handout, and its part of `solutions/written/<id>.md`."""

    question: str
    model_answer: str
    rubric: list[tuple[float, str]]  # marks, and what they are for
    fault: str = ""  # why the rubric's table could not be read


def read_guides(assignment: Assignment) -> dict[str, Guide]:
    """Reads a guide for every written question. What the course does not give is left empty."""
    titles = {name: question.title for name, question in assignment.config.written.items()}
    asked = split(_text(assignment.folder / "README.md"), titles, stop_at_other_headings=True)
    wording = {} if asked.by_number else asked.found  # a bare number may be a code question's
    answered = split(_text(assignment.written_path), titles).found
    return {name: read_guide(wording.get(name, ""), answered.get(name, "")) for name in titles}


def read_guide(question: str, section: str) -> Guide:
    """Takes the table with a `Marks` column out of `section`. The rest is the model answer."""
    answer: list[str] = []
    rubric: list[tuple[float, str]] = []
    column = None  # of the marks, while inside the table
    for line in section.split("\n"):
        cells = [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
        if "|" in line and len(cells) == 2 and any(map(_HEADER.fullmatch, cells)):
            column = 0 if _HEADER.fullmatch(cells[0]) else -1
        elif column is None and len(cells) > 2 and any(map(_HEADER.fullmatch, cells)):
            return Guide(question, section, [], f"A rubric has two columns, Marks and For: {line.strip()}")
        elif column is not None and _RULE.fullmatch(line):
            continue
        elif column is None or "|" not in line:
            column = None
            answer.append(line)
        else:
            marks = _MARKS.fullmatch(cells.pop(column).replace("−", "-"))
            words = "|".join(cells).replace("\\|", "|")  # a formula may hold bars
            if not marks or not words:
                return Guide(question, section, [], f"This row needs a number and words: {line.strip()}")
            if words.strip("*_ :").casefold() != "total":
                rubric.append((float(marks[1].replace(",", ".")), words))
    return Guide(question, "\n".join(answer).strip(), rubric)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
