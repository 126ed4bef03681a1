"""The handout's deadline, its table of questions, and its list of how to work, in Markdown."""

import re

from ..checkkit.protocol.rules import QuestionRules
from ..checkkit.trusted.wording import points
from ..course import Assignment
from ..course.suite import read_suite
from ..text import count_of
from .sources import explore_path

_KINDS = {"answer": "a short answer", "plot": "a plot", "vectorised": "vectorised"}
_ALIGNMENT = ["--:", "---", "---", "---", "---", "--:"]


def plain(text: str) -> str:
    """Gives Markdown that shows `text` as it is."""
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", " ".join(text.split()))


def deadline(assignment: Assignment) -> str:
    """States the due date, if there is one, and the whole late policy."""
    if assignment.due is None:
        return ""
    zone, late, term = assignment.course.config.timezone, assignment.late, assignment.course.config.term
    due = assignment.due.astimezone(zone)
    sentences = [f"**Due {due:%A} {due.day} {due:%B %Y} at {due:%H:%M}** ({plain(zone.key)})."]
    costs = late.percent_per_day and late.max_percent
    if costs:
        cap = f", up to {late.max_percent:g}%" if late.max_percent < 100 else ""
        sentences.append(f"Late work loses {late.percent_per_day:g}% of its score for each day begun{cap}.")
    if late.grace_minutes and (costs or late.cutoff_days is not None):
        sentences.append(f"Up to {count_of(late.grace_minutes, 'minute')} past the deadline is on time.")
    if term.slip_days and term.slip_days_each != 0 and late.cutoff_days != 0:
        each = f", and at most {term.slip_days_each} for one assignment" if term.slip_days_each else ""
        sentences.append(
            f"You have {count_of(term.slip_days, 'slip day')} for the term{each}. While any are left, each "
            "late day spends one and costs no points."
        )
    if late.cutoff_days is not None:
        which = (
            f"Work more than {count_of(late.cutoff_days, 'day')} late" if late.cutoff_days else "Late work"
        )
        slip = ", even with slip days" if term.slip_days else ""
        sentences.append(f"{which} is not accepted{slip}: your last attempt before then counts, or else 0.")
    return " ".join(sentences)


def task_table(assignment: Assignment) -> str:
    """Lists every question with its number, part and points."""
    rules = assignment.rules
    rows = [["No.", "Question", "Topic", "Part", "You write", "Points"], _ALIGNMENT]
    for name, question in rules.questions.items():
        task = _listed(question.functions)
        if question.kind in _KINDS:
            task += f" ({_KINDS[question.kind]})"
        number = str(rules.number(name))
        rows.append([number, f"`{name}`", plain(question.title), question.part, task, _worth(question)])
    for name, written in assignment.written.items():
        number, worth = str(rules.number(name)), points(written.points)
        rows.append([number, f"`{name}`", plain(written.title), "written", "a written answer", worth])
    rows.append(["", "**Total**", "", "", "", f"**{points(assignment.max_score)}**"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _worth(question: QuestionRules) -> str:
    if question.dropped:
        return "dropped"
    if question.practice:
        return "practice"
    return f"{points(question.points)} extra" if question.extra_credit else points(question.points)


def how_to(assignment: Assignment) -> str:
    """Lists the steps from installing to submitting, and the rules of each kind of question set."""
    rules, name = assignment.rules, assignment.id
    steps = {
        "Install": "With Python 3.11 or later, run `pip install -r requirements.txt` "
        "in the handout's folder.",
        "Check": f"Fill in `{name}.py`. `python check.py` runs the public checks, and "
        f"`python check.py {next(iter(assignment.questions))}` those of one question; `pytest` works too. "
        + _hidden_checks(assignment),
    }
    steps |= _notes_on_kinds(assignment)
    if explore_path(assignment).is_file():
        steps["Explore"] = (
            "Open `explore.ipynb` in Colab or Jupyter (`pip install notebook`), or run `python explore.py`."
        )
    steps["Submit"] = f"Run `python check.py --submit`, and upload `{name}-submission.zip`."
    if rules.written:
        steps["Submit"] = f"Put your written answers in `answers.md`. {steps['Submit']}"
    steps["Allowed"] = _allowed(assignment)
    steps["Limits"] = (
        f"Your code gets {rules.public_seconds:g} s of processor time for a public check, "
        f"{rules.hidden_seconds:g} s for a hidden one, and {rules.memory_mb} MB of memory."
    )
    return "\n".join(f"- **{step}.** {text}" for step, text in steps.items())


def _hidden_checks(assignment: Assignment) -> str:
    suite, rules = read_suite(assignment), assignment.rules
    checks = [c for name, own in suite.checks.items() if not rules.questions[name].form_only for c in own]
    if not any(check.hidden for own in suite.checks.values() for check in own):
        return "There are no hidden checks."
    hidden, total = (sum(suite.points[c.name] for c in checks if c.hidden >= side) for side in (True, False))
    share = hidden / total if total else rules.hidden_share
    return f"Hidden checks try other inputs, and carry {round(share * 100, 1):g}% of the points for code."


def _notes_on_kinds(assignment: Assignment) -> dict[str, str]:
    everything = assignment.rules.questions.values()
    questions = {name: q for name, q in assignment.rules.questions.items() if not q.dropped}
    kinds = {question.kind for question in questions.values()}
    notes = {}
    if "answer" in kinds:
        notes["Short answers"] = (
            f"These go in `{assignment.id}.py` too. `check.py` tests only their form, and hidden checks "
            "decide whether they are right."
        )
    if "plot" in kinds:
        notes["Plots"] = (
            "Draw with matplotlib, and leave the figure open. Checks read its data, labels and scales, and "
            "staff see the picture."
        )
    if "vectorised" in kinds:
        notes["Vectorised"] = (
            "Checks count the Python steps that your function takes as its input grows. A loop, a "
            "comprehension, `map` or `np.vectorize` over the data fails, however fast it is."
        )
    for name, question in questions.items():
        if measure := question.measure:
            better = "higher" if measure.target > measure.baseline else "lower"
            notes[f"Open task `{name}`"] = (
                f"It is scored by {plain(measure.name)} on data that you do not hold; {better} is better: "
                f"no points at {measure.baseline:g}, all at {measure.target:g}, and a straight line between. "
                "`check.py` tests only its form."
            )
    if any(question.practice for question in questions.values()):
        notes["Practice"] = (
            "A practice question carries no points, and leaving it out costs nothing. If you answer it, "
            "your feedback gives its verdict once grades are released."
        )
    if any(question.extra_credit for question in questions.values()):
        notes["Extra credit"] = "Points marked extra are added on top of the total."
    if any(question.dropped for question in everything):
        notes["Dropped"] = (
            "A dropped question is not graded. Where your other answers call its functions, grading "
            "supplies them; on your own machine you need your own."
        )
    if assignment.written:
        notes["Written"] = _written(assignment)
    return notes


def _written(assignment: Assignment) -> str:
    worth = [written.points for written in assignment.written.values()]
    sentences = []
    if any(worth):
        sentences.append("Course staff mark the written questions that carry points.")
    if not all(worth):
        sentences.append("A written question worth 0 is for practice, and does not affect your score.")
    return " ".join(sentences)


def _allowed(assignment: Assignment) -> str:
    rules = assignment.rules
    questions = {name: q for name, q in rules.questions.items() if not q.dropped}
    forbidden = [f"{_listed(q.forbidden)} in `{name}`" for name, q in questions.items() if q.forbidden]
    calls = f"Forbidden calls: {'; '.join(forbidden)}." if forbidden else "No call is forbidden."
    return f"You may import {_listed(rules.libraries + rules.given)} and the standard library. {calls}"


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
