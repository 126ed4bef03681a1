"""The reference with one small mechanical change to the part that students write."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from ...course import Assignment
from ...course.stubs import definitions, solution_blocks, solution_source
from ...grading.diagnosis.edits import Place, mutations, places


@dataclass(frozen=True)
class Mutant:
    """A whole module with one change."""

    line: int
    change: str
    questions: list[str]  # those whose checks must notice
    source: str
    function: str  # the function or `Class.method` that holds the change, if one does


def mutants(assignment: Assignment) -> Iterator[Mutant]:
    """Yields every mutant of the reference."""
    tree = ast.parse(solution_source(assignment))
    holders = {
        line: name
        for name, node in definitions(tree).items()
        if isinstance(node, ast.FunctionDef)
        for line in range(node.lineno, (node.end_lineno or 0) + 1)
    }
    for place, questions in solution_places(tree, assignment):
        for changed in mutations(place.node, place.parent):
            yield Mutant(
                line=place.node.lineno,
                change=f"{_brief(place.node)}  ->  {_brief(changed)}",
                questions=questions,
                source=place.unparse_with(changed, tree),
                function=holders.get(place.node.lineno, ""),
            )


def solution_places(tree: ast.Module, assignment: Assignment) -> Iterator[tuple[Place, list[str]]]:
    """Yields each place in the reference's `tree` that students write, with the questions that it serves."""
    lines = {line for block in solution_blocks(assignment) for line in block}
    found = _definitions(tree)
    for definition in found:
        if questions := _questions_using(definition, found, assignment):
            for place in list(places(definition.node)):
                if getattr(place.node, "lineno", 0) in lines:
                    yield place, questions


def _brief(node: ast.AST) -> str:
    return "dropped" if isinstance(node, ast.Pass) else ast.unparse(node).split("\n")[0][:70]


@dataclass(frozen=True)
class _Definition:
    """A statement at the top of the module or of a class. Names in a class are spelt `Class.name`."""

    node: ast.stmt
    defines: set[str]
    uses: set[str]


def _definitions(tree: ast.Module) -> list[_Definition]:
    members = [
        (top.name, member) for top in tree.body if isinstance(top, ast.ClassDef) for member in top.body
    ]
    qualified = {f"{owner}.{name}" for owner, member in members for name in _defines(member)}

    def uses(statement: ast.stmt, owner: str = "") -> set[str]:
        """A use of a class, or of an object from within, is a use of its special methods too."""
        names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        attributes = {node.attr for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
        for full in qualified:
            cls, _, name = full.partition(".")
            if name in attributes or (name.startswith("__") and (cls == owner or cls in names)):
                names.add(full)
        return names

    found = []
    for top in tree.body:
        if isinstance(top, ast.ClassDef):
            for member in top.body:
                defines = {f"{top.name}.{name}" for name in _defines(member)}
                found.append(_Definition(member, defines, uses(member, top.name)))
        else:
            found.append(_Definition(top, _defines(top), uses(top)))
    return found


def _questions_using(start: _Definition, definitions: list[_Definition], assignment: Assignment) -> list[str]:
    """A graded function's own question, or the questions that reach a helper through other helpers."""
    owners = assignment.functions

    def owner(name: str) -> str | None:
        return owners.get(name) or owners.get(name.partition(".")[0])

    names, reached = start.defines, set[str]()
    while names := names - reached:
        reached |= names
        helpers = {name for name in names if not owner(name)}
        names = {name for user in definitions if user.uses & helpers for name in user.defines}
    # Many bodies answer a short question or an open task equally well, so a change there proves nothing.
    exact = [name for name in assignment.questions if not assignment.rules.questions[name].form_only]
    return [question for question in exact if question in map(owner, reached)]


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return {n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
