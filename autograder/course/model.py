"""A course on disk, and where each assignment keeps its files."""

import os
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ..checkkit.protocol.rules import Measure, QuestionRules, Rules
from ..checkkit.source.plan import Plan
from ..errors import CourseError
from .config import AssignmentConfig, CourseConfig, LatePolicy, Limits, Parts, Question, WrittenQuestion
from .data_files import files_below, named_in
from .imported import read_plan
from .points import question_points
from .reading import read_config, suggest
from .signatures import signatures
from .stubs import outline
from .versions import course_versions

CONFIG_NAME = "grading.yml"
SHIPPED_SEED = "public-sample-seed"
_SAFE_HIDDEN_SHARE = 0.7


def nearest_course() -> Path | None:
    """Finds the folder with a `grading.yml` at or above the current one."""
    return next((path for path in (Path.cwd(), *Path.cwd().parents) if (path / CONFIG_NAME).is_file()), None)


@dataclass(frozen=True)
class Course:
    """A folder with a `grading.yml`, read and validated."""

    root: Path
    config: CourseConfig

    @classmethod
    def open(cls, root: Path) -> "Course":
        """Reads the course in `root`, or raises `CourseError` with each fault's line."""
        if not (root / CONFIG_NAME).is_file():
            raise CourseError(f"{root} has no {CONFIG_NAME}. Give the folder that holds it.")
        return cls(root.resolve(), read_config(root / CONFIG_NAME))

    @classmethod
    def find(cls, root: Path | None = None) -> "Course":
        """Opens the course in `root`, or the nearest at or above this folder, or the shipped one."""
        root = root or nearest_course()
        return cls.open(root) if root else cls.shipped()

    @classmethod
    def shipped(cls) -> "Course":
        """Opens the course that was installed with the package."""
        package = Path(__file__).parents[1]
        return cls.open(package / "shipped" if (package / "shipped").is_dir() else package.parent)

    @property
    def seed(self) -> str:
        """The secret that hidden inputs are drawn from."""
        variable = self.config.seed_env
        if seed := (variable and os.environ.get(variable)) or self.config.seed:
            return seed
        fix = f"Set the environment variable {variable}" if variable else f"Add 'seed:' to {CONFIG_NAME}"
        raise CourseError(f"The course has no seed. {fix}.")

    def past_config(self, offering: str) -> Path:
        """Returns where `reschedule` keeps the grading.yml that an offering ended with."""
        return self.root / "offerings" / f"{offering or 'first'}.yml"

    def local_time(self, time: datetime) -> str:
        """Writes a time as the course's clocks show it."""
        return f"{time.astimezone(self.config.timezone):%Y-%m-%d %H:%M}"

    def assignment(self, name: str) -> "Assignment":
        """Looks up an assignment by its id."""
        if name not in self.config.assignments:
            raise CourseError(f"There is no assignment '{name}'. {suggest(name, self.config.assignments)}")
        return Assignment(self, name)

    def assignments(self, names: tuple[str, ...] = ()) -> list["Assignment"]:
        """The named assignments, or all of them."""
        return [self.assignment(name) for name in names or self.config.assignments]


@dataclass(frozen=True)
class Assignment:
    """One assignment: its settings with the course's filled in, its points, and its files."""

    course: Course
    id: str
    grades_practice: bool = False
    only: tuple[str, ...] = ()

    def with_practice(self) -> "Assignment":
        """Gives a view in which practice questions are graded too, for proving their checks."""
        return replace(self, grades_practice=True)

    def narrowed(self, *questions: str) -> "Assignment":
        """Gives a view that grades only these questions, as if the rest were dropped."""
        for name in questions:
            if name not in self.questions:
                raise CourseError(f"{self.id} grades no question '{name}'. {suggest(name, self.questions)}")
        return replace(self, only=questions)

    @cached_property
    def config(self) -> AssignmentConfig:
        """The keys as written. Its points are from before the parts are applied."""
        return self.course.config.assignments[self.id]

    @property
    def parts(self) -> Parts | None:
        """The share of each part, if the assignment or the course sets them."""
        return self.config.parts or self.course.config.parts

    @cached_property
    def _points(self) -> dict[str, float]:
        return question_points(self.config, self.parts)

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The questions that checks grade, in order, with their points after the parts are applied."""
        return {
            name: question.model_copy(update={"points": self._points.get(name, question.points)})
            for name, question in self.config.questions.items()
            if not question.dropped and (name in self._points or self.grades_practice)
            if name in self.only or not self.only
        }

    @cached_property
    def written(self) -> dict[str, WrittenQuestion]:
        """The questions that staff mark, with their points after the parts are applied."""
        return {n: w.model_copy(update={"points": self._points[n]}) for n, w in self.config.written.items()}

    @property
    def functions(self) -> dict[str, str]:
        """Each function, method or answer that students write, with its question, practice included."""
        return {f: name for name, q in self.config.questions.items() for f in q.functions}

    @cached_property
    def max_score(self) -> float:
        """Graded and written points together, without dropped questions or extra credit."""
        dropped = [name for name, q in self.config.questions.items() if q.dropped and not q.extra_credit]
        return round(self.config.points - sum(self._points.get(name, 0) for name in dropped), 4)

    @cached_property
    def most_points(self) -> float:
        """All that the questions can give, extra credit included."""
        graded = sum(question.points for question in self.questions.values())
        return round(graded + sum(question.points for question in self.written.values()), 4)

    def heading(self, name: str) -> str:
        """Gives a question's heading in Markdown: its number, its title and its id."""
        question = self.config.questions.get(name) or self.config.written[name]
        return f"{self.rules.number(name)}. {question.title} (`{name}`)"

    @property
    def libraries(self) -> list[str]:
        """What students may import beside the standard library. A plot question brings matplotlib."""
        own = self.config.libraries
        names = self.course.config.libraries if own is None else ["numpy", *own]
        if any(question.kind == "plot" for question in self.config.questions.values()):
            names = [*names, "matplotlib"]
        return list(dict.fromkeys(names))

    @property
    def hidden_share(self) -> float:
        """The share of an ordinary question's points that its hidden checks carry."""
        own = self.config.hidden_share
        return self.course.config.hidden_share if own is None else own

    def advice(self) -> list[str]:
        """Lists settings that are allowed, but may not do what the instructor wants."""
        if self.hidden_share >= _SAFE_HIDDEN_SHARE or self.is_notebook:
            return []
        return [
            f"With hidden_share: {self.hidden_share:g}, code that only repeats the answers in test_public.py "
            f"earns {1 - self.hidden_share:.0%} of a question in {self.id}. "
            f"For graded work, {_SAFE_HIDDEN_SHARE:g} or more is safer."
        ]

    @cached_property
    def due(self) -> datetime | None:
        """The deadline, in the course's time zone unless it names another."""
        due = self.config.due
        return due.replace(tzinfo=self.course.config.timezone) if due and not due.tzinfo else due

    @property
    def opens(self) -> datetime | None:
        """When the site starts to show it, in the same way."""
        opens = self.config.opens
        return opens.replace(tzinfo=self.course.config.timezone) if opens and not opens.tzinfo else opens

    @cached_property
    def late(self) -> LatePolicy:
        """The course's late policy, with this assignment's changes."""
        own = self.config.late.model_dump(exclude_unset=True) if self.config.late else {}
        return self.course.config.late.model_copy(update=own)

    @property
    def limits(self) -> Limits:
        """The course's limits, with this assignment's changes."""
        own = self.config.limits.model_dump(exclude_unset=True) if self.config.limits else {}
        return self.course.config.limits.model_copy(update=own)

    @property
    def carry_forward(self) -> bool:
        """Whether a bug is charged only to the question that holds it."""
        own = self.config.carry_forward
        return self.course.config.carry_forward if own is None else own

    @property
    def folder(self) -> Path:
        """The folder of the handout's sources and the checks. `mlcourse import` writes a notebook's."""
        folder = self.course.root / "assignments" / self.id
        return folder / "imported" if self.is_notebook else folder

    @property
    def is_notebook(self) -> bool:
        """Whether it was imported from a notebook, and is graded as one."""
        return bool(self.config.notebook)

    @property
    def notebook_path(self) -> Path:
        """The instructor's notebook, which only `mlcourse import` needs."""
        return Path(os.path.normpath(self.course.root / self.config.notebook))

    @cached_property
    def plan(self) -> Plan:
        """An imported notebook's cells and tests."""
        return read_plan(self)

    @property
    def stub_path(self) -> Path:
        """The generated module that students fill in."""
        return self.folder / f"{self.id}.py"

    @property
    def solution_path(self) -> Path:
        """The reference solution."""
        if self.is_notebook:
            return self.folder / "solution" / f"{self.id}.py"
        return self.course.root / "solutions" / f"{self.id}.py"

    @property
    def mistakes_path(self) -> Path:
        """The known mistakes, fakes and alternatives of single functions."""
        return self.course.root / "solutions" / "mistakes" / f"{self.id}.py"

    @property
    def problems_path(self) -> Path:
        """The problems to work by hand."""
        return self.course.root / "solutions" / "problems" / f"{self.id}.py"

    @property
    def written_path(self) -> Path:
        """The model answers and rubrics."""
        own = self.course.root / "solutions" / "written" / f"{self.id}.md"
        return self.folder / "solution" / "written.md" if self.is_notebook and not own.is_file() else own

    @property
    def alternative_paths(self) -> list[Path]:
        """Whole modules that are right in another way."""
        return sorted((self.course.root / "solutions" / "alternatives" / self.id).glob("*.py"))

    @property
    def check_paths(self) -> list[Path]:
        """The public checks, then the hidden ones."""
        return [
            self.folder / "test_public.py",
            self.folder / ("tests.json" if self.is_notebook else "test_hidden.py"),
        ]

    @property
    def given_paths(self) -> list[Path]:
        """The course's helper modules, which students get and do not edit."""
        return sorted(self.folder.glob(f"{self.id}_*.py"))

    @property
    def data_paths(self) -> list[Path]:
        """The data sets that students get."""
        return [self.course.root / "data" / f"{name}.csv.gz" for name in self.config.data]

    @property
    def private_data_paths(self) -> list[Path]:
        """The data sets that only hidden checks read."""
        return [self.course.root / "data" / f"{name}.csv.gz" for name in self.config.private_data]

    @cached_property
    def files(self) -> dict[str, Path]:
        """The plain files that students get, by the path at which their code reads them."""
        if self.is_notebook:
            names = self.plan.files if self.check_paths[1].is_file() else []
            return {name: self.folder / "files" / name for name in names}
        public = [self.solution_path, self.check_paths[0], self.folder / "explore.py", *self.given_paths]
        listed = {
            p.relative_to(self.folder).as_posix()
            for text in self.config.files
            for p in self.folder.glob(text)
        }
        return self._named_in(public) | {n: self.folder / n for n in files_below(self.folder) if n in listed}

    @cached_property
    def private_files(self) -> dict[str, Path]:
        """The plain files that only tests read."""
        if self.is_notebook:
            return {name: self.folder / "files" / name for name in self.plan.private_files}
        return {
            name: path
            for name, path in self._named_in(self.check_paths[1:]).items()
            if name not in self.files
        }

    def _named_in(self, sources: list[Path]) -> dict[str, Path]:
        beside = [n for n in files_below(self.folder) if n != "README.md" and not n.startswith("figures/")]
        code = "\n".join(path.read_text("utf-8", "replace") for path in sources if path.is_file())
        return {name: self.folder / name for name in named_in(code, beside)}

    @cached_property
    def rules(self) -> Rules:
        """What the grader and a student's laptop both need to know. It holds no secret."""
        questions: dict[str, QuestionRules] = {}
        for name, q in self.config.questions.items():
            needs = {n for direct in q.depends_on for n in (direct, *questions[direct].needs)}
            questions[name] = QuestionRules(
                title=q.title,
                points=0 if q.dropped else self._points.get(name, 0),
                functions=q.functions,
                needs=[other for other in questions if other in needs],
                forbidden=q.forbidden,
                part=q.part,
                kind=q.kind,
                measure=Measure(**q.measure.model_dump()) if q.measure else None,
                dropped=q.dropped,
                practice=name not in self._points,
                extra_credit=q.extra_credit,
            )
        classes, values = ({}, []) if self.is_notebook else outline(self)
        helpers = [
            name.removesuffix(".py") for name in self.files if name.endswith(".py") and "/" not in name
        ]
        return Rules(
            module=self.id,
            title=self.config.title,
            questions=questions,
            written={name: w.title for name, w in self.config.written.items()},
            libraries=self.libraries,
            given=helpers if self.is_notebook else [path.stem for path in self.given_paths],
            hidden_share=self.hidden_share,
            classes=classes,
            values=values,
            signatures=signatures(self),
            versions=course_versions(self.course.config.versions, self.libraries),
            files=list(self.files),
            notebook=f"{self.notebook_path.stem}.ipynb" if self.is_notebook else "",
            **self.limits.model_dump(),
        )
