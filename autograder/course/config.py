"""The schema of `grading.yml`."""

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
    hidden_seconds: float = Field(default=10, gt=0)
    statement_seconds: float = Field(default=1, gt=0)
    cell_seconds: float = Field(default=30, gt=0)
    notebook_seconds: float = Field(default=300, gt=0)
    memory_mb: int = Field(default=400, ge=64)
    file_mb: int = Field(default=16, ge=1)


class LatePolicy(Section):
    """What late work loses."""

    grace_minutes: float = Field(default=0, ge=0)
    percent_per_day: float = Field(default=0, ge=0, le=100)
    max_percent: float = Field(default=100, ge=0, le=100)
    cutoff_days: int | None = Field(default=None, ge=0)


class OutsideColumn(Section):
    """A part of the term's total that is marked elsewhere, such as an exam."""

    points: float = Field(default=100, gt=0)
    bonus: float = Field(default=0, ge=0)
    weight: float = Field(default=1, ge=0)


class SittingConfig(Section):
    """A supervised quiz, which is a column of the term. Each question is worth one point."""

    title: str = Field(min_length=1, max_length=100)
    topics: list[str] = Field(min_length=1)  # assignments, or single problems as "assignment/name"
    minutes: float = Field(default=20, gt=0, le=600)
    questions: int = Field(default=6, ge=1, le=40)
    own_code: int = Field(default=0, ge=0, le=4)  # how many of those are on the student's own code
    weight: float = Field(default=1, ge=0)
    networks: list[IPvAnyNetwork] = []


class TermPolicy(Section):
    """How the assignments make a term."""

    slip_days: int | None = Field(default=None, ge=0)
    slip_days_each: int | None = Field(default=None, ge=0)
    drop_lowest: int = Field(default=0, ge=0)
    letters: dict[str, Annotated[float, Field(ge=0)]] = {}
    outside: dict[Name, OutsideColumn] = {}
    sittings: dict[Name, SittingConfig] = {}


class HandInLimits(Section):
    """How much, and how often, a student may hand in on the site."""

    megabytes: int = Field(default=50, ge=1, le=100)
    per_hour: int = Field(default=20, ge=1)


class Parts(Section):
    """The percentage of an assignment's points that each part carries."""

    code: float = Field(default=0, ge=0)
    reasoning: float = Field(default=0, ge=0)
    challenge: float = Field(default=0, ge=0)
    written: float = Field(default=0, ge=0)


class MeasureConfig(Section):
    """How an open task is scored: nothing at `baseline`, and everything at `target`."""

    name: str
    baseline: float
    target: float
    leaderboard: bool = True


class Question(Section):
    """A question that checks grade. In the reasoning and challenge parts, `points` is a weight."""

    title: str
    points: float = Field(ge=0)
    functions: list[GradedName] = []
    part: Literal["code", "reasoning", "challenge"] = "code"
    kind: Literal["function", "answer", "plot", "vectorised"] = "function"
    measure: MeasureConfig | None = None
    extra_credit: bool = False
    depends_on: list[Name] = []
    forbidden: list[DottedName] = []
    dropped: bool = False


class WrittenQuestion(Section):
    """A question that staff mark."""

    title: str
    points: float = Field(default=0, ge=0)


class AssignmentConfig(Section):
    """One assignment as written. A key that is left out takes the course's value."""

    title: str
    notebook: str = ""  # the instructor's, relative to the course, if the assignment is imported from one
    points: float = Field(ge=0)
    opens: Annotated[datetime | None, BeforeValidator(_start_of_day)] = None
    due: Annotated[datetime | None, BeforeValidator(_end_of_day)] = None
    released: bool = False
    group_size: int = Field(default=1, ge=1)
    weight: float = Field(default=1, ge=0)
    files: list[str] = []
    data: list[Name] = []
    private_data: list[Name] = []
    libraries: list[Library] | None = None
    hidden_share: Share | None = None
    parts: Parts | None = None
    limits: Limits | None = None
    late: LatePolicy | None = None
    carry_forward: bool | None = None
    known_sources: list[str] = []
    questions: dict[Name, Question] = {}
    written: dict[Name, WrittenQuestion] = {}


class CourseConfig(Section):
    """The whole file."""

    format: Literal[1] = 1
    course: str
    offering: str = Field(default="", pattern=r"^[\w. -]{0,60}$")
    seed: str | None = None
    seed_env: str | None = None
    timezone: ZoneInfo = ZoneInfo("UTC")
    libraries: list[str] = ["numpy", "scipy"]
    versions: Annotated[dict[str, str], AfterValidator(_check_versions)] = {}
    hidden_share: Share = 0.75
    parts: Parts | None = None
    carry_forward: bool = True
    limits: Limits = Limits()
    late: LatePolicy = LatePolicy()
    term: TermPolicy = TermPolicy()
    site: Annotated[str, AfterValidator(site_address)] = ""
    hand_in: HandInLimits = HandInLimits()
    regrade_days: float = Field(default=7, ge=0)
    known_sources: list[str] = []
    assignments: dict[Name, AssignmentConfig] = {}
