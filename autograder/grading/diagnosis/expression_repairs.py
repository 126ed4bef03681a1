"""The edits to an expression that undo real bugs. Each has a cost, which is lower the plainer it is.

Taking something away costs less than adding something. A spurious factor can be cancelled on many
lines, but it can be removed on only one, and that is the line to tell of.
"""

import ast
import builtins
import difflib
from collections.abc import Iterator

from .draft import Draft, Edit, Option
from .edits import altered, mutations, places, subexpressions, with_keyword
from .syntax import roots

_FAMILIES = [
    family.split()
    for family in (
        "sum mean max min prod median cumsum len",
        "max maximum argmax", "min minimum argmin", "max min argmax argmin",
        "eig eigh", "eigvals eigvalsh", "inv pinv", "log log2 log10 log1p exp", "std var", "sqrt square abs",
        "zeros ones eye", "zeros_like ones_like", "dot outer multiply",
        "sort argsort unique",
        "isclose equal", "argmin argsort", "mean average", "permutation shuffle", "cholesky inv",
        "floor ceil round int float", "vstack hstack column_stack concatenate stack",
        "append extend remove", "pop remove", "sorted reversed list", "list tuple set", "index count",
        "array asarray", "array_equal allclose", "random normal standard_normal", "range enumerate",
        "keys values items", "diag trace",
    )
]  # fmt: skip
_REDUCING = "sum mean max min amax amin argmax argmin std var prod any all norm logsumexp reduce median"
_KEYWORDS = {
    f"{_REDUCING} cumsum sort argsort concatenate stack unique diff flip": ["axis=0", "axis=1", "axis=-1"],
    _REDUCING: ["keepdims=True"],
    "std var cov": ["ddof=0", "ddof=1"],
    "cov": ["rowvar=False"],
    "array asarray zeros_like ones_like empty_like full full_like zeros arange": ["dtype=float", "dtype=int"],
    "sort sorted": ["reverse=True"],
    "choice": ["replace=False"],
    "svd": ["full_matrices=False"],
    "argsort": ["kind='stable'"],
}
# In these, X is the expression that stood there, and V is one of the function's variables.
_WRAPS = {
    2.0: ["X + 1", "X - 1"],
    2.6: ["-X", "len(X)", "X / 2", "2 * X", "X ** 2", "abs(X)", "X[::-1]", "1 - X", "max(X, 0)"],
    3.4: ["1 / X", "int(X)", "X[0]", "X[-1]", "X[1:]", "X[:-1]", "max(X, 1)"],
}
_ARRAY_WRAPS = {
    2.0: ["X.T", "np.sqrt(X)", "X.copy()", "np.array(X, dtype=float)"],
    2.6: ["X[:, None]", "np.sum(X)", "np.mean(X)", "np.log(X)", "np.exp(X)", "np.maximum(X, 0)"],
    3.2: [
        "X - X.mean(axis=0)", "X.ravel()", "np.sort(X)", "np.sort(X)[::-1]", "np.unique(X)", "X / X.sum()",
        "X / np.linalg.norm(X)", "X - X.max()", "X - X.max(axis=-1, keepdims=True)", "X.sum(axis=0)",
        "X.sum(axis=1)", "X / X.sum(axis=1, keepdims=True)", "np.max(X)", "np.atleast_2d(X)", "X[:, ::-1]",
        "np.maximum(X, 1e-12)", "np.maximum(X, 1)", "np.nan_to_num(X)", "np.real(X)", "np.diag(X)", "~X",
    ],
}  # fmt: skip
_LIST_WRAPS = {
    2.2: ["[X]", "list(X)", "range(X)", "range(len(X))", "enumerate(X)"],
    3.0: ["sorted(X)", "sorted(X, reverse=True)", "(X,)", "tuple(X)"],
}
_FOR_BOTH = ["X.copy()", "max(X, 0)", "abs(X)", "X + 1"]  # items of a pair, or operands
_WITH_NUMBER = ["X / V", "X * V", "X + V", "X - V", "X[:V]", "min(X, V)", "min(X, V - 1)", "X[V]"]
_WITH_SEQUENCE = [
    "X / len(V)",
    "X * len(V)",
    "X - V",
    "X * V",
    "X + V",
    "X[V]",
    "X * np.eye(len(V))",
    "V[X]",
    "X @ V",
    "V @ X",
]
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq, ast.In, ast.NotIn)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.MatMult, ast.Pow)
NUMBERS = ("int", "float", "bool")


def expressions(statement: ast.stmt) -> Iterator[tuple[ast.expr, ast.AST]]:
    """Yields each expression on a statement's own line with its parent, apart from formatted strings."""
    for root in roots(statement):
        if not any(isinstance(node, ast.JoinedStr) for node in ast.walk(root)):
            yield root, statement
            yield from subexpressions(root)


def is_value(draft: Draft, node: ast.expr, parent: ast.AST) -> bool:
    """Tells whether an expression is read as data, and is no function, module or slice."""
    if isinstance(node, ast.Slice | ast.Starred) or getattr(parent, "func", None) is node:
        return False
    if isinstance(node, ast.Tuple) and isinstance(parent, ast.Subscript):
        return False
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return False
    owner = node
    while isinstance(owner, ast.Attribute):
        owner = owner.value
    is_module = isinstance(owner, ast.Name) and owner.id in draft.globals and owner.id not in draft.locals
    return not (is_module and isinstance(parent, ast.Attribute))


def expression_options(draft: Draft, node: ast.expr, parent: ast.AST) -> Iterator[Option]:
    """Yields what could stand in place of an expression."""
    yield from ((1.0, ast.unparse(changed)) for changed in mutations(node, parent))
    yield from ((cost, ast.unparse(changed)) for cost, changed in _rearrangements(node, parent))
    if is_value(draft, node, parent):
        yield from ((2.3, draft.source(inner)) for inner in _buried(draft, node))
    match node:
        case ast.Name():
            yield from _names(draft, node, parent)
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            yield from _numbers(draft, value, parent)
        case ast.Call():
            yield from _keywords(node)
            yield from _other_calls(draft, node)
        case ast.Tuple([first, second], ast.Load()) | ast.BinOp(first, _, second) if is_value(
            draft, node, parent
        ):
            gap = ", "
            if isinstance(node, ast.BinOp):
                gap = ast.unparse(ast.BinOp(ast.Name(""), node.op, ast.Name("")))
            for template in _FOR_BOTH:
                yield 2.8, gap.join(template.replace("X", draft.source(part)) for part in (first, second))
        case ast.Slice(None, None, None):
            yield from ((2.4, f"{draft.numpy}.arange(len({name}))") for name in draft.sequences)
            yield from ((2.4, name) for name in draft.locals)
    if is_value(draft, node, parent) and not isinstance(parent, ast.Expr):
        extra = 0.0 if isinstance(parent, ast.stmt) else 0.4
        if not isinstance(node, ast.Constant):
            yield from ((cost + extra, text) for cost, text in wraps(draft, node))
        if not isinstance(node, ast.Name):
            yield from ((cost + extra, text) for cost, text in simple_values(draft))


def _rearrangements(node: ast.expr, parent: ast.AST) -> Iterator[tuple[float, ast.AST]]:
    """The same parts in another order, with another operator, or with one part left out."""
    match node:
        case ast.BinOp(left, op, right):
            yield from ((1.1, left), (1.1, right))
            if not isinstance(op, ast.Add | ast.Mult):
                yield 1.6, ast.BinOp(right, op, left)
            yield from ((2.0, ast.BinOp(left, other(), right)) for other in _ARITHMETIC)
            if isinstance(left, ast.BinOp):
                yield 2.0, ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
            if isinstance(left, ast.Call) and left.args:  # the square of the sum, for the sum of squares
                yield 1.8, altered(left, args=[ast.BinOp(left.args[0], op, right), *left.args[1:]])
            if isinstance(left, ast.Call) and isinstance(right, ast.Call) and left.args and right.args:
                for sign in (op, ast.Sub(), ast.Add()):  # one call, as of exp on a difference
                    yield 2.2, altered(left, args=[ast.BinOp(left.args[0], sign, right.args[0])])
            if isinstance(right, ast.BinOp):
                yield 2.0, ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
        case ast.BoolOp(op, values):
            for i in range(len(values)):
                yield 1.3, ast.BoolOp(op, values[:i] + values[i + 1 :])
        case ast.Compare(left, ops, others):
            if isinstance(others[-1], ast.Constant):  # a threshold where a test against 0 was meant
                yield from ((2.0, ast.Compare(left, [new()], [ast.Constant(0)])) for new in _COMPARISONS[:6])
            for i in range(len(ops)):
                yield from (
                    (1.7, altered(node, ops=[*ops[:i], new(), *ops[i + 1 :]])) for new in _COMPARISONS
                )
        case ast.IfExp(test, body, orelse):
            yield from ((1.5, body), (1.5, orelse), (1.5, ast.IfExp(test, orelse, body)))
        case ast.Tuple(items) | ast.List(items):
            yield from ((1.6, altered(node, elts=swapped)) for swapped in _swaps(items))
            yield from ((2.2, item) for item in items)
        case ast.Slice(lower, upper, step):
            yield from ((1.5, ast.Slice(None, upper, step)), (1.5, ast.Slice(lower, None, step)))
            yield 1.7, ast.Slice(upper, lower, step)
            for shift in (ast.Add(), ast.Sub()) if upper else ():
                bounds = (ast.BinOp(end or ast.Constant(0), shift, ast.Constant(1)) for end in (lower, upper))
                yield 2.0, ast.Slice(next(bounds), next(bounds), step)
        case ast.Subscript(value, index):
            yield from ((1.4, value), (2.2, index))
            if not isinstance(index, ast.Tuple):
                yield 1.6, altered(node, slice=ast.Tuple([ast.Slice(), index]))
            else:
                yield from ((2.0, altered(node, slice=item)) for item in index.elts)
        case ast.ListComp(_, loops) | ast.GeneratorExp(_, loops) if any(loop.ifs for loop in loops):
            yield 1.5, altered(node, generators=[altered(loop, ifs=[]) for loop in loops])
        case ast.Attribute(_, name):
            yield from ((1.5, altered(node, attr=other)) for other in _relatives(name))
            if name == "size":
                yield 1.5, ast.Call(ast.Name("len"), [node.value], [])
        case ast.Call(function, args, keywords):
            yield from ((1.3, argument) for argument in args[:2])
            yield from ((1.6, altered(node, args=swapped)) for swapped in _swaps(args))
            for i in range(len(args)):
                yield 2.0, altered(node, args=args[:i] + args[i + 1 :])
            for i in range(len(keywords)):
                yield 1.3, altered(node, keywords=keywords[:i] + keywords[i + 1 :])
            if isinstance(function, ast.Attribute):
                yield 1.3, function.value
            if args and getattr(function, "attr", "").endswith("_like"):
                yield 1.5, ast.Call(ast.Attribute(args[0], "copy"), [], [])
            if args and isinstance(first := args[0], ast.BinOp):
                yield 1.8, ast.BinOp(altered(node, args=[first.left, *args[1:]]), first.op, first.right)
            if len(args) == 1 and not keywords:
                yield 2.4, ast.Subscript(function, args[0])
            if len(args) == 1 and isinstance(inner := args[0], ast.Call) and inner.args:
                inside_out = altered(node, args=inner.args[:1])  # the root of the mean, for the mean root
                yield 1.8, altered(inner, args=[inside_out, *inner.args[1:]])


def _buried(draft: Draft, node: ast.expr) -> Iterator[ast.expr]:
    """The compound expressions inside one, for when several steps around them are spurious."""
    for place in places(node):
        is_compound = isinstance(place.node, ast.BinOp | ast.Call | ast.Subscript | ast.Compare)
        if is_compound and is_value(draft, place.node, place.parent):
            yield place.node


def _swaps(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for i in range(min(len(items), 8) - 1):
        yield [*items[:i], items[i + 1], items[i], *items[i + 2 :]]


def _relatives(name: str) -> list[str]:
    return [other for family in _FAMILIES if name in family for other in family if other != name]


def _names(draft: Draft, node: ast.Name, parent: ast.AST) -> Iterator[Option]:
    name = node.id
    if name in draft.locals:
        if getattr(parent, "slice", None) is node and draft.kinds.get(name, "array").startswith("array"):
            yield 1.6, f"~{name}"
        for other in draft.locals:
            alike = draft.kinds.get(other, "") == draft.kinds.get(name, "")
            is_meant = other == f"self.{name}"
            yield 1.0 if is_meant else (1.8 if alike else 3.0) + 1.2 * isinstance(node.ctx, ast.Store), other
    elif name in draft.globals or hasattr(builtins, name):
        yield from ((1.5, other) for other in _relatives(name))
        if draft.has_arrays and hasattr(builtins, name) and getattr(parent, "func", None) is node:
            yield from ((1.8, f"{draft.numpy}.{other}") for other in [name, *_relatives(name)])
    elif name not in ("_", "self"):  # it is defined nowhere
        known = [*draft.locals, *draft.globals, *dir(builtins)]
        yield from ((0.4, other) for other in difflib.get_close_matches(name, known))
        yield from ((0.8, other) for other in [*draft.locals, f"{draft.numpy}.{name}"])


def _numbers(draft: Draft, value: float, parent: ast.AST) -> Iterator[Option]:
    yield from ((1.4, repr(other)) for other in (value - 1, 0, 1, -1, 2))
    if isinstance(value, float) or value >= 10:  # perhaps a tolerance, or a cap on iterations
        factors = (5, 100) if value >= 10 else (1e-3, 1e-6)
        cost = 1.3 if 0.01 < value < 20 else 0.2
        yield from (
            (cost, repr(value * factor) if value >= 10 else f"{value * factor:.12g}") for factor in factors
        )
    if draft.has_arrays and not isinstance(parent, ast.keyword | ast.Subscript | ast.Slice):
        yield from (
            (2.0, text) for text in (repr(value * 1.0), "float('inf')", "-float('inf')", "0.5", "1e-12")
        )


def _keywords(call: ast.Call) -> Iterator[Option]:
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    for names, additions in _KEYWORDS.items():
        for addition in additions if name in names.split() else []:
            yield 1.6, with_keyword(call, addition)
    if name in _REDUCING.split() and not call.keywords:
        both = [ast.keyword("axis", ast.Constant(-1)), ast.keyword("keepdims", ast.Constant(True))]
        yield 2.2, ast.unparse(altered(call, keywords=both))


def _other_calls(draft: Draft, call: ast.Call) -> Iterator[Option]:
    """Rounding another way, a key to compare by, an exact comparison, or a draw from the given generator."""
    name, args = ast.unparse(call.func), [ast.unparse(argument) for argument in call.args]
    module, _, last = name.rpartition(".")
    if last in ("round", "int") and args:
        yield from ((1.6, f"int({draft.math}.{way}({args[0]}))") for way in ("ceil", "floor"))
    if (
        name in ("max", "min", "sorted")
        and len(args) == 1
        and draft.kinds.get(args[0]) in ("dict", "Counter")
    ):
        yield 1.6, f"{name}({args[0]}, key={args[0]}.get)"
    if last in ("isclose", "allclose") and len(args) > 1:
        yield 1.6, f"({args[0]}) == ({args[1]})"
    for generator in (other for other in draft.locals if draft.kinds.get(other) == "Generator"):
        if last == "default_rng":
            yield 1.0, generator
        elif module.endswith("random") and last in ("rand", "randn"):
            method = "random" if last == "rand" else "standard_normal"
            yield 1.0, f"{generator}.{method}(({', '.join(args)},))" if args else f"{generator}.{method}()"
        elif module.endswith("random"):
            method = "integers" if last == "randint" else last
            yield 1.0, ast.unparse(altered(call, func=ast.Name(f"{generator}.{method}")))


def wraps(draft: Draft, node: ast.expr, inner: str | None = None) -> Iterator[Option]:
    """Yields an expression, or the text `inner`, with one more step applied to it."""
    inner = inner or draft.source(node)
    is_number = draft.kind(node) in NUMBERS
    for table in (_WRAPS, _ARRAY_WRAPS if draft.has_arrays else _LIST_WRAPS):
        for cost, templates in table.items():
            for template in templates:
                if not (is_number and ("X." in template or "X[" in template or "len(X" in template)):
                    yield cost, template.replace("np.", f"{draft.numpy}.").replace("X", inner)
    for name in draft.locals:
        for template in _WITH_NUMBER if draft.kinds.get(name, "int") in NUMBERS else _WITH_SEQUENCE:
            before, after = (
                part.replace("np.", f"{draft.numpy}.").replace("V", name) for part in template.split("X")
            )
            is_lookup = template == "V[X]" and draft.kind(node).startswith(("int", "array"))
            yield 2.6 if is_lookup else 3.4 if name in draft.parameters else 3.9, before + inner + after


def simple_values(draft: Draft) -> Iterator[Option]:
    """Yields constants, variables and lengths."""
    yield from ((3.0, text) for text in ("0", "1", "None", "[]"))
    for name in draft.locals:
        yield 3.0, name
        if draft.kinds.get(name, "int") not in NUMBERS:
            yield 3.0, f"len({name})"


def throughout(draft: Draft, statement: ast.stmt) -> Iterator[Edit]:
    """Yields the same change to every use of a name on the line."""
    uses: dict[str, list[ast.Name]] = {}
    for node, _ in expressions(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in draft.globals:
            uses.setdefault(node.id, []).append(node)
    for name, nodes in uses.items():
        if len(nodes) < 2 or (name not in draft.locals and hasattr(builtins, name)):
            continue
        spans = sorted(map(draft.span, nodes))
        between = [draft.text[end:start] for (_, end), (start, _) in zip(spans, spans[1:])]
        options = [*((2.2, other) for other in draft.locals), *wraps(draft, nodes[0])]
        if f"[{name}]" in draft.text:  # a mask that picks the wrong side
            options.append((1.4, f"~{name}"))
        for cost, text in options:
            joined = "".join(f"({text}){gap}" for gap in [*between, ""])
            yield Edit(cost + 0.4, spans[0][0], spans[-1][1], joined, min(node.lineno for node in nodes))
