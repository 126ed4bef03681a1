"""One function of a student's as text, and the small changes that can be made to it."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, Literal

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.expressions import Value, Values
from ...checkkit.trusted.listing import ListedFunction, Listing
from ...checkkit.trusted.observer import Observation
from .phrases import tokens
from .syntax import assigned, parameters, roots, statements, written

Change = Literal["changed", "added before", "added after"]
Option = tuple[float, str]  # a cost, and the text to put in
_ATOMS = (ast.Name, ast.Call, ast.Attribute, ast.Subscript, ast.List, ast.ListComp, ast.Dict)


@dataclass(frozen=True, slots=True)
class Edit:
    """Puts `text` in place of a stretch of a draft. The likelier a repair is, the less it costs."""

    cost: float
    start: int
    end: int
    text: str
    line: int  # the line to tell the student of
    change: Change = "changed"


class Draft:
    """A function's text, with the values that its variables took in a failing call."""

    def __init__(self, listing: Listing, function: ListedFunction, seen: Observation, run: Values) -> None:
        self.listing, self.function, self.node = listing, function, function.node
        self._lines = listing.lines[function.file][function.span.start - 1 : function.span.stop - 1]
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self.text = "\n".join(self._lines) + "\n"
        self._spans: dict[ast.AST, tuple[int, int]] = {}
        self._heads: dict[ast.stmt, str] = {}
        self.size = sum(1 for _ in ast.walk(self.node))
        self._first = run.first_in(function)
        self.kinds, self.values = variables(run, function)
        self.kinds |= _recorded_kinds(seen, function.name)
        self.parameters = parameters(self.node)
        self.locals = list(dict.fromkeys([*self.parameters, *assigned(self.node), *self.kinds]))
        self.locals = [name for name in self.locals if name not in ("self", "_")]
        self.globals = _module_names(listing.statements[function.file])
        self.numpy = self.globals.get("numpy", '__import__("numpy")')
        self.math = self.globals.get("math", self.numpy)
        self.has_arrays = any(kind.startswith("array") for kind in self.kinds.values())
        self.has_arrays |= f"{self.numpy}." in self.text

    @cached_property
    def reads(self) -> Counter[str]:
        """How often each plain variable is read or changed in place."""
        nodes = list(ast.walk(self.node))
        changed = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        return Counter(node.id for node in names if isinstance(node.ctx, ast.Load) or node in changed)

    @cached_property
    def definitions(self) -> dict[str, ast.Assign]:
        """The plain variables that are assigned just once, each with its statement."""
        counts, found = assigned(self.node), {}
        for place in statements(self.node):
            match place.node:
                case ast.Assign([ast.Name(name)]) if counts[name] == 1:
                    found[name] = place.node
        return found

    @cached_property
    def unread(self) -> set[str]:
        """The plain variables that nothing reads."""
        return {name for name in self.locals if not self.reads[name] and "." not in name}

    @cached_property
    def helpers(self) -> dict[str, int]:
        """The file's functions with a private name or no docstring, and how many parameters each has."""
        return {
            function.name: len(parameters(function.node))
            for function in self.listing.functions
            if function.file == self.function.file and not function.owner
            if function.name.startswith("_") or not ast.get_docstring(function.node, clean=False)
        }

    @cached_property
    def sequences(self) -> list[str]:
        """The variables that hold an array or a list."""
        return [name for name in self.locals if self.kinds.get(name, "").startswith(("array", "list"))]

    @cached_property
    def entries(self) -> list[ast.Subscript]:
        """The places where a variable is indexed."""
        found = (node for node in ast.walk(self.node) if isinstance(node, ast.Subscript))
        return [node for node in found if isinstance(node.value, ast.Name) and node.value.id in self.locals]

    @cached_property
    def computed(self) -> dict[float | None, tuple[Value, str]]:
        """For each fingerprint of an expression's first value, that value and the shortest text for it."""
        texts = {name: self._first.get(s.value) for name, s in self.definitions.items()}
        texts |= {self.source(node): value for node, value in self._first.items()}
        by_length = sorted(texts.items(), key=lambda item: (not item[0].isidentifier(), len(item[0])))
        return {value.fingerprint: (value, text) for text, value in reversed(by_length) if value}

    def kind(self, node: ast.expr) -> str:
        """Gives the kind of an expression's first value, or nothing if that is not known."""
        return self._first[node].kind if node in self._first else self.kinds.get(getattr(node, "id", ""), "")

    def defined_at(self, statement: ast.stmt) -> set[str]:
        """Names the variables that may have a value when a statement starts."""
        found = {name for name in self.locals if "." in name}
        for node in ast.walk(self.node):
            match node:
                case ast.arg(name):
                    found.add(name)
                case ast.Name(name, context) if node.lineno <= statement.lineno:
                    if node.lineno < statement.lineno or isinstance(context, ast.Load):
                        found.add(name)
        return found | (written(statement) if isinstance(statement, ast.AugAssign) else set())

    def overwritten(self, statement: ast.stmt) -> set[str]:
        """Names the parameters that have been given a new value, or a copy, above a statement."""
        names = set()
        for above in (place.node for place in statements(self.node) if place.node.lineno < statement.lineno):
            match above:
                case ast.Assign([ast.Name(name)], _) if name in self.parameters:
                    names.add(name)
                case ast.Assign(_, ast.Name(name) | ast.Call(ast.Attribute(ast.Name(name), "copy"))):
                    names.add(name)
                case ast.Assign(_, ast.Call(ast.Attribute(_, "array" | "copy"), [ast.Name(name)])):
                    names.add(name)
        return names.intersection(self.parameters)

    def loop_variables(self, statement: ast.stmt) -> list[str]:
        """Names the variables of the `for` loops round a statement, outermost first."""
        loops = (place.node for place in statements(self.node) if isinstance(place.node, ast.For))
        around = (loop for loop in loops if loop.lineno < statement.lineno <= (loop.end_lineno or 0))
        return [name for loop in around for name in assigned(loop.target) if name != "_"]

    def head(self, statement: ast.stmt) -> str:
        """Returns a statement's text, without its body."""
        if statement not in self._heads:
            start, end = self.span(statement)
            if hasattr(statement, "body"):
                end = max((self.span(root)[1] for root in roots(statement)), default=start)
            self._heads[statement] = self.text[start:end]
        return self._heads[statement]

    def edited_head(self, statement: ast.stmt, edit: Edit) -> str | None:
        """Returns `head` with an edit made, or None if the edit does not lie within it."""
        head, at = self.head(statement), self.span(statement)[0]
        if edit.change != "changed" or not at <= edit.start <= edit.end <= at + len(head):
            return None
        return head[: edit.start - at] + edit.text + head[edit.end - at :]

    def token_counts(self, edit: Edit) -> tuple[Counter[str], Counter[str]]:
        """Counts the tokens in the text that an edit replaces, and in its own."""
        return Counter(tokens(self.text[edit.start : edit.end])), Counter(tokens(edit.text))

    def offset(self, line: int, column: int = 0) -> int:
        """Returns the position in `text` of a line and a column, which `ast` counts in bytes."""
        index = line - self.node.lineno
        return self._starts[index] + (len(self._lines[index].encode()[:column].decode()) if column else 0)

    def span(self, node: Any) -> tuple[int, int]:
        """Returns where a node starts and ends in `text`."""
        if node not in self._spans:
            start = self.offset(node.lineno, node.col_offset)
            self._spans[node] = start, self.offset(node.end_lineno, node.end_col_offset)
        return self._spans[node]

    def source(self, node: ast.AST) -> str:
        """Returns a node's text, in brackets unless it binds tightly without."""
        start, end = self.span(node)
        return self.text[start:end] if isinstance(node, _ATOMS) else f"({self.text[start:end]})"

    def indentation(self, statement: ast.stmt) -> str | None:
        """Returns the space before a statement, or None if it does not start its line."""
        before = self.text[self.offset(statement.lineno) : self.span(statement)[0]]
        return None if before.strip() else before

    def replace(self, node: Any, text: str, cost: float) -> Edit:
        """Returns the edit that puts `text` in place of a node."""
        start, end = self.span(node)
        if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            sliced = any(isinstance(part, ast.Slice) for part in [node, *getattr(node, "elts", [])])
            text = text if sliced else f"({text})"
        return Edit(cost, start, end, text, node.lineno)

    def insert(self, statement: ast.stmt, text: str, cost: float, after: bool = False) -> Iterator[Edit]:
        """Yields the edit that adds a line beside a statement, if one can go there."""
        if (indentation := self.indentation(statement)) is not None:
            line = (statement.end_lineno or statement.lineno) if after else statement.lineno
            at = self.offset(line + after)
            yield Edit(
                cost, at, at, f"{indentation}{text}\n", line, "added after" if after else "added before"
            )

    def edited(self, edit: Edit) -> str:
        """Returns the function's text with the edit made."""
        return self.text[: edit.start] + edit.text + self.text[edit.end :]

    def patch(self, edit: Edit) -> tuple[str, int, str, str]:
        """Returns the edit as the student's process takes it."""
        return self.function.file, self.function.first_line, self.function.owner, self.edited(edit)

    def code(self, edit: Edit) -> Code:
        """Returns the whole submission with the edit made."""
        code, file, span = self.listing.code, self.function.file, self.function.span
        lines = self.listing.lines[file]
        text = "\n".join([*lines[: span.start - 1], self.edited(edit)[:-1], *lines[span.stop - 1 :]])
        if file == code.filename:
            return replace(code, source=text)
        return replace(code, helpers=code.helpers | {file: text})

    def mended(self, edit: Edit) -> ListedFunction:
        """Returns the edited function, numbered from the line where this one starts."""
        node: Any = self.parsed(edit)
        ast.increment_lineno(node, self.node.lineno - node.lineno)
        node.decorator_list = self.node.decorator_list
        return replace(self.function, node=node)

    def parsed(self, edit: Edit) -> ast.stmt:
        """Returns the edited function's tree."""
        if self.function.owner:
            return ast.parse(f"class _:\n{self.edited(edit)}").body[0].body[0]  # type: ignore[attr-defined,no-any-return]
        return ast.parse(self.edited(edit)).body[0]


def variables(run: Values, function: ListedFunction) -> tuple[dict[str, str], dict[str, set[float]]]:
    """Returns the kind of each of a function's variables, and the fingerprints of the values that it took."""
    kinds: dict[str, str] = {}
    values: dict[str, set[float]] = {}
    names = _variable_names(function.node)
    for value in run.noted:
        for name in names.get(value.node, []):
            if kinds.get(name, "NoneType") == "NoneType":
                kinds[name] = value.kind
            if value.fingerprint is not None:
                values.setdefault(name, set()).add(value.fingerprint)
    return kinds, values


@lru_cache(maxsize=512)
def _variable_names(function: ast.FunctionDef) -> dict[ast.AST, list[str]]:
    """Gives the variables that hold each expression's value: the one that it names, or is assigned to."""
    names: dict[ast.AST, list[str]] = {}
    bound = assigned(function)
    for node in ast.walk(function):
        match node:
            case ast.Name(name) if name in bound:
                names.setdefault(node, []).append(name)
            case ast.Attribute(ast.Name("self"), name):
                names.setdefault(node, []).append(f"self.{name}")
            case ast.Assign([ast.Name() | ast.Attribute(ast.Name("self")) as target], value):
                names.setdefault(value, []).append(ast.unparse(target))
    return names


def _recorded_kinds(seen: Observation, function: str) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for event in seen.events:
        for variable in event.changes if event.function.partition(".<")[0] == function else []:
            if kinds.get(variable.name, "NoneType") == "NoneType":
                kinds[variable.name] = variable.kind
    return kinds


def _module_names(top: list[ast.stmt]) -> dict[str, str]:
    """Each name that the module binds, as itself, and each imported module by its own name."""
    names = {}
    for statement in top:
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                names[name] = name
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                for alias in aliases:
                    bound = alias.asname or alias.name.partition(".")[0]
                    names[alias.name] = names[bound] = bound
            case ast.Assign():
                names |= {name: name for name in assigned(statement)}
    return names
