"""The table that `check.py` prints: each question's state, and its points so far."""

from ..trusted.outcome import Outcome
from ..trusted.wording import points
from .handout import Handout


def state(outcomes: list[Outcome]) -> str:
    """Sums up a question as "passed", "not started", "unfinished" or "failed"."""
    statuses = {outcome.status for outcome in outcomes}
    if statuses == {"passed", "not started"}:
        return "unfinished"
    return statuses.pop() if statuses in ({"passed"}, {"not started"}) else "failed"


def board(handout: Handout, outcomes: dict[str, list[Outcome]]) -> str:
    """Lays out the questions in `outcomes`, under the name of their part if there is more than one."""
    rules, worth = handout.rules, handout.points
    width = max(len("question"), *map(len, outcomes))
    lines = [
        rules.title,
        "",
        f"      {'question':{width}}  {'status':12} checks  public points  still hidden",
    ]
    several_parts = len({rules.questions[name].part for name in outcomes}) > 1
    part = ""
    earned = public = hidden = 0.0
    for name, own in outcomes.items():
        question = rules.questions[name]
        if several_parts and question.part != part:
            part = question.part
            lines.append(f"  {part.capitalize()}")
        seen = sum(worth.get(outcome.check, 0) for outcome in own)
        unseen = max(question.points - seen, 0)
        score = sum(worth.get(outcome.check, 0) for outcome in own if outcome.passed)
        status = "form is ok" if question.form_only and not seen and state(own) == "passed" else state(own)
        checks = f"{sum(outcome.passed for outcome in own)}/{len(own)}"
        shown = f"{points(score)} of {points(seen)}" if seen else "-"
        line = f"  {rules.number(name):2}. {name:{width}}  {status:12} {checks:>6}  {shown:>13}"
        line += f"  {'practice' if question.practice else points(unseen):>12}"
        lines.append(f"{line}  extra credit" if question.extra_credit else line)
        earned += score
        if not question.extra_credit:
            public += seen
            hidden += unseen
    lines += [
        "",
        f"{points(earned)} of {points(public)} public points. {points(hidden)} points are still hidden.",
    ]
    unpaid = {check.name for check in handout.checks if not check.weight}
    if any(o.status == "failed" and o.check in unpaid for own in outcomes.values() for o in own):
        lines.append("A check that carries no points failed. Hidden checks may charge for the same mistake.")
    if any(rules.questions[name].form_only for name in outcomes):
        lines.append(
            "For short answers and open tasks only the form is checked here, not whether they are right."
        )
    return "\n".join(lines) + "\n"
