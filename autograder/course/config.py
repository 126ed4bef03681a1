"""The schema of `grading.yml`."""

from datetime import date, datetime, time
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

NAME_PATTERN = r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$"
Name = Annotated[str, Field(pattern=NAME_PATTERN)]
DottedName = Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")]


def _end_of_day(value: Any) -> Any:
    return datetime.combine(value, time(23, 59, 59)) if type(value) is date else value


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Limits(Section):
    public_seconds: float = Field(default=3, gt=0)
    hidden_seconds: float = Field(default=10, gt=0)
    statement_seconds: float = Field(default=1, gt=0)
    memory_mb: int = Field(default=400, ge=64)
    file_mb: int = Field(default=16, ge=1)


class LatePolicy(Section):
    grace_minutes: float = Field(default=0, ge=0)
    percent_per_day: float = Field(default=0, ge=0, le=100)
    max_percent: float = Field(default=100, ge=0, le=100)


class Question(Section):
    title: str
    points: float = Field(gt=0)
    functions: list[Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]] = Field(min_length=1)
    depends_on: list[Name] = []
    forbidden: list[DottedName] = []
    dropped: bool = False


class WrittenQuestion(Section):
    title: str
    points: float = Field(default=0, ge=0)


class AssignmentConfig(Section):
    title: str
    points: float = Field(gt=0)
    due: Annotated[datetime | None, BeforeValidator(_end_of_day)] = None
    released: bool = False
    data: list[Name] = []
    limits: Limits | None = None
    late: LatePolicy | None = None
    carry_forward: bool | None = None
    questions: dict[Name, Question] = Field(min_length=1)
    written: dict[Name, WrittenQuestion] = {}


class CourseConfig(Section):
    format: Literal[1] = 1
    course: str
    seed: str | None = None
    seed_env: str | None = None
    timezone: ZoneInfo = ZoneInfo("UTC")
    libraries: list[str] = ["numpy", "scipy"]
    hidden_share: float = Field(default=0.75, ge=0.7, lt=1)
    carry_forward: bool = True
    limits: Limits = Limits()
    late: LatePolicy = LatePolicy()
    assignments: dict[Name, AssignmentConfig] = {}
