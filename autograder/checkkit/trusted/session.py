"""The check's end of the handles: what it has lent to a module, and the module's objects that it holds."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..authoring.display import tidy
from ..failure import Failure, MissingAttribute, NotPlain
from ..protocol import wire
from ..protocol.calls import Call
from ..protocol.handles import CHECK, MODULE, NAME, Remote
from .call_log import CallLog

_EARLIER_CALLS = 3  # of an object, that each call of it carries
_MOST_HELD = 5000  # objects in one check, over all of its messages


class Session:
    """Lasts for one check, on the student or on the reference. `make` sends a call to that module.

    `graded` lists what questions grade, so that a method is named as `grading.yml` names it.
    """

    def __init__(
        self, make: Callable[[Call], Any] | None = None, graded: frozenset[str] = frozenset()
    ) -> None:
        self.graded = graded
        self.host: Any = None  # the module's end, when it lives in this process
        self.lent: list[Remote] = []
        self.copies: dict[int, Remote] | None = None  # if set, takes each of those before it is used
        self.log = CallLog()
        self._make = make
        self._held: dict[int, HeldObject] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> "Session":
        return self

    @property
    def has_handles(self) -> bool:
        """Whether anything but data has crossed."""
        return bool(self.lent or self._held)

    def make(self, call: Call) -> Any:
        """Sends a call to the module, and returns the answer."""
        if self._make is None:
            raise Failure("Your code answered with an object where data was expected.", "not data")
        call.session = self
        if self.log.current:
            return self._make(call)
        logged = self.log.begin(call)
        try:
            logged.answer = self._make(call)
        finally:
            self.log.current = None
        return logged.answer

    def encode(self, value: Any) -> bytes:
        """Spells arguments for the module."""
        self.log.sent(data := wire.encode(value, self._lend))
        return data

    def decode(self, data: bytes, origin: Call) -> Any:
        """Reads what the module sent during the call `origin`."""
        return wire.decode(data, lambda spec: self._borrow(spec, origin))

    def call_back(self, target: str, request: bytes, origin: Call) -> bytes:
        """Runs a function, or a method of a `Remote`, for the module. `target` is "INDEX METHOD"."""
        index, method = target.split()
        args, kwargs = wire.decode(request, lambda spec: self._borrow(spec, origin), generators=True)
        try:
            reply = self.encode(self.lent[int(index)].methods[method](*args, **kwargs))
        except Exception as error:
            self.log.replied(int(index), method, error)
            raise
        self.log.replied(int(index), method, reply)
        return reply

    def _lend(self, value: Any, needed: bool) -> list[Any] | None:
        if isinstance(value, HeldObject) and value._session is self:
            self.log.uses(value._index)
            return [MODULE, value._index]
        if isinstance(value, Function) and value.session is self:
            self.log.uses_member(value.member)
            return [NAME, value.member or value.name]
        if not (needed or isinstance(value, Function)):
            return None
        if not isinstance(value, Remote):
            if not (value._is_callable if isinstance(value, HeldObject) else callable(value)):
                raise wire.NotData(
                    f"a check cannot pass {tidy(repr(value), 60)}, which is neither data nor a function. "
                    "Wrap it in Remote, with the names that the function may use"
                )
            value = Remote(value, "__call__")
        if self.copies is not None:
            with contextlib.suppress(TypeError):  # not everything can be copied
                self.copies[len(self.lent)] = copy.deepcopy(value)
        self.lent.append(value)
        return [CHECK, len(self.lent) - 1, value.label, list(value.methods), value.values, value.classes]

    def _borrow(self, spec: list[Any], origin: Call) -> Any:
        match spec:
            case ["check", int(index), *_]:
                return self.lent[index].target
            case ["module", int(index), [_, *_] as classes, list(methods)] if 0 <= index < 2**31:
                if len(self._held) >= _MOST_HELD and index not in self._held:
                    raise ValueError(f"it holds more than {_MOST_HELD} objects that are not data")
                if index not in self._held and _are_names(classes, 8) and _are_names(methods, 100):
                    self._held[index] = HeldObject(self, index, classes, methods, origin)
                self.log.uses(index)
                return self._held[index]
        raise ValueError("bad handle")


def _are_names(names: Any, most: int) -> bool:
    is_short_list = type(names) is list and len(names) <= most
    return is_short_list and all(type(name) is str and len(name) < 100 for name in names)


@dataclass(eq=False, repr=False)
class Function:
    """A function or class of the module, or a method of one of its objects."""

    name: str
    session: Session
    member: str = ""  # as on `Call`
    history: list[Call] = field(default_factory=list)  # of the object, which each call adds to

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Calls it in the module's process, and returns the answer."""
        return self.ask("call", args, kwargs)

    def repeat(self, count: int, /, *args: Any, **kwargs: Any) -> list[Any]:
        """Calls it `count` times in one message, with fresh copies of the data and one generator."""
        answers = self.ask("repeat", (count, *args), kwargs)
        if not isinstance(answers, list) or len(answers) != count:
            raise Failure("Your code did not answer every call.")
        return answers

    def ask(self, mode: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Makes a call in any of the modes."""
        if not self.member:
            return self.session.make(Call(self.name, args, kwargs, mode))
        call = Call(self.name, args, kwargs, mode, self.member, earlier=tuple(self.history))
        if mode != "get":
            self.history.append(Call(self.name, args, kwargs, mode, self.member))
            del self.history[1:-_EARLIER_CALLS]
        return self.session.make(call)

    def __getattr__(self, name: str) -> "Function":
        """Gives a static method or a class method."""
        if name.startswith("_") or self.member:
            raise AttributeError(name)
        return Function(f"{self.name}.{name}", self.session)

    def __repr__(self) -> str:
        return self.name


class HeldObject:
    """An object or function that stays in the module's process. Each use of it is a call."""

    _session: Session
    _index: int
    _classes: list[str]
    _methods: list[str]
    _history: list[Call]

    def __init__(
        self, session: Session, index: int, classes: list[str], methods: list[str], origin: Call
    ) -> None:
        made = Call(origin.function, origin.args, origin.kwargs, origin.mode, origin.member)
        history = [*origin.earlier[-_EARLIER_CALLS:], made]
        vars(self).update(
            _session=session, _index=index, _classes=classes, _methods=methods, _history=history
        )
        vars(self)["_maker"] = origin.function

    @property
    def _is_callable(self) -> bool:
        return "__call__" in self._methods

    def _member(self, name: str) -> Function:
        """Names the member as `grading.yml` does, which may be by a base class."""
        names = [f"{owner}.{name}" for owner in self._classes]
        graded = self._session.graded
        listed = [n for n in names if n in graded or n.partition(".")[0] in graded]
        if not listed and name == "__call__":
            return Function(vars(self)["_maker"], self._session, f"#{self._index}", self._history)
        return Function((listed or names)[0], self._session, f"#{self._index}.{name}", self._history)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._member(name) if name in self._methods else self._member(name).ask("get", (), {})

    def __setattr__(self, name: str, value: Any) -> None:
        self._member(name).ask("set", (value,), {})

    def _special(self, name: str, *args: Any, **kwargs: Any) -> Any:
        if name not in self._methods:
            raise MissingAttribute(f"{self!r} has no {name}.", self)
        return self._member(name)(*args, **kwargs)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Calls the object in the module's process."""
        if not self._is_callable:
            raise Failure(f"expected a function, got {self!r}.", self)
        return self._member("__call__")(*args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self._special("__getitem__", key)

    def __len__(self) -> int:
        if type(size := self._special("__len__")) is not int or not 0 <= size < 2**31:
            raise Failure("Its length is not a whole number.")
        return size

    def __iter__(self) -> Iterator[Any]:
        if type(items := self._special("__iter__")) is not list:
            raise Failure("It cannot be looped over.")
        return iter(items)

    def _not_data(self, *args: Any, **kwargs: Any) -> Any:
        raise NotPlain(f"expected numbers, got {self!r}.", self)

    __array__ = __bool__ = __float__ = __int__ = __index__ = _not_data

    def __deepcopy__(self, memo: dict[int, Any]) -> "HeldObject":
        return self

    def __reduce__(self) -> Any:
        raise TypeError("A handle means nothing outside its check.")

    def __repr__(self) -> str:
        return "a function" if self._classes[0] == "function" else f"a {tidy(self._classes[0], 40)} object"
