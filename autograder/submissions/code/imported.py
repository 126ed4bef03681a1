"""Finds the notebook, its helpers and the written answers, for an assignment that is graded as a notebook."""

import contextlib
from dataclasses import replace
from functools import partial

from ...checkkit.source.notebook_work import gather_notebook
from ...checkkit.source.places import Layout
from ...course import Assignment
from ...course.work import Work
from ..files import names
from ..files.contents import Contents
from ..files.limits import Refusal
from .answers import find_answers
from .notebook_choice import find_notebooks

_FEWEST_FOUND = 0.25  # the share of the handout's cells below which staff are asked to look


def read_notebook_work(contents: Contents, assignment: Assignment, chosen: str) -> Work:
    """Does as `read_work`."""
    rules = assignment.rules
    notebooks = find_notebooks(contents, assignment, chosen)
    layouts, scripts, faults = notebooks.layouts, notebooks.scripts, list(contents.faults.values())[:5]
    answers = find_answers(contents, assignment)
    found = Work(
        None,
        written=answers.text,
        written_from=answers.path,
        documents=answers.documents,
        candidates=sorted({*layouts, *scripts}),
    )
    if chosen and chosen not in layouts:
        absent = f"Staff chose {chosen} as the file to grade, but it is not there or cannot be read."
        return replace(found, problem=contents.faults.get(chosen, absent))
    path, doubts = notebooks.path, notebooks.doubts
    if not path or (faults and not chosen and not layouts[path].own_lines):
        handed_in = names.listed(list(contents.files)) or "nothing"
        absent = f"There is no {rules.notebook}, and no other notebook, in what was handed in: {handed_in}."
        return replace(found, problem=" ".join(doubts + faults) or absent)
    layout = layouts[path]
    if not chosen:
        doubts += faults + _doubts_about(path, layout, path in scripts)
    readers = {name: partial(_bytes, contents, name) for name in contents.files}
    gathered = gather_notebook(path, layout, scripts, readers, rules)
    return replace(
        found,
        code=gathered.code,
        notes=[f"Staff chose {chosen} as the file to grade."] * bool(chosen)
        + gathered.notes
        + doubts
        + gathered.doubts,
        flags=doubts + gathered.doubts,
    )


def _doubts_about(path: str, layout: Layout, is_script: bool) -> list[str]:
    if is_script:
        return [f"{path} is a script and not a notebook, so some tests may not have run at their places."]
    if layout.found < _FEWEST_FOUND:
        return [f"{path} has {layout.found:.0%} of the handout's cells. Is it the right file?"]
    return []


def _bytes(contents: Contents, path: str) -> bytes | None:
    with contextlib.suppress(Refusal):
        return contents.files[path]()
    return None
