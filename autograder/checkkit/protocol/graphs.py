"""Carries objects to a stand-in and back, so that the reference's `fit` can fit a student's model.

The two processes define the same classes. Each instance, list, dict and array that the arguments reach
is a numbered node. The stand-in builds its own copy of every node, and sends back those that it changed
or made. Changes are applied in place, so objects that shared an array still share it.
"""

from collections.abc import Mapping
from enum import Enum
from typing import Any

import numpy as np

from .rules import Rules

Entry = tuple[int, str | list[str], Any]  # a node's number, its kind or its class's names, and its content
_SCALARS = {type(None), bool, int, float, str}


class Graph:
    """One side's nodes, for one call. Only instances of the stub's and the given classes are opened up."""

    def __init__(self, namespace: Mapping[str, Any], rules: Rules) -> None:
        self._rules = rules
        self._namespace = namespace
        self._nodes: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._known: dict[int, Any] = {}  # the content of each node as the other side has it

    def pack(self, value: Any) -> list[Any]:
        """Spells `value`, with every node that the other side lacks or holds out of date."""
        root = self._flat(value)
        entries: list[Entry] = []
        for number, node in enumerate(self._nodes):  # which grows on the way
            content = self._content(node)
            if number not in self._known:
                entries.append((number, self._kind(node), content))
            elif (change := _change(self._known[number], content)) is not None:
                entries.append((number, self._kind(node), change))
        return [root, entries]

    def unpack(self, packed: list[Any]) -> Any:
        """Builds or updates the nodes that the other side sent, and returns its value."""
        root, entries = packed
        for number, kind, content in entries:
            if number == len(self._nodes):
                self._number(self._blank(kind, content))
        for number, _, content in entries:
            self._fill(self._nodes[number], content)
        return self._built(root)

    def remember(self) -> None:
        """Notes the content of every node, so that `pack` sends only what changes from now on."""
        for number, node in enumerate(self._nodes):
            self._known[number] = node.copy() if isinstance(node, np.ndarray) else self._content(node)

    def _number(self, node: Any) -> int:
        number = self._numbers.setdefault(id(node), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append(node)
        return number

    def _kind(self, value: Any) -> str | list[str]:
        """Gives nothing for a value that is not a node."""
        kind = type(value)
        if kind in (list, dict) or (kind is np.ndarray and value.ndim and value.dtype.kind in "biufc"):
            return kind.__name__
        if isinstance(value, tuple | dict | list | Enum) or not hasattr(value, "__dict__"):
            return ""
        return [base.__name__ for base in kind.__mro__ if self._own_class(base.__name__) is base]

    def _own_class(self, name: str) -> type | None:
        found = self._namespace.get(name)
        if not isinstance(found, type):
            return None
        return found if name in self._rules.classes or found.__module__ in self._rules.given else None

    def _flat(self, value: Any) -> Any:
        if type(value) in _SCALARS:
            return value
        if type(value) in (tuple, set):
            return (type(value).__name__, [self._flat(item) for item in value])
        return ("node", self._number(value)) if self._kind(value) else ("leaf", value)

    def _built(self, flat: Any) -> Any:
        match flat:
            case ("node", number):
                return self._nodes[number]
            case ("tuple", items):
                return tuple(map(self._built, items))
            case ("set", items):
                return set(map(self._built, items))
            case ("leaf", value):
                return value
        return flat

    def _content(self, node: Any) -> Any:
        """Gives an array itself, a list's items, or the keys of a dict or an instance with their values."""
        if isinstance(node, np.ndarray):
            return node
        if isinstance(node, list):
            return [self._flat(item) for item in node]
        return {key: self._flat(item) for key, item in (node if type(node) is dict else vars(node)).items()}

    def _blank(self, kind: str | list[str], content: Any) -> Any:
        if isinstance(kind, str):
            return content if kind == "ndarray" else {"list": list, "dict": dict}[kind]()
        own = next(filter(None, map(self._own_class, kind)), None)
        return object.__new__(own or _Unknown)

    def _fill(self, node: Any, content: Any) -> None:
        if isinstance(node, np.ndarray):
            if node is not content:
                node[...] = content
        elif isinstance(node, list):
            node[:] = map(self._built, content)
        else:
            store = node if type(node) is dict else vars(node)
            for key, flat in content.items():
                if isinstance(flat, tuple) and flat[0] == "gone":
                    store.pop(key, None)
                elif store is node or not key.startswith("__"):
                    store[key] = self._built(flat)


class _Unknown:
    """Holds the state of an object whose class only the other side defines."""


def _change(before: Any, after: Any) -> Any:
    """Gives what to send for a node that the other side has, or None if it is unchanged."""
    if isinstance(after, np.ndarray):
        return None if np.array_equal(before, after, equal_nan=True) else after
    if isinstance(after, list):
        return None if _same(before, after) else after
    changed = {key: flat for key, flat in after.items() if key not in before or not _same(before[key], flat)}
    return changed | dict.fromkeys(before.keys() - after.keys(), ("gone", None)) or None


def _same(before: Any, after: Any) -> bool:
    if type(before) is not type(after):
        return False
    if type(after) is tuple and after[0] == "leaf":
        return bool(before[1] is after[1])
    if type(after) in (list, tuple):
        return len(before) == len(after) and all(map(_same, before, after))
    return bool(before is after or before == after)
