"""The generated part of a README: the due date, the points, and how to work."""

import re
from pathlib import Path

from ..checkkit.trusted.wording import points
from ..course import Assignment
from ..errors import CourseError
from .sources import explore_path, read

_START, _END = "<!-- tasks -->", "<!-- /tasks -->"
_MARKER = re.compile(r"^ *<!-- *(/?)tasks *--> *$", re.MULTILINE | re.IGNORECASE)


def readme_path(assignment: Assignment) -> Path:
    return assignment.folder / "README.md"


def current_readme(assignment: Assignment, add_markers: bool = False) -> str:
    """The README with today's tasks. With `add_markers`, one that has no place for them gets one."""
    path = readme_path(assignment)
    text = read(path) if path.is_file() else f"# {plain(assignment.config.title)}\n"
    block = f"{_START}\n\n{_tasks(assignment)}\n\n{_END}"
    match list(_MARKER.finditer(text)):
        case []:
            return f"{text.rstrip()}\n\n{block}\n" if add_markers else text
        case [start, end] if not start[1] and end[1]:
            return text[: start.start()] + block + text[end.end() :]
        case markers:
            line = text.count("\n", 0, markers[-1].start()) + 1
            raise CourseError(f"{path}:{line}: write {_START} once, and {_END} once below it.")


def plain(text: str) -> str:
    """Markdown that shows `text` as it is."""
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", " ".join(text.split()))


def _tasks(assignment: Assignment) -> str:
    return "\n\n".join(filter(None, [_due(assignment), _table(assignment), _how_to(assignment)]))


def _due(assignment: Assignment) -> str:
    if assignment.due is None:
        return ""
    zone, late = assignment.course.config.timezone, assignment.late
    due = assignment.due.astimezone(zone)
    text = f"**Due {due:%A} {due.day} {due:%B %Y} at {due:%H:%M}** ({plain(zone.key)})."
    if late.percent_per_day and late.max_percent:
        text += f" Late work loses {late.percent_per_day:g}% a day"
        text += f", up to {late.max_percent:g}%" * (late.max_percent < 100)
        text += f", after {late.grace_minutes:g} minutes of grace" * bool(late.grace_minutes) + "."
    return text


def _table(assignment: Assignment) -> str:
    rows = ["| Question | Topic | You write | Points |", "|---|---|---|--:|"]
    for name, question in assignment.config.questions.items():
        worth = "dropped" if question.dropped else points(question.points)
        rows.append(f"| `{name}` | {plain(question.title)} | {_listed(question.functions)} | {worth} |")
    for name, written in assignment.config.written.items():
        rows.append(f"| `{name}` | {plain(written.title)} | a written answer | {points(written.points)} |")
    return "\n".join([*rows, f"| **Total** | | | **{points(assignment.max_score)}** |"])


def _how_to(assignment: Assignment) -> str:
    rules, name = assignment.rules, assignment.id
    forbidden = [
        f"{_listed(q.forbidden)} in `{key}`" for key, q in assignment.questions.items() if q.forbidden
    ]
    steps = {
        "Install": "With Python 3.11 or later, run `pip install -r requirements.txt` "
        "in the handout's folder.",
        "Check": f"Fill in `{name}.py`. `python check.py` runs the public checks, and "
        f"`python check.py {next(iter(assignment.questions))}` those of one question; `pytest` works too. "
        f"Hidden checks try other inputs, and carry {rules.hidden_share * 100:g}% of each question's points.",
        "Dropped": "A dropped question is not graded. Where your other answers call its functions, grading "
        "supplies them; on your own machine you need your own."
        * any(q.dropped for q in assignment.config.questions.values()),
        "Explore": "Open `explore.ipynb` in Colab or Jupyter (`pip install notebook`), or run "
        "`python explore.py`." * explore_path(assignment).is_file(),
        "Written": _written(assignment),
        "Submit": "Put your written answers in `answers.md`. " * bool(rules.written)
        + f"Run `python check.py --submit`, and upload `{name}-submission.zip`.",
        "Allowed": f"You may import {_listed(rules.libraries + rules.given)} and the standard library. "
        + (f"Forbidden calls: {'; '.join(forbidden)}." if forbidden else "No call is forbidden."),
        "Limits": f"Your code gets {rules.public_seconds:g} s of processor time for a public check, "
        f"{rules.hidden_seconds:g} s for a hidden one, and {rules.memory_mb} MB of memory.",
    }
    return "\n".join(f"- **{step}.** {text}" for step, text in steps.items() if text)


def _written(assignment: Assignment) -> str:
    worth = [written.points for written in assignment.config.written.values()]
    sentences = [
        "Course staff mark the written questions that carry points." * any(worth),
        "A written question worth 0 is for practice, and does not affect your score." * (not all(worth)),
    ]
    return " ".join(filter(None, sentences))


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
