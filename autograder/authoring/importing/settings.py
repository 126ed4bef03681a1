"""An imported assignment's part of `grading.yml`. What the instructor has set there is kept."""

import math
import re
from typing import Any

from ...course.config import CourseConfig, Limits
from .source import Source

_MEMORY_MB = 2000
_FILE_MB = 64
_SLOWER = 5  # a student's cell may take this many times as long as the solution's


def assignment_block(
    source: Source,
    functions: dict[str, list[str]],
    libraries: list[str],
    course: dict[str, Any],
    name: str,
    stem: str,
) -> dict[str, Any]:
    """Gives the keys. `course` is the whole file as YAML reads it, and `stem` the notebook's name."""
    old = (course.get("assignments") or {}).get(name) or {}
    questions: dict[str, Any] = {}
    written: dict[str, Any] = {}
    for key, question in source.questions.items():
        own = {"title": question.title, "points": _plain(question.points), "functions": functions[key]}
        questions[key] = {k: v for k, v in (old.get("questions", {}).get(key, {}) | own).items() if v != []}
    for key, question in source.written.items():
        points = question.points or old.get("written", {}).get(key, {}).get("points", 0)
        written[key] = {"title": question.title, "points": _plain(points)}
    counted = [q for q in questions.values() if q.get("part", "code") == "code" and not q.get("extra_credit")]
    prose = "\n".join(cell.student or "" for cell in source.cells if cell.kind == "markdown")
    title = next(iter(re.findall(r"(?m)^#{1,2} +[*_]*([^<\n]*\w[^<*_\n]*)", prose)), stem).strip()
    general = course.get("libraries", CourseConfig.model_fields["libraries"].default)
    limits = Limits.model_validate(course.get("limits") or {})
    block: dict[str, Any] = {"title": title, "notebook": "", "points": 0} | old
    block |= {
        "points": _plain(sum(question["points"] for question in [*counted, *written.values()])),
        "libraries": list(dict.fromkeys([*old.get("libraries", general), *libraries])),
        "limits": {"memory_mb": max(limits.memory_mb, _MEMORY_MB), "file_mb": max(limits.file_mb, _FILE_MB)}
        | old.get("limits", {}),
        "questions": questions,
        "written": written,
    }
    is_ours = old.get("parts") in (None, _own_shares(old))
    if course.get("parts") and is_ours and block["points"]:  # the course's parts would change the points
        block["parts"] = _own_shares(block)
    return block


def _own_shares(block: dict[str, Any]) -> dict[str, float]:
    """Gives the parts that leave every question's points as they are."""
    written = sum(question.get("points", 0) for question in block.get("written", {}).values())
    share = 100 * written / (block.get("points") or 1)
    return {"code": 100 - share, "written": share}


def with_room(
    block: dict[str, Any], course: dict[str, Any], longest: float, seconds: float
) -> dict[str, Any]:
    """Raises the time limits if the solution, with its slowest cell taking `longest`, comes near them."""
    own = dict(block["limits"])
    limits = Limits.model_validate((course.get("limits") or {}) | own)
    if 2 * longest > limits.cell_seconds or (
        "cell_seconds" not in own and _SLOWER * longest > limits.cell_seconds
    ):
        own["cell_seconds"] = 10 * math.ceil(_SLOWER * longest / 10)
    least = 3 * own.get("cell_seconds", limits.cell_seconds) + _SLOWER * seconds
    if 2 * seconds > limits.notebook_seconds or (
        "notebook_seconds" not in own and least > limits.notebook_seconds
    ):
        own["notebook_seconds"] = 10 * math.ceil(least / 10)
    return block | {"limits": own}


def _plain(points: float) -> float:
    return int(points) if points == int(points) else round(points, 6)
