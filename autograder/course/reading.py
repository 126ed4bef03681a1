"""Reads `grading.yml`, and turns each fault in it into a line number and a fix."""

import difflib
import keyword
import math
import re
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from ..errors import CourseError
from . import config
from .config import AssignmentConfig, CourseConfig

Place = tuple[str | int, ...]
Problem = tuple[Place, str]

# A question gets a column in grades.csv, between these.
COLUMNS_BEFORE = ("student", "name")
COLUMNS_AFTER = ("raw_score", "penalty", "score", "max_score", "status", "notes")
RESERVED_COLUMNS = {*COLUMNS_BEFORE, *COLUMNS_AFTER}

_DATE_FIX = "Write it like 2027-03-14 23:59, and give the zone under 'timezone:'."
_NO_BREAK_SPACE = re.compile(
    rb" *(\w+:)?\xc2\xa0"
)  # in the indentation or after a key, as pasted from a page


def read_config(path: Path) -> CourseConfig:
    data = path.read_bytes()
    for number, line in enumerate(data.splitlines(), 1):
        if _NO_BREAK_SPACE.match(line):
            raise CourseError(f"{path}:{number}: YAML does not take a no-break space for a space. Retype it.")
    try:
        if problems := list(_misread(yaml.compose(data), ())):
            raise located(path, problems)
        raw = yaml.safe_load(data)
    except yaml.reader.ReaderError as error:
        raise CourseError(f"{path} is not text that YAML reads ({error.reason}). Save it as UTF-8.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise CourseError(f"{path} is not valid YAML: {error}") from None
    try:
        course = CourseConfig.model_validate(raw)
    except ValidationError as error:
        problems += [_explain(detail) for detail in error.errors()]
    else:
        for name, assignment in course.assignments.items():
            problems += _inconsistencies(("assignments", name), assignment)
    if problems:
        raise located(path, problems)
    return course


def located(path: Path, problems: Iterable[Problem]) -> CourseError:
    """An error that gives each problem its line in the file."""
    root = yaml.compose(path.read_bytes())
    lines = (
        f"{path}:{_line(root, place)}: {'.'.join(map(str, place)) or 'the file'}: {text}"
        for place, text in problems
    )
    return CourseError("\n".join(lines))


def suggest(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(choices) or '(none)'}."


def _line(node: yaml.Node | None, place: Place) -> int:
    line = 0
    for step in place:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    line, node = key.start_mark.line, value
    return line + 1


def _misread(node: yaml.Node | None, place: Place) -> Iterator[Problem]:
    """What YAML or the schema would accept, but not as the writer meant it."""
    if isinstance(node, yaml.ScalarNode):
        if len(place) == 3 and place[::2] == ("assignments", "due") and not node.tag.endswith(":null"):
            if not _is_date(node.value):
                yield place, f"'{node.value}' is not a date. {_DATE_FIX}"
            elif node.style and ":" not in node.value:
                yield place, "a date in quotes would mean the start of that day. Remove them, or add a time."
        elif node.tag.endswith(":int") and re.fullmatch(r"0\d+", node.value):
            yield (
                place,
                f"YAML reads {node.value} as an octal number. Remove the leading zero, or add quotes.",
            )
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if key.value in seen:
                yield (*place, key.value), "this key appears twice. Keep one."
            seen.add(key.value)
            yield from _misread(value, (*place, key.value))


def _is_date(text: str) -> bool:
    """Whether it starts with a real day. The schema would take a bare number for seconds since 1970."""
    try:
        datetime.strptime(re.split("[ Tt]", text)[0], "%Y-%m-%d")
    except ValueError:
        return False
    return True


def _keys_beside(place: Place) -> Iterable[str]:
    section: type[config.Section]
    match place[:-1]:
        case ("assignments", _):
            section = AssignmentConfig
        case (*_, "questions", _):
            section = config.Question
        case (*_, "written", _):
            section = config.WrittenQuestion
        case (*_, "limits"):
            section = config.Limits
        case (*_, "late"):
            section = config.LatePolicy
        case _:
            section = CourseConfig
    return section.model_fields


def _explain(detail: Any) -> Problem:
    place = tuple(step for step in detail["loc"] if step != "[key]")
    match detail["type"]:
        case "extra_forbidden":
            return place, f"unknown key. {suggest(str(place[-1]), _keys_beside(place))}"
        case "missing":
            return place, f"missing. Add '{place[-1]}:' here."
        case "model_type" | "dict_type":
            return place, "expected 'key: value' lines here. Check the indentation."
        case "string_pattern_mismatch" if "forbidden" in place:
            return place, f"write '{detail['input']}' with its full module, as in numpy.cov."
        case "string_pattern_mismatch":
            return place, f"'{detail['input']}' must be lower-case letters, digits and single underscores."
        case kind if kind.startswith("datetime"):
            return place, f"'{detail['input']}' is not a date. {_DATE_FIX}"
        case "zoneinfo_str":
            return place, f"'{detail['input']}' is not a time zone. Write one like America/Toronto."
        case "string_type" if detail["input"] is None:
            return place, "has no value. Write one after the colon."
        case "literal_error" if place == ("format",):
            return place, "this release reads format 1. Upgrade mlcourse."
    return place, f"{detail['msg']} (found {detail['input']!r})."


def _inconsistencies(place: Place, assignment: AssignmentConfig) -> Iterator[Problem]:
    if keyword.iskeyword(str(place[-1])) or place[-1] in sys.stdlib_module_names:
        yield place, "Python already uses this name, so students could not import it. Rename it."
    total = sum(q.points for q in assignment.questions.values())
    total += sum(w.points for w in assignment.written.values())
    if not math.isclose(total, assignment.points):
        yield (
            (*place, "points"),
            f"the questions add up to {total:g}, not {assignment.points:g}. "
            f"Change a question's points, or write 'points: {total:g}'.",
        )
    if all(question.dropped for question in assignment.questions.values()):
        yield (*place, "questions"), "every question is dropped. Keep one, or remove the assignment."
    for name in assignment.written:
        if name in assignment.questions or name in RESERVED_COLUMNS:
            yield (*place, "written", name), "this name is already a column of grades.csv. Rename it."
    owners: dict[str, str] = {}
    earlier: list[str] = []
    for name, question in assignment.questions.items():
        here = (*place, "questions", name)
        if name in RESERVED_COLUMNS:
            yield here, "this name is already a column of grades.csv. Rename it."
        for function in question.functions:
            if owners.setdefault(function, name) != name:
                yield (*here, "functions"), f"{function} already belongs to '{owners[function]}'. Keep one."
        for other in question.depends_on:
            if other not in earlier:
                yield (
                    (*here, "depends_on"),
                    f"'{other}' is not an earlier question. {suggest(other, earlier)}",
                )
        earlier.append(name)
