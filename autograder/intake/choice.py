"""Which of a student's files is the module to grade."""

import ast
from dataclasses import dataclass

from ..checkkit.statements import Unreadable, split_statements, weight
from ..course import Assignment
from ..course.stubs import make_stub
from . import limits, names
from .sources import Sources, defined


@dataclass(frozen=True)
class Choice:
    """Without `path`, `doubt` says why there is none. With it, why a TA should look."""

    path: str = ""
    doubt: str = ""


def choose(sources: Sources, assignment: Assignment) -> Choice:
    wanted, exact = set(assignment.functions), f"{assignment.id}.py"
    defines = {path: defined(text) for path, text in sorted(sources.texts.items())}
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
        if len(defines) == 1 and is_blank(*sources.texts.values()):
            return Choice(*defines)
        return Choice()
    if len(candidates) > limits.CANDIDATES:
        return _undecided(candidates, exact)
    choice = Choice(*candidates) if len(candidates) == 1 else _among(candidates, sources, assignment)
    if not choice.path or choice.doubt or is_blank(sources.texts[choice.path]):
        return choice
    found = wanted & {
        name for p in (choice.path, *sources.helpers(choice.path).values()) for name in defines[p]
    }
    if not found or (2 * len(found) < len(wanted) and names.plain(choice.path) != assignment.id):
        doubt = (
            f"{choice.path} defines {len(found)} of the {len(wanted)} functions, so may be the wrong file."
        )
        return Choice(choice.path, doubt)
    return choice


def is_blank(source: str) -> bool:
    return all(line.lstrip()[:1] in "#" for line in source.split("\n"))


def _other_assignment(defines: set[str], assignment: Assignment) -> str:
    """Assignments may share a name such as `predict`, so it is the one with most functions there."""
    wanted = assignment.functions
    if 2 * len(defines & wanted.keys()) >= len(wanted):
        return ""
    counts = {other.id: len(defines & other.functions.keys()) for other in assignment.course.assignments()}
    best = max(counts, key=lambda name: counts[name])
    return best if counts[best] > max(1, counts[assignment.id]) else ""


def _among(candidates: list[str], sources: Sources, assignment: Assignment) -> Choice:
    exact = f"{assignment.id}.py"

    def rank(path: str) -> tuple[bool, int]:
        return names.base(path).lower() != exact, path.count("/")

    stub = outline(make_stub(assignment))
    helpers = {path: list(sources.helpers(path).values()) for path in candidates}
    outlines = {p: outline(sources.texts[p]) for p in {*candidates}.union(*helpers.values())}
    whole = {path: [outlines[p] for p in (*helpers[path], path)] for path in candidates}
    done = {p: set().union(*(written(o, stub, assignment) for o in whole[p])) for p in candidates}
    started = [path for path in candidates if done[path]]
    if not started:
        return Choice(min(candidates, key=lambda path: (is_blank(sources.texts[path]), rank(path))))
    imported = {helper for path in started for helper in helpers[path]}
    rivals: list[str] = []
    for path in sorted(
        [path for path in started if path not in imported] or started,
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
            return _undecided(sorted(rivals), exact)
        reason = "has far more of the functions"
    others = names.listed(rivals[1:])
    return Choice(
        rivals[0], f"{rivals[0]} was graded, as it {reason}, but there is different work in {others}."
    )


def _undecided(paths: list[str], exact: str) -> Choice:
    return Choice(
        doubt=f"More than one file could be the module: {names.listed(paths)}. Keep one, as {exact}."
    )


def outline(source: str) -> dict[str, str]:
    """What a module defines, apart from layout, comments, docstrings, order and scratch work."""
    parts: dict[str, str] = {}
    for statement in split_statements(source):
        try:
            if isinstance(statement, Unreadable):
                if statement.defines:
                    parts[statement.defines] = source
            elif isinstance(statement, ast.FunctionDef):
                statement.body = statement.body[ast.get_docstring(statement) is not None :]
                parts[statement.name] = "" if _is_placeholder(statement) else ast.dump(statement)
            elif isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda):
                parts[ast.unparse(statement.targets[0])] = ast.dump(statement)
            elif not isinstance(statement, ast.Expr) and weight(statement, set(parts)) != "scratch":
                parts[ast.dump(statement)] = ""
        except (RecursionError, ValueError):  # too deep, or a number too long, to print
            parts[getattr(statement, "name", "")] = source
    return parts


def _is_placeholder(function: ast.FunctionDef) -> bool:
    return all(isinstance(statement, ast.Raise | ast.Pass) for statement in function.body)


def written(parts: dict[str, str], stub: dict[str, str], assignment: Assignment) -> set[str]:
    """The graded functions in an outline that differ from the stub's."""
    return {name for name in assignment.functions if parts.get(name, "") not in ("", stub.get(name))}
