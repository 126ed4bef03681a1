"""What earlier pushes posted, which tells their grades from those that somebody set in Canvas."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ...errors import CourseError
from ...files import write_atomic


class _Posts(BaseModel):
    """By assignment's address and user id: the grades that Canvas may hold if nobody else has changed it."""

    grades: dict[str, dict[int, list[str]]] = {}
    format: Literal[1] = 1


class PushJournal:
    """`staff/canvas-pushes.json`. Without it, every grade in Canvas counts as somebody else's."""

    def __init__(self, out: Path, address: str) -> None:
        self._path = out / "staff" / "canvas-pushes.json"
        try:
            self._posts = _Posts.model_validate_json(self._path.read_bytes())
        except FileNotFoundError:
            self._posts = _Posts()
        except ValidationError:
            raise CourseError(
                f"{self._path} is damaged or from a later release. Upgrade, or restore it, or rename it: "
                "push then leaves every grade that is already in Canvas."
            ) from None
        self._grades = self._posts.grades.setdefault(address, {})

    def expected(self, user: int) -> list[str]:
        """Returns the grades that a push may replace. A blank stands for none."""
        return self._grades.get(user, [""])

    def record(self, grades: dict[int, list[str]]) -> None:
        """Saves what is now expected of each user: the old and new grade before a post, the new after."""
        self._grades.update(grades)
        write_atomic(self._path, self._posts.model_dump_json())
