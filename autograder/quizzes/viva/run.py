"""Makes the questions on the code of a list of students."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...checkkit.protocol.rules import Code
from ...course import Assignment
from ...grading.check_runner import CheckRunner
from ...similarity.profiles import GivenWork
from ..items import Item
from .examples import tiny_examples
from .questions import TOO_LITTLE, ask
from .self_marking import own_code_items
from .sheets import VivaSheet

NO_RESULT = "This work has no result. Run `mlcourse grade` on the folder, then this command again."
NO_CODE = "No code of this student's could be read. Their notes in grades.csv say why."


@dataclass(frozen=True)
class Candidate:
    """A student who is to be asked."""

    sheet: VivaSheet  # with no questions yet
    code: Code | None
    status: str
    lot: str  # from which their questions are drawn


def make_sheets(
    assignment: Assignment,
    candidates: list[Candidate],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[VivaSheet]:
    """Runs each student's code, confined, to make questions on it."""
    given, sheets = GivenWork.of(assignment), []
    with CheckRunner(assignment, seed="") as runner:  # without the seed, no hidden input can be drawn
        runner.sandbox.require_confinement()
        examples = tiny_examples(runner)
        for one in candidates:
            if one.code:
                excerpts, note = ask(runner, examples, given, one.code, one.lot)
            else:
                excerpts, note = (
                    [],
                    {"not graded": NO_RESULT, "needs review": NO_CODE}.get(one.status, TOO_LITTLE),
                )
            sheets.append(replace(one.sheet, excerpts=excerpts, note=note))
            progress(len(sheets), len(candidates))
    return sheets


def make_items(assignment: Assignment, work: Sequence[tuple[Code, str, list[str]]]) -> list[dict[str, Item]]:
    """Runs each piece of code, confined, for questions that mark themselves. Each has a seed and kinds."""
    given = GivenWork.of(assignment)
    with CheckRunner(assignment, seed="") as runner:
        runner.sandbox.require_confinement()
        examples = tiny_examples(runner)
        return [own_code_items(runner, examples, given, code, seed, kinds) for code, seed, kinds in work]
