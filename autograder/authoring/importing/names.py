"""Works out where each name in a test comes from: the instructor, an earlier test or the student."""

import ast
import re
import symtable
from dataclasses import dataclass, replace

from ...checkkit.protocol.statements import DEFINITIONS, bound_names, module_level
from ...checkkit.source.notebook_cells import as_python
from ...checkkit.source.plan import NotebookTest
from ...course.stubs import valid_statements
from .source import Source, SourceCell

_OUTPUT = re.compile(
    r"""["'](?:\./)?((?:\w[\w-]*/)*\w[\w-]*\.(?:[ct]sv|txt|json|np[yz]|png|jpg|pdf|md))["']"""
)


@dataclass(frozen=True)
class _Origin:
    statement: str = ""  # the import or definition that a test repeats for itself
    is_students: bool = False  # whether the student's notebook must have the name
    is_function: bool = False  # whether the solution defines it as one
    is_tests: bool = False  # whether an earlier test set it
    is_helper: bool = False  # whether the student's notebook has a copy that would serve too


@dataclass(frozen=True)
class ResolvedNames:
    """The tests with their names resolved, and what that showed of the notebook."""

    tests: list[NotebookTest]
    stars: list[str]
    globals: list[str]
    functions: dict[str, list[str]]  # by question: the student's functions that its tests name


def statements_of(text: str | None) -> list[ast.stmt]:
    """Parses a cell, without its statements that have a syntax error."""
    return valid_statements(as_python(text or ""))


def resolve_names(source: Source) -> ResolvedNames:
    """Goes down the solution, and gives each test the origins of its names as they stand at its place."""
    origins: dict[bool, dict[str, _Origin]] = {False: {}, True: {}}  # by whether the test is hidden
    tests, stars, read = [], [], set[str]()
    functions: dict[str, list[str]] = {name: [] for name in source.questions}
    named = {
        name
        for cell in source.cells
        if cell.role == "answer"
        for name in _OUTPUT.findall(cell.solution or "")
    }
    for cell in source.cells:
        for statement in statements_of(cell.solution) if cell.kind == "code" and cell.role != "test" else []:
            used = {node.id for node in module_level(statement) if isinstance(node, ast.Name)}
            taken = [name for name in used if origins[False].get(name, _Origin()).is_tests]
            for table in origins.values():  # a cell may change in place what a public test has set
                table |= dict.fromkeys(taken, _Origin(is_students=True)) | _origins_in_cell(
                    statement, cell, table
                )
            stars += [statement.module] if _is_star(statement) else []  # type: ignore[attr-defined]
            read |= _read_by_functions(statement)
        for test in [test for question in cell.tested for test in source.tests if test.question == question]:
            table = origins[test.hidden]
            tests.append(
                replace(_resolved(test, table), outputs=sorted(named & {*_OUTPUT.findall(test.code)}))
            )
            functions[test.question] += [name for name in tests[-1].variables if table[name].is_function]
            for statement in ast.parse(test.code).body if source.shared else []:
                for hidden in {test.hidden, True}:
                    origins[hidden] |= _repeatable(statement) or {
                        name: _Origin(
                            is_students=origins[hidden].get(name, _Origin()).is_students, is_tests=True
                        )
                        for name in bound_names(statement)
                    }
    listed = {
        name: [f for f in dict.fromkeys(own) if re.fullmatch(r"[A-Za-z]\w*", f)]
        for name, own in functions.items()
    }
    return ResolvedNames(tests, list(dict.fromkeys(stars)), sorted(read & origins[False].keys()), listed)


def _is_star(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*" and not node.level


def _repeatable(statement: ast.stmt) -> dict[str, _Origin]:
    """Gives the names that an import or a definition binds, each with a statement that binds only it."""
    if isinstance(statement, DEFINITIONS):
        return {statement.name: _Origin(ast.unparse(statement))}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        start = f"from {statement.module} " if isinstance(statement, ast.ImportFrom) else ""
        return {
            alias.asname or alias.name.partition(".")[0]: _Origin(f"{start}import {ast.unparse(alias)}")
            for alias in statement.names
        }
    imports = [node for node in module_level(statement) if isinstance(node, ast.Import | ast.ImportFrom)]
    names = {name for node in imports for name in bound_names(node)}
    if isinstance(statement, ast.Try) and names >= bound_names(statement):
        return dict.fromkeys(names, _Origin(ast.unparse(statement)))
    return {}


def _origins_in_cell(statement: ast.stmt, cell: SourceCell, above: dict[str, _Origin]) -> dict[str, _Origin]:
    """Imports, given functions and a locked cell's numbers are the instructor's, and cannot be replaced."""
    is_given = ast.dump(statement) in map(ast.dump, statements_of(cell.student))
    if not isinstance(statement, DEFINITIONS) and (imported := _repeatable(statement)):
        return {name: replace(found, is_students=not is_given) for name, found in imported.items()}
    match statement:
        case ast.FunctionDef() | ast.Assign([ast.Name()], ast.Lambda()):
            is_fixed = not any(isinstance(node, ast.Global) for node in ast.walk(statement))
        case ast.Assign([ast.Name()], ast.Constant(float())):  # such as a tolerance
            is_fixed = cell.role == "locked"
        case ast.Assign([ast.Name()], ast.Attribute() | ast.Name() as value):  # such as `close = np.allclose`
            is_fixed = bool(above.get(ast.unparse(value).partition(".")[0], _Origin()).statement)
        case ast.Assign([ast.Name()], ast.Call(function)):
            is_fixed = ast.unparse(function).endswith("TestCase")
        case _:
            is_fixed = False
    if is_fixed and is_given and cell.role in ("given", "locked"):
        return dict.fromkeys(bound_names(statement), _Origin(ast.unparse(statement), is_helper=True))
    origin = _Origin(is_students=True, is_function=isinstance(statement, ast.FunctionDef))
    return dict.fromkeys(bound_names(statement), origin)


def _read_by_functions(statement: ast.stmt) -> set[str]:
    if not isinstance(statement, DEFINITIONS):
        return set()
    try:
        waiting = symtable.symtable(ast.unparse(statement), "", "exec").get_children()
    except SyntaxError:
        return set()
    names = set()
    while waiting:
        table = waiting.pop()
        names |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
        waiting += table.get_children()
    return names


def _resolved(test: NotebookTest, origins: dict[str, _Origin]) -> NotebookTest:
    """A name in a string counts too, as in `"x" in dir()`."""
    found: dict[str, _Origin] = {}
    waiting = [test.code]
    while waiting:
        for name in re.findall(
            r"(?<![\w.])[^\W\d]\w*|(?<=__main__\.)\w+", re.sub(r"(?m)^\s*#.*", "", waiting.pop())
        ):
            if name in origins and name not in found:
                found[name] = origins[name]
                waiting.append(found[name].statement)
    return replace(
        test,
        given={name: origin.statement for name, origin in found.items() if origin.statement},
        helpers=[name for name, origin in found.items() if origin.is_helper],
        earlier=[name for name, origin in found.items() if origin.is_tests],
        variables=[name for name, origin in found.items() if origin.is_students],
    )
