"""A course on disk, and where each assignment keeps its files."""

import os
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ..checkkit.protocol.rules import QuestionRules, Rules
from ..errors import CourseError
from .config import AssignmentConfig, CourseConfig, LatePolicy, Limits, Question
from .reading import read_config, suggest

CONFIG_NAME = "grading.yml"
SHIPPED_SEED = "public-sample-seed"


def nearest_course() -> Path | None:
    return next((path for path in (Path.cwd(), *Path.cwd().parents) if (path / CONFIG_NAME).is_file()), None)


@dataclass(frozen=True)
class Course:
    root: Path
    config: CourseConfig

    @classmethod
    def open(cls, root: Path) -> "Course":
        if not (root / CONFIG_NAME).is_file():
            raise CourseError(f"{root} has no {CONFIG_NAME}. Give the folder that holds it.")
        return cls(root.resolve(), read_config(root / CONFIG_NAME))

    @classmethod
    def find(cls, root: Path | None = None) -> "Course":
        """The course in `root`, else the nearest at or above the current folder, else the shipped one."""
        if root is not None:
            return cls.open(root)
        package = Path(__file__).parents[1]
        shipped = package / "shipped"
        return cls.open(nearest_course() or (shipped if shipped.is_dir() else package.parent))

    @property
    def seed(self) -> str:
        variable = self.config.seed_env
        if seed := (variable and os.environ.get(variable)) or self.config.seed:
            return seed
        fix = f"Set the environment variable {variable}" if variable else f"Add 'seed:' to {CONFIG_NAME}"
        raise CourseError(f"The course has no seed. {fix}.")

    def seed_warnings(self) -> list[str]:
        fix = f"Set 'seed:' in {CONFIG_NAME}" + f", or {self.config.seed_env}" * bool(self.config.seed_env)
        text = f"The course has the shipped seed, so anyone can work out the hidden inputs. {fix}."
        return [text] if self.seed == SHIPPED_SEED else []

    def assignment(self, name: str) -> "Assignment":
        if name not in self.config.assignments:
            raise CourseError(f"There is no assignment '{name}'. {suggest(name, self.config.assignments)}")
        return Assignment(self, name)

    def assignments(self, names: tuple[str, ...] = ()) -> list["Assignment"]:
        """The named assignments, or all of them."""
        return [self.assignment(name) for name in names or self.config.assignments]


@dataclass(frozen=True)
class Assignment:
    course: Course
    id: str

    @property
    def config(self) -> AssignmentConfig:
        return self.course.config.assignments[self.id]

    @property
    def questions(self) -> dict[str, Question]:
        """The questions that count, in order."""
        return {name: q for name, q in self.config.questions.items() if not q.dropped}

    @property
    def functions(self) -> dict[str, str]:
        """Each function that students write, with its question."""
        return {f: name for name, q in self.config.questions.items() for f in q.functions}

    @property
    def max_score(self) -> float:
        """Graded and written points together, without dropped questions."""
        return self.config.points - sum(q.points for q in self.config.questions.values() if q.dropped)

    @property
    def due(self) -> datetime | None:
        due = self.config.due
        return due.replace(tzinfo=self.course.config.timezone) if due and not due.tzinfo else due

    @property
    def late(self) -> LatePolicy:
        own = self.config.late.model_dump(exclude_unset=True) if self.config.late else {}
        return self.course.config.late.model_copy(update=own)

    @property
    def limits(self) -> Limits:
        own = self.config.limits.model_dump(exclude_unset=True) if self.config.limits else {}
        return self.course.config.limits.model_copy(update=own)

    @property
    def carry_forward(self) -> bool:
        own = self.config.carry_forward
        return self.course.config.carry_forward if own is None else own

    @property
    def folder(self) -> Path:
        return self.course.root / "assignments" / self.id

    @property
    def stub_path(self) -> Path:
        return self.folder / f"{self.id}.py"

    @property
    def solution_path(self) -> Path:
        return self.course.root / "solutions" / f"{self.id}.py"

    @property
    def mistakes_path(self) -> Path:
        return self.course.root / "solutions" / "mistakes" / f"{self.id}.py"

    @property
    def written_path(self) -> Path:
        return self.course.root / "solutions" / "written" / f"{self.id}.md"

    @property
    def alternative_paths(self) -> list[Path]:
        return sorted((self.course.root / "solutions" / "alternatives" / self.id).glob("*.py"))

    @property
    def check_paths(self) -> list[Path]:
        return [self.folder / "test_public.py", self.folder / "test_hidden.py"]

    @property
    def given_paths(self) -> list[Path]:
        """The course's helper modules, which students get and do not edit."""
        return sorted(self.folder.glob(f"{self.id}_*.py"))

    @property
    def data_paths(self) -> list[Path]:
        return [self.course.root / "data" / f"{name}.csv.gz" for name in self.config.data]

    @cached_property
    def rules(self) -> Rules:
        """What the grader and a student's laptop both need to know. It holds no secret."""
        questions: dict[str, QuestionRules] = {}
        for name, q in self.config.questions.items():
            needs = {n for direct in q.depends_on for n in (direct, *questions[direct].needs)}
            ordered = [other for other in questions if other in needs]
            points = 0 if q.dropped else q.points
            questions[name] = QuestionRules(q.title, points, q.functions, ordered, q.forbidden)
        return Rules(
            module=self.id,
            title=self.config.title,
            questions=questions,
            written={name: w.title for name, w in self.config.written.items()},
            libraries=self.course.config.libraries,
            given=[path.stem for path in self.given_paths],
            hidden_share=self.course.config.hidden_share,
            **self.limits.model_dump(),
        )
