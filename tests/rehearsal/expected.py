"""The term's sheet, worked out from the script by the manual's rules."""

import math

from . import script
from .script import POINTS, RUBRIC, WRITTEN_POINTS

WEIGHTS = {"pac": 2, "linear": 1, "lab": 1, "exam": 3, "quiz": 0.5}
OUT_OF = {"pac": 44, "linear": 20, "lab": 10, "exam": 60, "quiz": 4}
LETTERS = {"A": 85, "B": 70, "C": 55, "F": 0}
SLIP_DAYS, SLIP_DAYS_EACH, CUTOFF_DAYS, GRACE_MINUTES, PERCENT_PER_DAY = 3, 2, 5, 15, 10


def days_late(student, hand_in):
    extension = script.EXTENSIONS.get((student, hand_in.assignment), 0)
    hours = hand_in.hours - 24 * (extension + script.STANDING_EXTENSIONS.get(student, 0))
    return math.ceil(hours / 24) if hours * 60 > GRACE_MINUTES else 0


def counted(student, assignment):
    """The latest attempt of the student or their group that is neither past the cut-off nor untouched."""
    group = script.group_of(student, assignment)
    own = [one for one in script.HAND_INS if one.assignment == assignment and one.student in group]
    accepted = [one for one in own if days_late(student, one) <= CUTOFF_DAYS]
    with_work = [
        one for one in accepted if assignment == "pac" or set(one.skipped) != set(POINTS[assignment])
    ]
    return (with_work or accepted or [None])[-1]


def raw_score(hand_in):
    """A skipped question costs only its own points, as credit is carried forward."""
    points = {
        name: worth for name, worth in POINTS[hand_in.assignment].items() if name not in hand_in.skipped
    }
    if hand_in.assignment != "pac":
        return sum(points.values())
    if hand_in.quirk == "strict" and "bayes" in points:  # passes 1 of 3 public checks, and 1 of 2 hidden ones
        points["bayes"] *= 0.25 / 3 + 0.75 / 2
    items, (asker, item) = set(hand_in.items), script.REGRADED
    if asker in script.group_of(hand_in.student, "pac"):
        items.add(item)
    return sum(points.values()) + WRITTEN_POINTS * sum(RUBRIC[item] for item in items) / sum(RUBRIC)


def is_excused(student, assignment):
    return (student, assignment) in (script.EXCUSED, (script.JOINS_LATE, "pac")) or (
        student == script.DROPS and not counted(student, assignment)
    )


def mean(scores):
    return 100 * sum(WEIGHTS[n] * s / OUT_OF[n] for n, s in scores.items()) / sum(WEIGHTS[n] for n in scores)


def row(student):
    scores, used = {}, 0
    allowance = SLIP_DAYS + script.EXTRA_SLIP_DAYS.get(student, 0)
    for assignment in (name for name in POINTS if not is_excused(student, name)):
        hand_in = counted(student, assignment)
        raw = raw_score(hand_in) if hand_in else 0
        days = days_late(student, hand_in) if raw else 0
        spent = min(days, SLIP_DAYS_EACH, allowance - used)
        used += spent
        scores[assignment] = raw * (1 - (days - spent) * PERCENT_PER_DAY / 100)
    cells = dict.fromkeys(WEIGHTS) | {"slip_days_used": used}
    if student == script.DROPS:
        return cells | scores | {"letter": None}
    droppable = [None, *scores] if len(scores) > 1 else [None]
    scores["exam"] = script.EXAM[student]
    if student != script.QUIZ_EXCUSED:
        scores["quiz"] = len(script.QUIZ.get(student, set()) - {script.QUIZ_DROPPED})
    total = max(
        mean({name: score for name, score in scores.items() if name != lowest}) for lowest in droppable
    )
    letter = next(letter for letter, least in LETTERS.items() if round(total, 6) >= least)
    return cells | scores | {"total": total, "letter": letter}
