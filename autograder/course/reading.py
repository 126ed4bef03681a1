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
from .config import AssignmentConfig, CourseConfig, Parts
from .points import weights_by_part

Place = tuple[str | int, ...]
Problem = tuple[Place, str]

# A question gets a column in grades.csv, between these.
COLUMNS_BEFORE = ("student", "name")
COLUMNS_AFTER = ("raw_score", "penalty", "score", "max_score", "status", "notes")
RESERVED_COLUMNS = {*COLUMNS_BEFORE, *COLUMNS_AFTER}
# An assignment gets a column in term.csv, after COLUMNS_BEFORE and before these.
TERM_COLUMNS_AFTER = ("slip_days_used", "total", "letter", "notes")
TERM_NAMES = (*COLUMNS_BEFORE, *TERM_COLUMNS_AFTER, "term", "standing", "roster")

_DATE_FIX = "Write it like 2027-03-14 23:59, and give the zone under 'timezone:'."
_NO_BREAK_SPACE = re.compile(
    rb" *(\w+:)?\xc2\xa0"
)  # in the indentation or after a key, as pasted from a page


def read_config(path: Path) -> CourseConfig:
    """Reads and validates the file, or raises `CourseError` with every fault found."""
    data = path.read_bytes()
    for number, line in enumerate(data.splitlines(), 1):
        if _NO_BREAK_SPACE.match(line):
            raise CourseError(f"{path}:{number}: YAML does not take a no-break space for a space. Retype it.")
    try:
        if problems := list(_misread(yaml.compose(data, yaml.CSafeLoader), ())):
            raise located(path, problems)
        raw = yaml.load(data, yaml.CSafeLoader)
    except yaml.reader.ReaderError as error:
        raise CourseError(f"{path} is not text that YAML reads ({error.reason}). Save it as UTF-8.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise CourseError(f"{path} is not valid YAML: {error}") from None
    try:
        course = CourseConfig.model_validate(raw)
    except ValidationError as error:
        problems += [_explain(detail) for detail in error.errors()]
    else:
        problems += _shares_that_miss_100(("parts",), course.parts)
        problems += _term_inconsistencies(course)
        for name, assignment in course.assignments.items():
            problems += _inconsistencies(("assignments", name), assignment)
            problems += _faults_in_parts(("assignments", name), assignment, course.parts)
            problems += _private_data_given_out(("assignments", name), assignment, course)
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
    """Names the choice nearest to a misspelt word, or else lists them all."""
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
        is_date = len(place) == 3 and place[0] == "assignments" and place[2] in ("opens", "due")
        if is_date and not node.tag.endswith(":null"):
            if not _is_date(node.value):
                yield place, f"'{node.value}' is not a date. {_DATE_FIX}"
            elif place[2] == "due" and node.style and ":" not in node.value:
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
        case (*_, "parts"):
            section = Parts
        case (*_, "measure"):
            section = config.MeasureConfig
        case ("term",):
            section = config.TermPolicy
        case ("term", "outside", _):
            section = config.OutsideColumn
        case ("term", "sittings", _):
            section = config.SittingConfig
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
        case "string_pattern_mismatch" if "functions" in place:
            return place, f"write '{detail['input']}' as a plain name, like covariance or Centroid.fit."
        case "string_pattern_mismatch" if "libraries" in place:
            return place, f"write '{detail['input']}' as it is imported: sklearn, and not scikit-learn."
        case "string_pattern_mismatch":
            return place, f"'{detail['input']}' must be lower-case letters, digits and single underscores."
        case kind if kind.startswith("datetime"):
            return place, f"'{detail['input']}' is not a date. {_DATE_FIX}"
        case "zoneinfo_str":
            return place, f"'{detail['input']}' is not a time zone. Write one like America/Toronto."
        case "string_type" if detail["input"] is None:
            return place, "has no value. Write one after the colon."
        case "literal_error" if place == ("format",) and not isinstance(detail["input"], int):
            return place, "write it as a whole number with no quotes: 'format: 1'."
        case "literal_error" if place == ("format",):
            return place, "this release reads format 1. Upgrade mlcourse."
    return place, f"{detail['msg']} (found {detail['input']!r})."


def _term_inconsistencies(course: CourseConfig) -> Iterator[Problem]:
    term = course.term
    if term.slip_days is None and term.slip_days_each is not None:
        yield ("term", "slip_days_each"), "this limits slip days, but there are none. Add 'slip_days:'."
    if len(set(term.letters.values())) < len(term.letters):
        yield ("term", "letters"), "two letters start at the same total. Change one."
    if term.letters and min(term.letters.values()) > 0:
        yield ("term", "letters"), "the lowest totals have no letter. Add one that starts at 0, as in 'F: 0'."
    taken = {*course.assignments, *TERM_NAMES}
    for key, columns in (("outside", term.outside), ("sittings", term.sittings)):
        for name in (name for name in columns if name in taken):
            yield ("term", key, name), "a column or a file of the term already has this name. Rename it."
        taken |= set(columns)
    for name, sitting in term.sittings.items():
        if fault := sitting_fault(sitting, course):
            yield ("term", "sittings", name), fault


def sitting_fault(sitting: config.SittingConfig, course: CourseConfig) -> str:
    """Says what is wrong with a sitting's settings, as far as grading.yml alone can tell."""
    for id in (topic.partition("/")[0] for topic in sitting.topics):
        if id not in course.assignments:
            return f"its topic '{id}' is not an assignment. {suggest(id, course.assignments)}"
    return (
        "own_code is more than questions, which counts them." if sitting.own_code > sitting.questions else ""
    )


def _inconsistencies(place: Place, assignment: AssignmentConfig) -> Iterator[Problem]:
    if keyword.iskeyword(str(place[-1])) or place[-1] in sys.stdlib_module_names:
        yield place, "Python already uses this name, so students could not import it. Rename it."
    total = sum(q.points for q in assignment.questions.values() if q.part == "code" and not q.extra_credit)
    total += sum(w.points for w in assignment.written.values())
    if not math.isclose(total, assignment.points):
        yield (
            (*place, "points"),
            f"the code and written questions add up to {total:g}, not {assignment.points:g}. "
            f"Change a question's points, or write 'points: {total:g}'.",
        )
    if not assignment.notebook:
        yield from _lacks_of_a_module(place, assignment)
    if assignment.questions and all(question.dropped for question in assignment.questions.values()):
        yield (*place, "questions"), "every question is dropped. Keep one, or remove the assignment."
    for name in assignment.written:
        if name in assignment.questions or name in RESERVED_COLUMNS:
            yield (*place, "written", name), "this name is already a column of grades.csv. Rename it."
    owners: dict[str, str] = {}
    earlier: list[str] = []
    listed = {function for question in assignment.questions.values() for function in question.functions}
    for name, question in assignment.questions.items():
        here = (*place, "questions", name)
        if name in RESERVED_COLUMNS:
            yield here, "this name is already a column of grades.csv. Rename it."
        if question.measure and question.measure.baseline == question.measure.target:
            yield (*here, "measure"), "the baseline equals the target. Points run from one to the other."
        for function in question.functions:
            if "." in function and function.partition(".")[0] in listed:
                yield (*here, "functions"), f"{function} is listed, and so is its whole class. Keep one."
            if owners.setdefault(function, name) != name and not assignment.notebook:
                steps = " To grade one variable at each step, write a notebook, and use `mlcourse import`."
                yield (
                    (*here, "functions"),
                    f"{function} already belongs to '{owners[function]}'. Keep one."
                    + steps * (question.kind == "answer"),
                )
        for other in question.depends_on:
            if other not in earlier:
                yield (
                    (*here, "depends_on"),
                    f"'{other}' is not an earlier question. {suggest(other, earlier)}",
                )
        earlier.append(name)


def _lacks_of_a_module(place: Place, assignment: AssignmentConfig) -> Iterator[Problem]:
    """Only a notebook can do without points, without tests, or with questions that list no function."""
    if not assignment.points:
        yield (*place, "points"), "Input should be greater than 0 (found 0)."
    if not assignment.questions:
        yield (*place, "questions"), "missing. Add 'questions:' here, with at least one."
    for name, question in assignment.questions.items():
        if not question.functions:
            yield (
                (*place, "questions", name, "functions"),
                "missing. Add 'functions:' here, with at least one.",
            )


def _shares_that_miss_100(place: Place, parts: Parts | None) -> Iterator[Problem]:
    if parts and not math.isclose(total := sum(parts.model_dump().values()), 100):
        yield place, f"the shares are percentages, and add up to {total:g}. Make them add up to 100."


def _faults_in_parts(place: Place, assignment: AssignmentConfig, general: Parts | None) -> Iterator[Problem]:
    """The course's shares may name a part that an assignment lacks. Its own may not."""
    yield from _shares_that_miss_100((*place, "parts"), assignment.parts)
    if (parts := assignment.parts or general) is None:
        return
    wanted = [part for part, share in parts.model_dump().items() if share]
    lacking = [part for part in wanted if part not in weights_by_part(assignment)]
    if lacking and (assignment.parts or lacking == wanted):
        yield (
            (*place, "parts"),
            f"no question with points is in the part '{lacking[0]}'. Add one, or give the assignment "
            "'parts:' without it.",
        )


def _private_data_given_out(
    place: Place, assignment: AssignmentConfig, course: CourseConfig
) -> Iterator[Problem]:
    for other_id, other in course.assignments.items():
        for name in assignment.private_data:
            if name in other.data:
                text = f"'{name}' is also under 'data:' of {other_id}, so students would get it. Keep one."
                yield (*place, "private_data"), text
