"""Keeps a student's failure as a known mistake, so that next term it is named."""

import ast
import copy
import keyword
import re
from pathlib import Path

from filelock import FileLock

from ...checkkit.trusted.listing import ListedFunction, Listing
from ...course import Assignment
from ...course.stubs import solution_source
from ...course.variants import read_variants
from ...errors import CourseError
from ...files import write_atomic
from ...policy.failure_groups import answers_key
from ...policy.results import Record
from ..check_runner import CheckRunner
from .edits import is_docstring
from .syntax import assigned

_PACKAGE = Path(__file__).resolve().parents[2]


def keep_as_mistake(assignment: Assignment, record: Record, question: str, name: str, hint: str) -> Path:
    """Adds the student's function to the mistakes file, without their comments, and returns that file.

    The function is first run in the reference, confined, and must fail there just as it did for them.
    """
    path = assignment.mistakes_path
    if path.resolve().is_relative_to(_PACKAGE):
        raise CourseError(
            "This is the course that ships with mlcourse. Keep mistakes in a course of your own."
        )
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or keyword.iskeyword(name):
        raise CourseError("Name the mistake in small letters with underscores, as in forgets_to_centre.")
    if not (hint := " ".join(hint.split())):
        raise CourseError("Write the comment first. It becomes the mistake's hint.")
    function, definition = _reproduce(assignment, record, question)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock := path.with_suffix(".lock")):
        text = path.read_text("utf-8-sig") if path.is_file() else '"""Known mistakes."""\n'
        read_variants(assignment)  # a file that is already broken is left for its author to mend
        if name in _names_in(ast.parse(text), ast.parse(solution_source(assignment)), definition):
            raise CourseError(f"The name {name} is already used in {path.name} or the code. Choose another.")
        write_atomic(path, _with_mistake(text, function, _renamed(definition, function, name), hint))
    lock.unlink(missing_ok=True)
    return path


def _reproduce(assignment: Assignment, record: Record, question: str) -> tuple[str, ast.FunctionDef]:
    """Finds the one function of the student's that brings their failure with it."""
    attempt, graded = record.result.questions[question].outcome, assignment.questions[question].functions
    listing = Listing(record.work.code) if record.work.code else None
    functions = {f.name: f for f in listing.functions if {f.name, f.owner} & {*graded}} if listing else {}
    with CheckRunner(assignment, assignment.course.seed) as runner:
        for function in functions.values():
            assert listing
            definition = _self_contained(function, listing, assignment)
            override = (
                f"{ast.unparse(_renamed(definition, function.name, '_kept'))}\n{function.name} = _kept\n"
            )
            with runner.process(runner.code(f"{runner.solution.source}\n\n{override}")) as process:
                if answers_key(runner.run_question(question, process)) == answers_key(attempt.checks):
                    return function.name, definition
    raise CourseError(
        "No one function of this example fails in the same way when it is put into the reference. It may "
        f"have bugs in several, or the checks may have changed. Add it to {assignment.mistakes_path} by hand."
    )


def _self_contained(function: ListedFunction, listing: Listing, assignment: Assignment) -> ast.FunctionDef:
    """The function, with the imports, constants and helpers that it uses moved inside it."""
    graded = {name.partition(".")[0] for name in assignment.functions}
    top = [s for s in listing.statements[function.file] if _bound_by(s) and not _bound_by(s) & graded]
    needed: list[ast.stmt] = []
    while True:
        used = {n.id for s in (function.node, *needed) for n in _loads(s)} - assigned(function.node).keys()
        if needed == (needed := [statement for statement in top if _bound_by(statement) & used]):
            break
    definition = copy.deepcopy(function.node)
    definition.body = [*copy.deepcopy(needed), *definition.body]
    definition.decorator_list = []
    for node in ast.walk(definition):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.body = [statement for statement in node.body if not is_docstring(statement)] or [ast.Pass()]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        if isinstance(node, ast.arg):
            node.annotation = None
    return definition


def _loads(statement: ast.stmt) -> list[ast.Name]:
    """The names that a statement reads, apart from those in a function's own annotations."""
    parts = statement.body if isinstance(statement, ast.FunctionDef) else [statement]
    return [node for part in parts for node in ast.walk(part) if isinstance(node, ast.Name)]


def _bound_by(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return {alias.asname or alias.name.partition(".")[0] for alias in aliases}
        case ast.Assign() | ast.AnnAssign():
            return set(assigned(statement))
    return set()


def _renamed(definition: ast.FunctionDef, function: str, name: str) -> ast.FunctionDef:
    """In the mistakes file the graded name means the right version, so recursion must use the new name."""
    definition = copy.deepcopy(definition)
    definition.name = name
    for node in ast.walk(definition):
        if isinstance(node, ast.Name) and node.id == function:
            node.id = name
    return definition


def _names_in(*trees: ast.AST) -> set[str]:
    return {getattr(node, "id", getattr(node, "name", "")) for tree in trees for node in ast.walk(tree)}


def _with_mistake(text: str, function: str, definition: ast.FunctionDef, hint: str) -> str:
    imported = any(
        isinstance(statement, ast.ImportFrom) and "mistake" in _bound_by(statement)
        for statement in ast.parse(text).body
    )
    header = "" if imported else "\nfrom autograder.course import mistake\n"
    return f"{text.rstrip()}\n{header}\n\n@mistake({function!r}, {hint!r})\n{ast.unparse(definition)}\n"
