"""Which of a student's files is the notebook to grade, for an assignment that was imported from one."""

from dataclasses import dataclass

from ...checkkit.source.notebook_cells import is_notebook, read_cells, script_cells
from ...checkkit.source.places import Layout, lay_out
from ...checkkit.source.text import NotPython, decode
from ...course import Assignment
from ..files import limits, names
from ..files.contents import Contents
from ..files.limits import Refusal


@dataclass(frozen=True)
class Notebooks:
    """The files that could be the work, and the one that is. Without `path`, `doubts` may say why."""

    layouts: dict[str, Layout]
    scripts: dict[str, str]  # the text of each Python file that is no notebook
    path: str
    doubts: list[str]


def find_notebooks(contents: Contents, assignment: Assignment, chosen: str = "") -> Notebooks:
    """Lays each notebook against the handout. A script counts if there is no notebook, or if `chosen`."""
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
    exported = [] if layouts or contents.faults else [*scripts][: limits.CANDIDATES]
    for path in [chosen] if chosen in scripts else exported:
        layouts[path] = lay_out(script_cells(scripts[path]), assignment.plan)
    return Notebooks(layouts, scripts, *((chosen, []) if chosen else _choose(layouts, rules.notebook)))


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
