"""Answers calls where a module lives, and keeps the objects to which the other side holds handles."""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from types import FunctionType
from typing import Any

from . import wire
from .calls import invoke
from .handles import CHECK, HELPER, MODULE, NAME, Ask, Handle, make_handle

_SPECIAL = ("__call__", "__getitem__", "__len__", "__iter__")
_MOST_METHODS = 100


class Unanswerable(Exception):
    """A call has no answer to send. The message is for the student."""


class NoSuchAttribute(Unanswerable):
    """An object lacks the attribute that a check reads."""


class NotAnswered(Unanswerable):
    """A short answer is still the `...` of the stub."""


class Host:
    """`find` looks up a graded function. Instances of the classes named in `graded` never cross as data."""

    def __init__(
        self, namespace: Mapping[str, Any], find: Callable[[str], Any], ask: Ask, graded: Collection[str]
    ) -> None:
        self.namespace = namespace
        self.owner = MODULE
        self._find, self._ask, self._graded = find, ask, graded
        self._lent: list[Any] = []
        self._indices: dict[int, int] = {}

    def forget(self) -> None:
        """Lets go of every object, as a new check starts."""
        self._lent.clear()
        self._indices.clear()

    def answer(self, mode: str, target: str, request: bytes) -> bytes:
        """Carries out a `Call`. What the module's code raises is raised."""
        try:
            args, kwargs = self.decode(request)
        except wire.NotData as error:  # as when an argument names a function that the module lacks
            raise Unanswerable(str(error)) from None
        if mode == "get":
            result = self._read(target)
        elif mode == "set":
            owner, _, member = target.partition(".")
            setattr(self.resolve(owner), member, args[0])
            result = None
        else:
            result = invoke(self.resolve(target), mode, args, kwargs)
        try:
            return self.encode(result)
        except wire.NotData as error:
            name = target.rpartition(".")[2] if "." in target or target[0] != "#" else "the function"
            raise Unanswerable(f"The result of {name} cannot be checked: {error}.") from None

    def resolve(self, target: str) -> Any:
        """Looks up `name`, `Class.method`, `#index` or `#index.member`."""
        owner, _, member = target.partition(".")
        found = self._lent[int(owner[1:])] if owner[0] == "#" else self._find(owner)
        if not member:
            return found
        try:
            return getattr(found, member)
        except AttributeError as error:
            if error.name != member:  # it comes from inside a property
                raise
        label = found.__name__ if isinstance(found, type) else f"Your {type(found).__name__} object"
        own = [name for name in getattr(found, "__dict__", ()) if not name.startswith("_")][:12]
        listing = f" It has: {', '.join(own)}." if own else ""
        raise NoSuchAttribute(f"{label} has no attribute called {member}.{listing}")

    def _read(self, target: str) -> Any:
        if "." in target:
            return self.resolve(target)
        if target not in self.namespace:
            raise Unanswerable(f"Your module does not set {target}. Keep its line from the stub.")
        if self.namespace[target] is ...:
            raise NotAnswered(f"{target} is not answered yet.")
        return self.namespace[target]

    def encode(self, value: Any) -> bytes:
        """Spells a value for a check."""
        return wire.encode(value, self._lend)

    def encode_for_peer(self, value: Any) -> bytes:
        """Spells a value that goes between a student's code and a stand-in, in either direction."""
        return wire.encode(
            value, lambda item, needed: item._spec if isinstance(item, Handle) else self._lend(item, needed)
        )

    def decode(self, data: bytes) -> Any:
        """Reads a value, with the module's own objects in place of handles to them."""
        return wire.decode(data, self._borrow, self.namespace, generators=True)

    def _lend(self, value: Any, needed: bool) -> list[Any] | None:
        if isinstance(value, Handle) and value._spec[0] == CHECK:
            return value._spec
        kind: type = type(value)
        classes, methods = _outline(kind)
        if not needed and not any(name in self._graded for name in classes):
            return None
        index = self._indices.setdefault(id(value), len(self._lent))
        if index == len(self._lent):
            self._lent.append(value)
        return [self.owner, index, classes, methods]

    def _borrow(self, spec: list[Any]) -> Any:
        if spec[0] == self.owner:
            return self._lent[spec[1]]
        if spec[0] != NAME:
            return make_handle(spec, self._ask)
        if self.owner == HELPER:
            raise ValueError("a student cannot name the reference's functions")
        return self.resolve(spec[1])


@cache
def _outline(kind: type) -> tuple[list[str], list[str]]:
    """Names a class with its nearest bases, and its methods, so that calling one takes a single message."""
    members: dict[str, Any] = {}
    for base in kind.__mro__:
        members |= {name: member for name, member in vars(base).items() if name not in members}
    methods = [name for name in _SPECIAL if name in members]
    methods += [n for n, member in members.items() if n[0] != "_" and isinstance(member, FunctionType)]
    return [base.__name__ for base in kind.__mro__[:-1]][:8] or ["object"], methods[:_MOST_METHODS]
