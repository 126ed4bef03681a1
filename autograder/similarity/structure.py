"""Reduces a function to how its values flow, which names, layout, order and dead code do not change.

Each variable is replaced by the operations that may have made it, which gives a graph. What no result or
effect depends on is dropped. A feature is a hash of three operations in a row in that graph.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np

_WIDEST = 12  # inputs of one operation, and operations behind one variable
_MOST_VARIABLES = 200
_MOST_FEATURES = 5_000  # of one function
_EITHER = ""  # the label of a value that is one of its inputs
_OWN = "own"  # the label of anything that the file itself names
_SLOTS = tuple(map(str, range(_WIDEST)))
_NO_SLOTS = ("",) * _WIDEST
_COMMUTATIVE = {_EITHER, "Add", "Mult", "BitAnd", "BitOr", "BitXor", "Eq", "NotEq", "And", "Or"}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_SYNONYMS = {"dot": "MatMult", "matmul": "MatMult", "transpose": "T", "power": "Pow", "absolute": "abs"}
_CONVERSIONS = {"asarray", "asanyarray", "astype", "copy", "float"}
_CHATTER = {"print", "pprint", "debug", "info", "warn", "warning"}
_BUILTINS = frozenset(dir(builtins))
_NUMPY = frozenset(dir(np))


@dataclass
class ModuleNames:
    """What a submission's files call things, so that those names can be seen through."""

    imported: dict[str, str] = field(default_factory=dict)  # each alias, with the library's own name for it
    own: set[str] = field(default_factory=set)  # functions, classes and module-level values
    members: set[str] = field(default_factory=set)  # methods and attributes of their classes
    aliased: set[str] = field(default_factory=set)  # what their module-level values are made from

    def note_import(self, statement: ast.Import | ast.ImportFrom) -> None:
        """Learns the aliases that one import makes."""
        for alias in statement.names:
            self.imported[alias.asname or alias.name.partition(".")[0]] = alias.name.rpartition(".")[2]


class _Value:
    """One operation. `guard` is the condition or loop that it runs under."""

    __slots__ = ("guard", "inputs", "label", "line")

    def __init__(self, label: str, inputs: list[tuple[str, "_Value"]], line: int, guard: "_Value | None"):
        self.label, self.inputs, self.line, self.guard = label, inputs, line, guard


def features(
    function: ast.FunctionDef | ast.Lambda, names: ModuleNames
) -> tuple[list[tuple[int, int]], set[str]]:
    """Returns each feature of a function with its line, and the names outside it that it uses.

    A function that is nested too deeply has no features.
    """
    flow = _Flow(names)
    try:
        flow.function(function)
    except RecursionError:
        return [], flow.uses
    inputs = {value: _real_inputs(value) for value in _live(flow.effects) if value.label != _EITHER}
    steps = {
        value: [_number(value.label, slot, source.label) for slot, source in sources]
        for value, sources in inputs.items()
        if sources
    }
    found: list[tuple[int, int]] = []
    for value, own in steps.items():
        line = value.line
        for step, (_, source) in zip(own, inputs[value]):
            for earlier in steps.get(source, (0,)):
                found.append(((step * 0x9E3779B1 + earlier) & 0xFFFFFFFF, line))
        if len(found) > _MOST_FEATURES:
            break
    return found, flow.uses


@lru_cache(maxsize=2**16)
def _number(label: str, slot: str, source: str) -> int:
    return crc32(f"{label} {slot} {source}".encode("utf-8", "replace"))


def _live(effects: list[_Value]) -> dict[_Value, None]:
    """Returns what the effects depend on, in an order that is the same in every process."""
    live: dict[_Value, None] = {}
    waiting = list(effects)
    while waiting:
        value = waiting.pop()
        if value not in live:
            live[value] = None
            for _, source in value.inputs:
                waiting.append(source)
            if value.guard:
                waiting.append(value.guard)
    return live


def _real_inputs(value: _Value) -> list[tuple[str, _Value]]:
    """Returns the operations that may feed a value. A branch that never runs can only add to them."""
    found = []
    for slot, source in value.inputs[:_WIDEST]:
        if source.label != _EITHER:
            found.append((slot, source))
            continue
        seen = [source]
        for either in seen:
            if either.label != _EITHER:
                found.append((slot, either))
            elif len(seen) < 2 * _WIDEST:
                seen += [option for _, option in either.inputs if option not in seen]
    return found


def _known_truth(test: ast.expr) -> bool | None:
    """Returns what a condition such as `False` or `1 == 2` always is, or None if that depends."""
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.Compare(ast.Constant(left), [ast.Eq()], [ast.Constant(right)]):
            return left == right
    return None


class _Flow:
    """Follows one function's statements, and collects the values that leave it."""

    def __init__(self, names: ModuleNames) -> None:
        self.effects: list[_Value] = []
        self.uses: set[str] = set()
        self._names = names
        self._variables: dict[str, _Value] = {}
        self._guard: _Value | None = None
        self._line = 0

    def function(self, node: ast.FunctionDef | ast.Lambda) -> None:
        outer, self._variables = self._variables, dict(self._variables)
        arguments = node.args
        for argument in arguments.posonlyargs + arguments.args + arguments.kwonlyargs:
            self._name(argument.arg, self._make("argument"))
        for rest in filter(None, (arguments.vararg, arguments.kwarg)):
            self._name(rest.arg, self._make("argument"))
        if isinstance(node, ast.Lambda):
            self.effects.append(self._make("return", self._value(node.body)))
        else:
            self._block(node.body)
        self._variables = outer

    def _make(self, label: str, *inputs: _Value) -> _Value:
        if not inputs:
            return _Value(label, [], self._line, self._guard)
        slots = _NO_SLOTS if label in _COMMUTATIVE else _SLOTS
        return _Value(label, list(zip(slots, inputs)), self._line, self._guard)

    def _name(self, name: str, value: _Value) -> None:
        if name in self._variables or len(self._variables) < _MOST_VARIABLES:
            self._variables[name] = value

    def _block(self, statements: list[ast.stmt]) -> bool:
        """Follows statements up to the first that leaves the function, and says whether one did."""
        return any(self._statement(statement) for statement in statements)

    def _statement(self, node: ast.stmt) -> bool:
        self._line = node.lineno
        match node:
            case ast.Assign():
                self._assign(node.targets, node.value)
            case ast.Return():
                if node.value:
                    self.effects.append(self._make("return", self._value(node.value)))
                return True
            case ast.Expr(ast.Call() as call):
                self._call_for_effect(call)
            case ast.Expr(ast.Yield() | ast.YieldFrom()):
                self.effects.append(self._value(node.value))
            case ast.If():
                return self._branch(node)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.AugAssign():
                self._bind(node.target, self._operation(node.op, node.target, node.value))
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign([target], value)
            case ast.Break() | ast.Continue():
                self.effects.append(self._make("jump"))
            case ast.Raise():
                return True
            case ast.FunctionDef():
                self._name(node.name, self._make(_OWN))
                self.function(node)
            case ast.With():
                return self._block(node.body)
            case ast.Try():
                self._either([node.body + node.orelse] + [handler.body for handler in node.handlers])
                self._block(node.finalbody)
            case ast.Match():
                self.effects.append(self._make("if", self._value(node.subject)))
                self._either([case.body for case in node.cases] + [[]])
            case ast.Import() | ast.ImportFrom():
                self._names.note_import(node)
        return False

    def _assign(self, targets: list[ast.expr], source: ast.expr) -> None:
        value = self._value(source)
        if self._guard and value.guard is not self._guard:
            value = self._make(_EITHER, value)
        for target in targets:
            self._bind(target, value)

    def _bind(self, target: ast.expr, value: _Value) -> None:
        match target:
            case ast.Name(name):
                self._name(name, value)
            case ast.Tuple(parts) | ast.List(parts):
                for position, part in enumerate(parts):
                    self._bind(part, self._item(value, self._make(str(position))))
            case ast.Starred(inner):
                self._bind(inner, value)
            case ast.Subscript(holder, index):
                self._change(holder, self._make("store", value, self._value(index)))
            case ast.Attribute():
                self.effects.append(self._make("store", value))

    def _change(self, holder: ast.expr, change: _Value) -> None:
        """Notes a change in place. Another name may lead to the same object, so it is never dead."""
        self.effects.append(change)
        while isinstance(holder, ast.Subscript):
            holder = holder.value
        if isinstance(holder, ast.Name) and holder.id in self._variables:
            self._variables[holder.id] = self._make(_EITHER, self._variables[holder.id], change)

    def _call_for_effect(self, call: ast.Call) -> None:
        match call:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _CHATTER:
                pass
            case ast.Call(ast.Attribute(holder, "append"), [item]):
                self._change(holder, self._make("collect", self._value(item)))
            case _:
                self.effects.append(self._value(call))

    def _condition(self, test: ast.expr) -> _Value:
        while isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test = test.operand
        return self._make("if", self._value(test))

    def _branch(self, node: ast.If) -> bool:
        if (truth := _known_truth(node.test)) is not None:
            return self._block(node.body if truth else node.orelse)
        outer, self._guard = self._guard, self._condition(node.test)
        left = self._either([node.body, node.orelse])
        self._guard = outer
        return left

    def _either(self, blocks: list[list[ast.stmt]]) -> bool:
        """Follows blocks of which one runs, and says whether all of them leave the function."""
        before, ends = self._variables, []
        for block in blocks:
            self._variables = dict(before)
            if not self._block(block):
                ends.append(self._variables)
        self._variables = ends[0] if ends else before
        for other in ends[1:]:
            for name, value in other.items():
                if (known := self._variables.get(name, value)) is not value:
                    value = _Value(_EITHER, [("", known), ("", value)], self._line, None)
                self._name(name, value)
        return not ends

    def _loop(self, node: ast.For | ast.While) -> None:
        if isinstance(node, ast.While) and _known_truth(node.test) is False:
            return
        outer, before = self._guard, self._variables
        items = self._value(node.iter) if isinstance(node, ast.For) else None
        entry = {name: _Value(_EITHER, [("", value)], 0, None) for name, value in before.items()}
        self._variables = dict(entry)
        if isinstance(node, ast.While):
            self._guard = self._condition(node.test)
        elif items:
            self._guard = self._make("each", items)
            self._bind(node.target, self._guard)
        self._block(node.body)
        self._guard = outer
        for name, start in entry.items():
            if self._variables[name] is start:
                self._variables[name] = before[name]
            else:
                start.inputs.append(("", self._variables[name]))
                self._variables[name] = start
        self._block(node.orelse)

    def _value(self, node: Any) -> _Value:
        kind = type(node)
        if kind is ast.Name:
            return self._variables.get(node.id) or self._make(self._global(node.id))
        if kind is ast.Constant:
            return self._make(_constant(node.value))
        self._line = node.lineno
        if kind is ast.Call:
            return self._call(node)
        if kind is ast.BinOp:
            return self._operation(node.op, node.left, node.right)
        if kind is ast.Subscript:
            return self._item(self._value(node.value), self._value(node.slice))
        return self._rarer_value(node)

    def _rarer_value(self, node: ast.expr) -> _Value:
        match node:
            case ast.Attribute(holder, name):
                if self._is_library(holder):
                    return self._make("None" if name == "newaxis" else self._library_member(name))
                return self._make(_OWN if name in self._names.members else name, self._value(holder))
            case ast.Tuple(parts) | ast.List(parts):
                return self._make("sequence", *map(self._value, parts))
            case ast.Slice():
                ends = {name: end for name, end in ast.iter_fields(node) if end}
                inputs = [(name, self._value(end)) for name, end in ends.items()]
                return _Value("slice", inputs, self._line, self._guard)
            case ast.Compare(left, [operator], [right]):
                return self._operation(operator, left, right)
            case ast.UnaryOp(ast.USub(), ast.Constant(number)):
                return self._make(f"-{_constant(number)}")
            case ast.UnaryOp(operator) | ast.BoolOp(operator):
                return self._make(type(operator).__name__, *self._children(node))
            case ast.ListComp(item) | ast.GeneratorExp(item) | ast.SetComp(item):
                return self._comprehension(node.generators, [item])
            case ast.DictComp(key, item):
                return self._comprehension(node.generators, [key, item])
            case ast.IfExp(test, yes, no):
                outer, self._guard = self._guard, self._condition(test)
                either, self._guard = self._make(_EITHER, self._value(yes), self._value(no)), outer
                return either
            case ast.NamedExpr(target, source):
                self._bind(target, value := self._value(source))
                return value
            case ast.Lambda():
                self.function(node)
                return self._make(_OWN)
            case ast.JoinedStr():
                return self._make("text")
        return self._make(type(node).__name__, *self._children(node))

    def _children(self, node: ast.expr) -> Iterator[_Value]:
        return (self._value(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))

    def _operation(self, operator: ast.AST, left: ast.expr, right: ast.expr) -> _Value:
        label = type(operator).__name__
        if label in _MIRRORED:
            return self._make(_MIRRORED[label], self._value(right), self._value(left))
        if isinstance(right, ast.Constant) and (label, right.value) in (("Add", 0), ("Mult", 1)):
            return self._value(left)
        return self._make(label, self._value(left), self._value(right))

    def _item(self, holder: _Value, index: _Value) -> _Value:
        while holder.label == _EITHER and len(holder.inputs) == 1 and holder.line:
            holder = holder.inputs[0][1]
        if holder.label == "shape" and index.label == "0" and holder.inputs:
            return self._make("len", holder.inputs[0][1])
        if holder.label == "sequence" and index.label.isdecimal() and int(index.label) < len(holder.inputs):
            return holder.inputs[int(index.label)][1]
        return self._make("item", holder, index)

    def _comprehension(self, generators: Iterable[ast.comprehension], items: list[ast.expr]) -> _Value:
        outer, before = self._guard, self._variables
        self._variables = dict(before)
        for generator in generators:
            self._guard = self._make("each", self._value(generator.iter))
            self._bind(generator.target, self._guard)
            for test in generator.ifs:
                self._guard = self._condition(test)
        collected = self._make("collect", *map(self._value, items))
        self._guard, self._variables = outer, before
        return collected

    def _call(self, node: ast.Call) -> _Value:
        """Treats `x.sum()` as `np.sum(x)`, and a conversion as the value that it converts."""
        callee, arguments = node.func, [self._value(argument) for argument in node.args]
        if isinstance(callee, ast.Attribute) and self._is_library(callee.value):
            label = self._library_member(callee.attr)
        elif isinstance(callee, ast.Attribute):
            label = _OWN if callee.attr in self._names.members else callee.attr
            arguments.insert(0, self._value(callee.value))
        elif isinstance(callee, ast.Name) and callee.id not in self._variables:
            label = self._global(callee.id)
        else:
            label = _OWN
            self.effects.append(self._value(callee))
        if arguments and (label in _CONVERSIONS or (label == "array" and arguments[0].label == "argument")):
            return arguments[0]
        if label == _OWN:
            arguments += [self._value(keyword.value) for keyword in node.keywords]
            return self._make(label, *arguments)
        value = self._make(_SYNONYMS.get(label, label), *arguments)
        value.inputs += [(keyword.arg or "", self._value(keyword.value)) for keyword in node.keywords]
        return value

    def _global(self, name: str) -> str:
        self.uses.add(name)
        if name in self._names.imported:
            return self._library_member(self._names.imported[name])
        return name if name in _BUILTINS and name not in self._names.own else _OWN

    def _library_member(self, name: str) -> str:
        """The library may be one of the student's own files."""
        self.uses.add(name)
        return _OWN if name in self._names.own and name not in _NUMPY else name

    def _is_library(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return (
            isinstance(node, ast.Name) and node.id in self._names.imported and node.id not in self._variables
        )


def _constant(value: object) -> str:
    if isinstance(value, str | bytes):
        return "text"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:g}" if abs(value) < 1e100 else "huge"
    return repr(value)
