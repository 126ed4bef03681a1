"""Ways to disguise a copy without changing what it does."""

import ast
import random
from collections.abc import Callable, Collection, Iterator
from typing import Any

Disguise = Callable[[ast.Module, random.Random, Collection[str]], None]

_DEAD = (
    "{new} = 0",
    "{new} = [{old}, {old}]",
    "{new} = [i * i for i in range(3)]",
    "if False:\n    {old} = {old} * 2\n    print({old})",
    "for {new} in range(0):\n    pass",
    "if {old} is Ellipsis:\n    raise ValueError('bad input')",
    "if id({old}) < 0:\n    {old} = sorted({old})[1:]",
    "{new} = []\n{new}.append(type({old}))",
    "assert {old} is not Ellipsis",
)
_UNUSED = """
def {new}(rows, scale=2):
    total = 0
    for i, row in enumerate(rows):
        if i % {number} == 0:
            total += sum(abs(x) for x in row) / scale
    return total, sorted(rows, key=len)[:{number}]
"""


def _functions(tree: ast.AST) -> list[ast.FunctionDef]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def _blocks(function: ast.FunctionDef) -> Iterator[list[ast.stmt]]:
    for node in list(ast.walk(function)):
        if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
            yield node.body


def _fresh(draw: random.Random) -> str:
    return f"{draw.choice(['val', 'tmp', 'res', 'my', 'arr'])}_{draw.randrange(10**6)}"


def _names(node: ast.AST, context: type = ast.expr_context) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def rename(tree: ast.Module, draw: random.Random, kept: Collection[str]) -> None:
    """Renames variables, parameters, helpers and import aliases, apart from the names in `kept`."""
    nodes = list(ast.walk(tree))
    own = _names(tree, ast.Store) | {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    own |= {node.asname for node in nodes if isinstance(node, ast.alias) and node.asname}
    own -= {node.arg for node in nodes if isinstance(node, ast.keyword)}
    own -= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    new = {name: _fresh(draw) for name in sorted(own - set(kept))}
    fields = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.alias: "asname"}
    for node in nodes:
        if field := fields.get(type(node)):
            setattr(node, field, new.get(getattr(node, field), getattr(node, field)))


def strip(tree: ast.Module, draw: random.Random, kept: Collection[str]) -> None:
    """Drops annotations and docstrings."""
    for function in _functions(tree):
        function.returns = None
        for argument in function.args.args + function.args.kwonlyargs:
            argument.annotation = None
        if ast.get_docstring(function) and len(function.body) > 1:
            del function.body[0]


def reorder(tree: ast.Module, draw: random.Random, kept: Collection[str]) -> None:
    """Shuffles the functions, and swaps neighbouring assignments that do not depend on each other."""
    places = [i for i, node in enumerate(tree.body) if isinstance(node, ast.FunctionDef)]
    for place, node in zip(places, draw.sample([tree.body[i] for i in places], len(places))):
        tree.body[place] = node
    for block in [block for function in _functions(tree) for block in _blocks(function)]:
        for i in range(len(block) - 1):
            if _independent(block[i], block[i + 1]):
                block[i], block[i + 1] = block[i + 1], block[i]


def _independent(a: ast.stmt, b: ast.stmt) -> bool:
    if not isinstance(a, ast.Assign) or not isinstance(b, ast.Assign):
        return False
    return not (_names(a.targets[0]) & _names(b) or _names(b.targets[0]) & _names(a))


def pad(tree: ast.Module, draw: random.Random, kept: Collection[str]) -> None:
    """Adds dead statements to every block, and functions that nothing calls."""
    for function in _functions(tree):
        old = function.args.args[0].arg if function.args.args else "__name__"
        for block in _blocks(function):
            for _ in range(2):
                at = draw.randrange(len(block))
                block[at:at] = ast.parse(draw.choice(_DEAD).format(new=_fresh(draw), old=old)).body
    for _ in range(3):
        tree.body += ast.parse(_UNUSED.format(new=_fresh(draw), number=draw.randrange(2, 99))).body


def split_lines(tree: ast.Module, draw: random.Random, kept: Collection[str]) -> None:
    """Gives a name to each result and to the left side of each sum or product."""
    for block in [block for function in _functions(tree) for block in _blocks(function)]:
        for statement in list(block):
            if isinstance(statement, ast.Return | ast.Assign) and statement.value:
                holder: Any = statement.value if isinstance(statement.value, ast.BinOp) else statement
                field, name = "value" if holder is statement else "left", _fresh(draw)
                first = ast.Assign([ast.Name(name, ast.Store())], getattr(holder, field), lineno=0)
                block.insert(block.index(statement), first)
                setattr(holder, field, ast.Name(name, ast.Load()))


def respell(tree: ast.Module, draw: random.Random, kept: Collection[str]) -> None:
    """Turns comparisons and branches round, and swaps the sides of products."""
    mirrored = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
    for node in list(ast.walk(tree)):
        match node:
            case ast.Compare(left, [operator], [right]) if type(operator) in mirrored:
                node.left, node.ops, node.comparators = right, [mirrored[type(operator)]()], [left]
            case ast.BinOp(left, ast.Mult(), right):
                node.left, node.right = right, left
            case ast.If(test, body, orelse) if orelse:
                node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), test), orelse, body


def wrap(tree: ast.Module, draw: random.Random, kept: Collection[str]) -> None:
    """Moves each function's work into a new helper, which it calls."""
    for function in [node for node in tree.body if isinstance(node, ast.FunctionDef)]:
        name, arguments = _fresh(draw), ", ".join(argument.arg for argument in function.args.args)
        helper: Any = ast.parse(f"def {name}({arguments}): pass").body[0]
        helper.body, function.body = function.body, ast.parse(f"return {name}({arguments})").body
        tree.body.insert(tree.body.index(function), helper)


def hoist_constants(tree: ast.Module, draw: random.Random, kept: Collection[str]) -> None:
    """Replaces every number in a function's arithmetic with a named constant."""
    constants: dict[str, str] = {}
    for node in [node for function in _functions(tree) for node in ast.walk(function)]:
        for field in ("left", "right") if isinstance(node, ast.BinOp) else ():
            if isinstance(number := getattr(node, field), ast.Constant):
                name = constants.setdefault(repr(number.value), _fresh(draw))
                setattr(node, field, ast.Name(name, ast.Load()))
    tree.body += ast.parse("\n".join(f"{name} = {value}" for value, name in constants.items())).body


def positional_axes(tree: ast.Module, draw: random.Random, kept: Collection[str]) -> None:
    """Writes `x.sum(axis=0)` as `x.sum(0)`, and `x ** 2` as `x * x`."""
    for node in list(ast.walk(tree)):
        match node:
            case ast.Call(
                ast.Attribute(attr="sum" | "mean" | "max"), args, [ast.keyword("axis", axis), *rest]
            ):
                node.args, node.keywords = [*args, axis], rest
            case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
                node.op, node.right = ast.Mult(), left


PLAIN: tuple[Disguise, ...] = (strip, reorder, pad, rename)
REWRITES: tuple[Disguise, ...] = (positional_axes, hoist_constants, respell, split_lines, wrap)


def disguised(source: str, disguises: Collection[Disguise], seed: object, kept: Collection[str] = ()) -> str:
    """Returns `source` under each of the disguises in turn. Comments and layout are lost too."""
    draw = random.Random(str(seed))
    for disguise in disguises:
        disguise(tree := ast.parse(source), draw, kept)
        source = ast.unparse(tree) + "\n"
    return source
