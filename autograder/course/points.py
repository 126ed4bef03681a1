"""What each question is worth once an assignment's points are shared among its parts."""

from itertools import accumulate

from .config import AssignmentConfig, Parts

_DECIMALS = 4  # as many as a score keeps


def weights_by_part(assignment: AssignmentConfig) -> dict[str, dict[str, float]]:
    """Groups the questions that share a part's points, with their weights. Extra credit shares nothing."""
    groups: dict[str, dict[str, float]] = {part: {} for part in Parts.model_fields}
    for name, question in assignment.questions.items():
        if not question.extra_credit:
            groups[question.part][name] = question.points
    any_points = any(written.points for written in assignment.written.values())
    groups["written"] = {name: w.points if any_points else 1 for name, w in assignment.written.items()}
    return {part: weights for part, weights in groups.items() if any(weights.values())}


def question_points(assignment: AssignmentConfig, parts: Parts | None) -> dict[str, float]:
    """Gives the points of every question that is graded, written ones included. The rest are practice.

    The share of a part that the assignment lacks goes to its other parts, in proportion.
    """
    shares = parts.model_dump() if parts else {}
    points = {
        name: question.points
        for name, question in assignment.questions.items()
        if question.part == "code" or shares.get(question.part)
    }
    points |= {name: written.points for name, written in assignment.written.items()}
    if parts is None:
        return points
    groups = weights_by_part(assignment)
    present = sum(shares[part] for part in groups)
    exact = {
        name: assignment.points * shares[part] / present * weight / sum(weights.values())
        for part, weights in groups.items()
        for name, weight in weights.items()
        if name in points
    }
    return points | _rounded(exact)


def _rounded(points: dict[str, float]) -> dict[str, float]:
    """Rounds the running total, so that three thirds of 25 still add up to 25."""
    totals = [round(total, _DECIMALS) for total in accumulate(points.values(), initial=0.0)]
    return {name: round(totals[i + 1] - totals[i], _DECIMALS) for i, name in enumerate(points)}
