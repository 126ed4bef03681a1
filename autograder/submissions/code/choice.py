"""Which of a student's files is the module to grade."""

from dataclasses import dataclass

from ...course import Assignment
from ..files import limits, names
from .outlines import Stub, expected_names, outline
from .sources import StudentSources, assigned, defined, taken


@dataclass(frozen=True)
class Choice:
    """The file to grade. Without `path`, `doubt` says why there is none. With it, why a TA should look."""

    path: str = ""
    doubt: str = ""


def choose(sources: StudentSources, assignment: Assignment) -> Choice:
    """Picks the file to grade, or says why none can be picked."""
    wanted = expected_names(assignment)
    defines = {
        path: defined(text) | (assigned(text) & wanted & {*assignment.rules.values})
        for path, text in sorted(sources.texts.items())
    }
    foreign = {path: other for path in defines if (other := _other_assignment(defines[path], assignment))}
    candidates = [
        path
        for path in defines
        if path not in foreign and (defines[path] & wanted or names.plain(path) == assignment.id)
    ]
    if not candidates:
        if foreign:
            path, other = next(iter(foreign.items()))
            return Choice(doubt=f"{path} is work for another assignment, {other}, not {assignment.id}.")
        return Choice(*defines) if len(defines) == 1 and _is_blank(*sources.texts.values()) else Choice()
    if len(candidates) > limits.CANDIDATES:
        return _undecided(candidates, assignment)
    choice = Choice(*candidates) if len(candidates) == 1 else _among(candidates, sources, assignment)
    path = choice.path
    if not path or choice.doubt or _is_blank(sources.texts[path]):
        return choice
    found = len(wanted & defines[path].union(*(defines[helper] for helper in sources.helpers(path).values())))
    if not found or (2 * found < len(wanted) and names.plain(path) != assignment.id):
        return Choice(path, f"{path} defines {found} of the {len(wanted)} functions. Is it the right file?")
    return choice


def _is_blank(source: str) -> bool:
    return all(line.lstrip()[:1] in ("", "#") for line in source.split("\n"))


def _other_assignment(defines: set[str], assignment: Assignment) -> str:
    """Assignments may share a name such as `predict`, so it is the one with most functions there."""
    wanted = expected_names(assignment)
    if 2 * len(defines & wanted) >= len(wanted):
        return ""
    counts = {other.id: len(defines & expected_names(other)) for other in assignment.course.assignments()}
    best = max(counts, key=lambda name: counts[name])
    return best if counts[best] > max(1, counts[assignment.id]) else ""


def _among(candidates: list[str], sources: StudentSources, assignment: Assignment) -> Choice:
    """Stubs, helpers and copies drop out. A choice between what is left is never made in silence."""

    def rank(path: str) -> tuple[bool, int]:
        return names.base(path).lower() != f"{assignment.id}.py", path.count("/")

    stub = Stub(assignment)
    helpers = {path: list(sources.helpers(path).values()) for path in candidates}
    outlines = {path: outline(sources.texts[path]) for path in set(candidates).union(*helpers.values())}
    done: dict[str, set[str]] = {}
    for path in candidates:
        borrowed = taken(sources.texts[path])
        offered = {name for helper in helpers[path] for name in stub.written_in(outlines[helper])}
        done[path] = stub.written_in(outlines[path]) | (offered if "*" in borrowed else offered & borrowed)
    started = [path for path in candidates if done[path]]
    if not started:
        return Choice(min(candidates, key=lambda path: (_is_blank(sources.texts[path]), rank(path))))
    serving = {
        helper
        for path in started
        for helper in helpers[path]
        if names.plain(path) == assignment.id or done[path] >= done.get(helper, set())
    }
    whole = {path: [outlines[part] for part in (path, *helpers[path])] for path in started}
    rivals: list[str] = []
    for path in sorted(
        [path for path in started if path not in serving] or started,
        key=lambda path: (rank(path), names.kind(path), names.plain(path) != assignment.id),
    ):
        if all(whole[path] != whole[rival] for rival in rivals):
            rivals.append(path)
    if len(rivals) == 1:
        return Choice(rivals[0])
    if not rank(rivals[0])[0] and rank(rivals[0]) < rank(rivals[1]):
        reason = "has the expected name"
    else:
        rivals.sort(key=lambda path: -len(done[path]))
        if len(done[rivals[0]]) <= 2 * len(done[rivals[1]]):
            return _undecided(sorted(rivals), assignment)
        reason = "has far more of the functions"
    best, *others = rivals
    return Choice(
        best, f"{best} was graded, as it {reason}, but {names.listed(others)} holds different work."
    )


def _undecided(paths: list[str], assignment: Assignment) -> Choice:
    found = names.listed(paths)
    return Choice(doubt=f"More than one file could be the module: {found}. Keep one, as {assignment.id}.py.")
