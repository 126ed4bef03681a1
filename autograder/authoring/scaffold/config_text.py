"""Edits `grading.yml` as text, so that the instructor's comments and layout are kept."""

import re
import secrets
import tempfile
from pathlib import Path
from textwrap import dedent, indent
from typing import Any

import yaml

from ...course.model import CONFIG_NAME
from ...course.reading import read_config
from ...errors import CourseError
from ...files import write_atomic

Edit = tuple[yaml.Node, str]  # a value in the file, and the text to put in its place


def entries(node: Any) -> dict[str, Any]:
    """Gives the nodes of a mapping's values by key, and nothing for another kind of node."""
    return {key.value: value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}


def assignment_nodes(text: str) -> dict[str, Any]:
    """Gives each assignment's node, which knows its place in `text`."""
    return entries(entries(yaml.compose(text)).get("assignments"))


def replaced(text: str, edits: list[Edit]) -> str:
    """Applies the edits. A value that several keys share through an anchor is edited once."""
    places = {(node.start_mark.index, node.end_mark.index): new for node, new in edits}
    for (start, end), new in sorted(places.items(), reverse=True):
        anchor = re.match(r"(&\S+\s+)?", text[start:end])
        text = text[: start + (anchor.end() if anchor else 0)] + new + text[end:]
    return text


def with_new_seed(text: str) -> str:
    """Gives the file a fresh secret seed."""
    line = f'seed: "{secrets.token_hex(16)}"  # Hidden inputs come from this. Keep it secret.'
    changed, count = re.subn(r"(?m)^seed:[^\r\n]*", line, text, count=1)
    return changed if count else re.sub(r"(?m)^(?=assignments:)", f"{line}\n", text, count=1)


def with_offering(text: str, name: str) -> str:
    """Names the offering that the file now describes."""
    line = f'offering: "{name}"  # A term keeps to the offering that it began in. `reschedule` sets this.'
    changed, count = re.subn(r"(?m)^offering:[^\r\n]*", line, text, count=1)
    end = "\r\n" if "\r\n" in text else "\n"
    return changed if count else re.sub(r"(?m)^(?=assignments:)", line + end, text, count=1)


def _spans(text: str) -> dict[str, range]:
    """Gives the lines of each assignment, without the blank lines and comments that follow it."""
    lines = text.split("\n")
    document: Any = yaml.compose(text)
    assignments: Any = entries(document).get("assignments")
    keys = [key for key, _ in assignments.value] if entries(assignments) else []
    starts = sorted(key.start_mark.line for key in [*keys, *(key for key, _ in document.value)])
    spans = {}
    for key in keys:
        first = key.start_mark.line
        end = next((start for start in starts if start > first), len(lines))
        while not lines[end - 1].strip() or lines[end - 1].lstrip().startswith("#"):
            end -= 1
        spans[key.value] = range(first, end)
    return spans


def blocks(text: str) -> dict[str, str]:
    """Gives each assignment's own lines, moved to the margin."""
    lines = text.split("\n")
    return {name: dedent("\n".join(lines[s.start : s.stop])) + "\n" for name, s in _spans(text).items()}


def without_assignments(text: str) -> str:
    """Gives the course's own settings, ending with an empty `assignments:`."""
    lines, spans = text.split("\n"), list(_spans(text).values())
    above, below = lines[: spans[0].start], lines[spans[-1].stop :]
    return "\n".join(above).rstrip() + "\n" + "\n".join(below)


def with_assignment(text: str, block: str, config: Path) -> str:
    """Puts `block` in the place of the assignment of its name, or else after the last one."""
    lines, spans = text.rstrip("\n").split("\n"), _spans(text)
    (name,) = entries(yaml.compose(block))
    if spans:
        last = spans.get(name) or list(spans.values())[-1]
        margin = lines[last.start].removesuffix(lines[last.start].lstrip())
        new = indent(block, margin).rstrip("\n")
        lines[last.start if name in spans else last.stop : last.stop] = [new] if name in spans else ["", new]
    else:
        heads = [number for number, line in enumerate(lines) if line.startswith("assignments:")]
        if not heads:
            lines.append("assignments:")
        lines.insert(heads[0] + 1 if heads else len(lines), indent(block, "  ").rstrip("\n"))
    result = "\n".join(lines) + "\n"
    if not is_valid(result):
        raise CourseError(f"In {config}, put each assignment on lines of its own, without {{ }}.")
    return result


def is_valid(text: str) -> bool:
    """Tells whether `text` would be read as a course."""
    with tempfile.TemporaryDirectory() as folder:
        write_atomic(trial := Path(folder) / CONFIG_NAME, text)
        try:
            read_config(trial)
        except CourseError:
            return False
    return True
