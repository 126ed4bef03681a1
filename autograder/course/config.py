"""The schema of `grading.yml`. `make reference` copies each key's docstring into the manual."""

import re
from datetime import date, datetime, time
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, IPvAnyNetwork

NAME_PATTERN = r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$"
Name = Annotated[str, Field(pattern=NAME_PATTERN)]
DottedName = Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")]
GradedName = Annotated[str, Field(pattern=r"^[A-Za-z]\w*(\.[A-Za-z_]\w*)?$")]
Library = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]
Share = Annotated[float, Field(ge=0, le=1)]


def _end_of_day(value: Any) -> Any:
    return datetime.combine(value, time(23, 59, 59)) if type(value) is date else value


def _start_of_day(value: Any) -> Any:
    return datetime.combine(value, time()) if type(value) is date else value


def site_address(text: str) -> str:
    """Returns a site's address without its closing slash. Raises ValueError if it is not one."""
    if text and not re.fullmatch(r"(?i)https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?/?", text):
        raise ValueError("give a scheme and a host with no path, such as https://ml.example.edu")
    return text.rstrip("/").lower()


def _check_versions(versions: dict[str, str]) -> dict[str, str]:
    for name, version in versions.items():
        if name == "python" and not re.fullmatch(r"3\.(1[1-9]|[2-9]\d)", version):
            raise ValueError(f'python is a version from "3.11" up, in two numbers, and not {version}')
        if not re.fullmatch(r"\d+(\.\w+)+", version):
            raise ValueError(f'{name} needs a version such as "2.4.6", and not {version}')
    return versions


class Section(BaseModel):
    """A group of keys, which refuses any other key."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Limits(Section):
    """The time, memory and disk that a student's code may use."""

    public_seconds: float = Field(default=3, gt=0)
    """The time that one public check may take."""
    hidden_seconds: float = Field(default=10, gt=0)
    """The time that one hidden check may take."""
    statement_seconds: float = Field(default=1, gt=0)
    """The time that one top-level statement of a student's module may take."""
    cell_seconds: float = Field(default=30, gt=0)
    """The time that one cell of an [imported notebook](notebooks.md) may take."""
    notebook_seconds: float = Field(default=300, gt=0)
    """The time that all of an imported notebook's cells may take together."""
    memory_mb: int = Field(default=400, ge=64)
    """The memory that a student's code may use, beyond the interpreter's own."""
    file_mb: int = Field(default=16, ge=1)
    """The size of the largest file that a student's code may write."""


class LatePolicy(Section):
    """What late work loses."""

    grace_minutes: float = Field(default=0, ge=0)
    """Work that is no later than this is on time."""
    percent_per_day: float = Field(default=0, ge=0, le=100)
    """The percentage of the score that is taken for each day begun."""
    max_percent: float = Field(default=100, ge=0, le=100)
    """The largest percentage that lateness can take."""
    cutoff_days: int | None = Field(default=None, ge=0)
    """Work that is more days late than this is [not accepted](term.md#the-cut-off)."""


class OutsideColumn(Section):
    """A part of the term's total that is marked elsewhere, such as an exam."""

    points: float = Field(default=100, gt=0)
    """The full score."""
    bonus: float = Field(default=0, ge=0)
    """How many points a score may have above `points`."""
    weight: float = Field(default=1, ge=0)
    """The column's weight in the term's total."""


class SittingConfig(Section):
    """A supervised quiz, which is a column of the term. Each question is worth one point."""

    title: str = Field(min_length=1, max_length=100)
    """The name that students and staff see."""
    topics: list[str] = Field(min_length=1)
    """Where the problems come from. Each is an assignment's id, or one problem as `assignment/name`."""
    minutes: float = Field(default=20, gt=0, le=600)
    """How long a student has."""
    questions: int = Field(default=6, ge=1, le=40)
    """How many questions each student gets."""
    own_code: int = Field(default=0, ge=0, le=4)
    """How many of those questions are about the student's own code."""
    weight: float = Field(default=1, ge=0)
    """The quiz's weight in the term's total."""
    networks: list[IPvAnyNetwork] = []
    """The networks from which the quiz may be taken, such as `192.0.2.0/24`. With none, any will do."""


class TermPolicy(Section):
    """How the assignments make a term."""

    slip_days: int | None = Field(default=None, ge=0)
    """The [days of lateness](term.md#slip-days) that each student may spend at no cost."""
    slip_days_each: int | None = Field(default=None, ge=0)
    """The most slip days that may go to one assignment."""
    drop_lowest: int = Field(default=0, ge=0)
    """How many assignments are left out of each total. They are those whose loss helps the student most, and
    none is dropped if that would hurt. One assignment always stays, and so do outside columns."""
    letters: dict[str, Annotated[float, Field(ge=0)]] = {}
    """The lowest total that earns each letter, as in `{A: 90, B: 80, F: 0}`. One letter must start at 0.
    Totals are not rounded up to reach a letter."""
    outside: dict[Name, OutsideColumn] = {}
    """Columns that are marked elsewhere, by name."""
    sittings: dict[Name, SittingConfig] = {}
    """Supervised quizzes, by name."""


class HandInLimits(Section):
    """How much, and how often, a student may hand in on the site."""

    megabytes: int = Field(default=50, ge=1, le=100)
    """The size of the largest hand-in."""
    per_hour: int = Field(default=20, ge=1)
    """How many times in an hour a student or a group may hand in to one assignment."""


class Parts(Section):
    """The percentage of an assignment's points that each part carries."""

    code: float = Field(default=0, ge=0)
    """The share of the coding questions."""
    reasoning: float = Field(default=0, ge=0)
    """The share of the questions with `part: reasoning`."""
    challenge: float = Field(default=0, ge=0)
    """The share of the questions with `part: challenge`."""
    written: float = Field(default=0, ge=0)
    """The share of the written questions."""


class MeasureConfig(Section):
    """How an open task is scored: nothing at `baseline`, and everything at `target`."""

    name: str
    """What is measured, such as `RMSE`."""
    baseline: float
    """The value that earns no points."""
    target: float
    """The value that earns all the points. If it is below `baseline`, lower values are better."""
    leaderboard: bool = True
    """Whether the class's values go on a leaderboard, under aliases."""


class Question(Section):
    """A question that checks grade. In the reasoning and challenge parts, `points` is a weight."""

    title: str
    """The name in the handout and in feedback."""
    points: float = Field(ge=0)
    """What the question is worth. Hidden checks share `hidden_share` of it, and public checks share the rest,
    or all of it if there are no hidden ones. `@points` on a check comes first. At 0, the question only gives
    feedback."""
    functions: list[GradedName] = []
    """What the student writes: functions, classes, methods as `Class.method`, or the names of short answers.
    Each belongs to one question. Only an imported notebook's questions may leave this out."""
    part: Literal["code", "reasoning", "challenge"] = "code"
    """The [part](#parts) that the question belongs to."""
    kind: Literal["function", "answer", "plot", "vectorised"] = "function"
    """The [kind of question](question-kinds.md)."""
    measure: MeasureConfig | None = None
    """Makes the question an [open task](question-kinds.md#open-tasks), which is scored by how well it
    does."""
    extra_credit: bool = False
    """Whether its points, as written, come on top of the assignment's maximum."""
    depends_on: list[Name] = []
    """Earlier questions whose functions an answer may call. Their own dependencies count too."""
    forbidden: list[DottedName] = []
    """Dotted names, such as `numpy.cov`. Calling one fails this question's checks."""
    dropped: bool = False
    """Whether to leave the question out. The maximum falls by its points, and the reference stands in for its
    functions in later questions."""


class WrittenQuestion(Section):
    """A question that staff mark."""

    title: str
    """The heading under which students answer."""
    points: float = Field(default=0, ge=0)
    """What the question is worth. Marks on the rubric are scaled to it."""


class AssignmentConfig(Section):
    """One entry under `assignments`, as it is written."""

    title: str
    """The name that students and staff see."""
    notebook: str = ""
    """The notebook that the assignment is [imported](notebooks.md) from, as a path relative to the course."""
    points: float = Field(ge=0)
    """The full score. It must equal the sum over the code and written questions, counting those that are
    dropped and leaving out extra credit."""
    opens: Annotated[datetime | None, BeforeValidator(_start_of_day)] = None
    """When the [site](site.md) starts to show the assignment. A date alone means the start of that day.
    Without this key, it is open at once."""
    due: Annotated[datetime | None, BeforeValidator(_end_of_day)] = None
    """The deadline, such as `2027-03-12 23:59`. A date alone means the end of that day."""
    released: bool = False
    """Whether feedback shows the hidden checks, as it does after `grade --release`."""
    group_size: int = Field(default=1, ge=1)
    """The most students in a group that they form on the site."""
    weight: float = Field(default=1, ge=0)
    """The assignment's weight in the term's total."""
    files: list[str] = []
    """Patterns, such as `images/*`, for [files to hand out](authoring.md#data) although no code names
    them."""
    data: list[Name] = []
    """The data sets to hand out. Each name stands for `data/<name>.csv.gz`."""
    private_data: list[Name] = []
    """Data sets in the same folder that [only hidden checks may read](question-kinds.md#open-tasks)."""
    libraries: list[Library] | None = None
    """Replaces the course's list. numpy is always allowed."""
    hidden_share: Share | None = None
    """Replaces the course's value."""
    parts: Parts | None = None
    """Replaces the course's shares."""
    limits: Limits | None = None
    """Each key that is given here replaces the course's."""
    late: LatePolicy | None = None
    """Each key that is given here replaces the course's."""
    carry_forward: bool | None = None
    """Replaces the course's value."""
    known_sources: list[str] = []
    """Folders to add to the course's list."""
    questions: dict[Name, Question] = {}
    """The questions that checks grade, by id and in order."""
    written: dict[Name, WrittenQuestion] = {}
    """The questions that staff mark, by id and in order."""


class CourseConfig(Section):
    """The keys at the top level of the file."""

    format: Literal[1] = 1
    """The version of this file's format."""
    course: str
    """The course's name, for handouts and feedback."""
    offering: str = Field(default="", pattern=r"^[\w. -]{0,60}$")
    """The name of this running of the course. `reschedule` sets it. A term follows edits to this file only
    while the offering is its own."""
    seed: str | None = None
    """Any text. Hidden inputs are drawn from it, so keep it secret and make it long. A term keeps the seed
    that it began with, and draws a secret one in place of the published one."""
    seed_env: str | None = None
    """An environment variable that replaces `seed` when it is set, which suits a public repository. One of
    the two must give a seed."""
    timezone: ZoneInfo = ZoneInfo("UTC")
    """The time zone of dates that name none, such as `America/Toronto`."""
    libraries: list[str] = ["numpy", "scipy"]
    """What students may import, apart from the standard library."""
    versions: Annotated[dict[str, str], AfterValidator(_check_versions)] = {}
    """The [versions that the course grades with](habits.md#versions), in quotes, as in `{python: "3.12"}`.
    Those not given are Python 3.11, numpy 2.4.6, scipy 1.17.1, and for any other library the version that is
    installed."""
    hidden_share: Share = 0.75
    """The share of each question's points that its hidden checks carry. Below 0.7, `verify` warns that
    copying the public answers pays."""
    parts: Parts | None = None
    """How each assignment's points are divided among its parts."""
    carry_forward: bool = True
    """Whether a question that calls a broken function is graded again with the reference's version of that
    function, so that one bug costs once."""
    limits: Limits = Limits()
    """The time, memory and disk that a student's code may use."""
    late: LatePolicy = LatePolicy()
    """What late work loses."""
    term: TermPolicy = TermPolicy()
    """Slip days, letters and the rest of [the term's total](term.md)."""
    site: Annotated[str, AfterValidator(site_address)] = ""
    """The address of the course's [site](site.md), such as `https://ml.example.edu`. `check.py --submit`
    hands in there."""
    hand_in: HandInLimits = HandInLimits()
    """How much, and how often, a student may hand in on the site."""
    regrade_days: float = Field(default=7, ge=0)
    """How many days after release a student may ask for a regrade on the site. 0 turns requests off."""
    known_sources: list[str] = []
    """Folders, such as earlier terms, to [compare submissions with](integrity.md#known-sources)."""
    assignments: dict[Name, AssignmentConfig] = {}
    """The assignments, by id. An id has lower-case letters, digits and single underscores, and so does a
    question's."""
