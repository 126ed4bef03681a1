"""Finds the notebook, its helpers and the written answers, for an assignment that is graded as a notebook."""

import contextlib
from dataclasses import replace
from functools import partial

from ...checkkit.source.notebook_cells import is_notebook, read_cells, script_cells
from ...checkkit.source.notebook_work import gather_notebook
from ...checkkit.source.places import Layout, lay_out
from ...checkkit.source.text import NotPython, decode
from ...course import Assignment
from ...course.work import Work
from ..files import limits, names
from ..files.contents import Contents
from ..files.limits import Refusal
from .answers import find_answers

_FEWEST_FOUND = 0.25  # the share of the handout's cells below which staff are asked to look


def read_notebook_work(contents: Contents, assignment: Assignment, chosen: str) -> Work:
    """Does as `read_work`."""
    rules = assignment.rules
    python = [path for path in contents.files if names.kind(path) in ("module", "notebook")]
    own = [path for path in python if names.plain(path) not in ("check", *rules.given)]
    layouts: dict[str, Layout] = {}
    scripts: dict[str, str] = {}
    for path in sorted(own, key=lambda path: (path != chosen, names.kind(path) != "notebook"))[:200]:
        try:
            data = contents.files[path]()
            if names.kind(path) != "notebook" and not is_notebook(data):
                scripts[path] = decode(data)
            elif len(layouts) < limits.CANDIDATES:
                layouts[path] = lay_out(read_cells(data), assignment.plan)
        except (Refusal, NotPython) as error:
            contents.refuse(path, Refusal(str(error)))
    faults = list(contents.faults.values())[:5]
    for path in (
        [chosen] if chosen in scripts else [] if layouts or faults else [*scripts][: limits.CANDIDATES]
    ):
        layouts[path] = lay_out(script_cells(scripts[path]), assignment.plan)
    others = find_answers(contents, assignment)
    found = Work(None, documents=others.documents, candidates=sorted({*layouts, *scripts}))
    if chosen and chosen not in layouts:
        absent = f"Staff chose {chosen} as the file to grade, but it is not there or cannot be read."
        return replace(found, problem=contents.faults.get(chosen, absent))
    path, doubts = (chosen, []) if chosen else _choose(layouts, rules.notebook)
    if not path or (faults and not chosen and not layouts[path].own_lines):
        handed_in = names.listed(list(contents.files)) or "nothing"
        absent = f"There is no {rules.notebook}, and no other notebook, in what was handed in: {handed_in}."
        return replace(found, problem=" ".join(doubts + faults) or absent)
    layout = layouts[path]
    if not chosen:
        doubts += faults + _doubts_about(path, layout, path in scripts)
    readers = {name: partial(_bytes, contents, name) for name in contents.files}
    gathered = gather_notebook(path, layout, scripts, readers, rules)
    written = "".join(f"## {assignment.heading(n)}\n\n{layout.written.get(n, '')}\n\n" for n in rules.written)
    elsewhere = [others.path] if others.path and others.path not in layouts else []
    pictured = [path] if "(attachment:" in written or (written and not all(layout.written.values())) else []
    return replace(
        found,
        code=gathered.code,
        written=written,
        written_from=path if written else "",
        documents=list(dict.fromkeys([*others.documents, *elsewhere, *pictured])),
        notes=[f"Staff chose {chosen} as the file to grade."] * bool(chosen)
        + gathered.notes
        + doubts
        + gathered.doubts,
        flags=doubts + gathered.doubts,
    )


def _choose(layouts: dict[str, Layout], expected: str) -> tuple[str, list[str]]:
    """Other notebooks, blank handouts and earlier copies drop out. No other choice is made in silence."""
    most = max((layout.found for layout in layouts.values()), default=0)
    rivals: list[str] = []
    for path in sorted(layouts, key=lambda path: (-len(layouts[path].own_lines), path)):
        is_contained = any(layouts[path].own_lines <= layouts[rival].own_lines for rival in rivals)
        if layouts[path].found >= most / 2 and not is_contained:
            rivals.append(path)
    if len(rivals) < 2:
        return "".join(rivals), []
    named = [path for path in rivals if names.base(path).lower() == expected.lower()]
    if len(named) != 1:
        return "", [
            f"More than one notebook could be the work: {names.listed(rivals)}. Keep one, as {expected}."
        ]
    others = names.listed([path for path in rivals if path not in named])
    return named[0], [
        f"{named[0]} was graded, as it has the expected name, but {others} holds different work."
    ]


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
