"""What happens in the term: its dates, and who hands in what and when. Every student is synthetic."""

import os
import random
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

CLASS_SIZE = int(os.environ.get("REHEARSAL_STUDENTS", 120))  # the named students always take part
ZONE = ZoneInfo("America/Toronto")
START = datetime(2027, 3, 1, 9, tzinfo=ZONE)
# The clocks go forward on the 14th, while late work for `linear` is coming in.
DUE = {
    name: datetime(2027, 3, day, 23, 59, tzinfo=ZONE)
    for name, day in [("pac", 5), ("linear", 12), ("lab", 19)]
}
POINTS = {
    "pac": {"risk": 10, "bayes": 10, "erm": 8, "memoriser": 6},
    "linear": {"least_squares": 10, "ridge": 10},
    "lab": {"centre": 4, "spread": 6},
}
WRITTEN_POINTS, RUBRIC = 10, (2, 1, 1, 1)  # of pac's one written question that counts
EARLY, GRACE, DAY_1, DAY_2, DAY_3, TOO_LATE = -20, 0.1, 5, 24.5, 48.5, 130  # hours after the due date


def at(assignment, hours):
    return DUE[assignment] + timedelta(hours=hours)


@dataclass(frozen=True)
class HandIn:
    student: str
    assignment: str
    hours: float
    skipped: tuple = ()  # questions
    quirk: str = (
        ""  # "strict" breaks Bayes's tie the wrong way; "last" takes the last minimiser, which is right
    )
    items: tuple = (0, 1, 2, 3)  # of the rubric, that the written answer earns
    via: str = "site"  # or "terminal", or "lms"

    @property
    def at(self):
        return at(self.assignment, self.hours)


def pac(student, hours=EARLY, *skipped, **more):
    return HandIn(student, "pac", hours, skipped, **more)


def linear(student, hours=EARLY, *skipped, via="lms"):
    return HandIn(student, "linear", hours, skipped, via=via)


def lab(student, hours=EARLY, *skipped):
    return HandIn(student, "lab", hours, skipped)


HAND_INS = [
    # Hands in from a terminal, and within the grace period.
    *(pac("ada", via="terminal"), linear("ada", GRACE), lab("ada", GRACE)),
    # Runs out of slip days.
    *(pac("bo", DAY_3), linear("bo", DAY_2), lab("bo", DAY_1)),
    # Improves on work that was on time, at a cost. Work that earns nothing spends no slip days.
    *(pac("cy", EARLY, "erm", items=(0,)), pac("cy", DAY_3), linear("cy", DAY_1, "least_squares", "ridge")),
    lab("cy", DAY_1),
    # Tries again past the cut-off.
    *(pac("di", EARLY, "risk"), pac("di", TOO_LATE), linear("di", EARLY, "ridge"), linear("di", TOO_LATE)),
    lab("di"),
    # A group on the site, whose members both hand in and spend their own slip days.
    *(pac("ed", EARLY, "bayes"), pac("fay", DAY_3, items=(0, 1), quirk="last"), linear("ed", DAY_2)),
    *(linear("fay", DAY_2), lab("fay", DAY_1, "centre")),
    # A group in which only the one who joined has an extension, and then a group on the LMS's roster.
    *(pac("gus", DAY_3, quirk="strict"), linear("hal", DAY_1), lab("gus"), lab("hal", DAY_2)),
    # Has an extension that runs past release, and changes an answer that has been marked.
    *(pac("ivy", EARLY, "memoriser", items=(1,)), pac("ivy", 24 * 7 + EARLY, items=(0, 2, 3)), linear("ivy")),
    lab("ivy"),
    # Drops the course.
    pac("jo", EARLY, "risk", "bayes"),
    # Has two more days for everything, so the cut-off moves too.
    *(pac("kit", DAY_3), linear("kit", TOO_LATE), lab("kit", DAY_2)),
    # Is excused from one.
    *(pac("lu", quirk="strict"), lab("lu", EARLY, "spread")),
    # Joins after the first is due.
    *(linear("nat", via="site"), lab("nat", DAY_1)),
    # Use both the site and the LMS, in either order.
    *(pac("oz"), linear("oz", EARLY, "ridge", via="site"), linear("oz", DAY_1), lab("oz")),
    *(pac("pia"), linear("pia", EARLY, "ridge"), linear("pia", DAY_1, via="site"), lab("pia")),
    # Is given points by hand for a check that is later fixed.
    *(pac("quin", quirk="last"), linear("quin"), lab("quin")),
]
NAMED = sorted({*(one.student for one in HAND_INS), "mo"})  # Mo hands in nothing
GROUPS = {"pac": [("ed", "fay"), ("gus", "hal")], "linear": [("gus", "hal")], "lab": [("ed", "fay")]}
EXTENSIONS = {("hal", "pac"): 3, ("ivy", "pac"): 7}  # days
STANDING_EXTENSIONS, EXTRA_SLIP_DAYS = {"kit": 2}, {"fay": 2}
EXCUSED, DROPS, JOINS_LATE = ("lu", "linear"), "jo", "nat"
REGRADED = ("fay", 3)  # who asks, and the rubric's item that their group then gets

_random = random.Random(27)
_others = [f"s{number:03}" for number in range(CLASS_SIZE - len(NAMED))]
STUDENTS = [*NAMED, *_others]
for _assignment, _questions in POINTS.items():
    _waiting = _random.sample(_others, len(_others))
    while _waiting:
        _group = tuple(_waiting.pop() for _ in range(min(len(_waiting), _random.choice([1, 1, 2]))))
        GROUPS[_assignment] += [_group] * (len(_group) > 1)
        _times = _random.sample(
            [EARLY, GRACE, DAY_1, DAY_2, DAY_3], _random.choice([0, *[1] * 8, 2, 2]), counts=[8, 1, 1, 1, 1]
        )
        HAND_INS += [
            HandIn(
                _group[0] if _assignment == "linear" else _random.choice(_group),
                _assignment,
                hours,
                skipped=tuple(name for name in _questions if _random.random() < 0.15),
                quirk=_random.choice(["strict", "last", *[""] * 10]),
                items=tuple(item for item in range(len(RUBRIC)) if _random.random() < 0.8),
                via="lms" if _assignment == "linear" else "site",
            )
            for hours in sorted(set(_times))
        ]
HAND_INS.sort(key=lambda one: one.at)
EXAM = {student: _random.randint(25, 60) for student in STUDENTS if student != DROPS}  # of 60
QUIZ_QUESTIONS, QUIZ_DROPPED = 5, 1  # the position of the question that staff drop
QUIZ_ABSENT, QUIZ_EXCUSED = "mo", "lu"
QUIZ = {  # the questions that each student gets right
    student: {position for position in range(QUIZ_QUESTIONS) if _random.random() < 0.7}
    for student in STUDENTS
    if student not in (DROPS, QUIZ_ABSENT, QUIZ_EXCUSED)
}


def name_of(student):
    return f"Sample{student} Synthetic{student}"


def group_of(student, assignment):
    return next((group for group in GROUPS[assignment] if student in group), (student,))
