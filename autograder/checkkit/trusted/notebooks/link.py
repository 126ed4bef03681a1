"""The tests' line to one run of a student's process: sends requests, and rebuilds what comes back."""

import builtins
import io
import operator
import pickle
import sys
from collections.abc import Callable, Collection
from functools import cache, partial
from types import FunctionType
from typing import Any

import numpy as np

from ...authoring.display import tidy
from ...failure import Failure, TimedOut
from ...protocol import values, wire
from ...protocol.calls import Call
from ...protocol.frames import is_frame, is_series
from ...protocol.handles import CHECK
from ..student_process import RUNAWAY, StudentProcess
from . import objects
from .generators import SharedGenerators
from .objects import OBJECTS, ObjectReference, StudentFunction, StudentObject, is_class, is_held, reference_of
from .tensors import Tensors

TEST_MODULE = "__test__"  # the module of what a test defines
MOVES = "moves"  # among what a test is allowed, if the solution changes an object that it is passed
_AFTER_TIME_OUT = 0.1  # the share of the limit that a function gets once it has timed out
_MOST_CLASSES = 2000


class Interrupted(BaseException):
    """Ends a test whatever it catches. The reason is in `Link.ending`."""


class Deferred(Exception):
    """A hidden test needs the student's process, which has a public test still to come."""


class TooLarge(Exception):
    """A test needs the whole of a value that is too large to cross."""


class Link:
    """`modules` are those whose classes the tests may know too."""

    def __init__(self, process: StudentProcess, modules: Collection[str]) -> None:
        self.modules = modules
        self._process = process
        self._lent: list[tuple[Any, dict[str, Any]]] = []  # the tests' objects, with what may be called
        self.tensors = Tensors(self)
        self.namespace, self._server = self.held(0), self.held(1)
        self.begin([])

    def begin(self, allowed: list[str], learning: bool = False) -> None:
        """Starts a test. While `learning`, all is allowed and is added to `allowed`."""
        self.allowed, self._learning = allowed, learning
        self.sealed = False  # whether nothing may be sent
        self.ending: Exception | None = None
        self.functions: list[str] = []
        self.calls = 0
        self._objects: dict[int, StudentObject] = {}
        self._classes: dict[int, Callable[[], type]] = {}
        self.on_move: Callable[[Any, Any], None] = lambda old, new: None
        self._generators: SharedGenerators | None = None

    def watch_generators(self, is_seeded: bool) -> None:
        """From now on shares the global generators with the student's process, if the test seeds them."""
        self._generators = SharedGenerators(self) if is_seeded else None

    def permits(self, name: str) -> bool:
        """Tells whether the test may leave that operation to the student's object."""
        if self._learning:
            self.allowed += [new for new in (OBJECTS, name) if new not in self.allowed]
        return name in self.allowed

    def end(self, reason: Exception) -> Interrupted:
        """Gives the exception that ends the test for that reason."""
        self.ending = self.ending or reason
        return Interrupted()

    def held(self, index: int) -> Any:
        """Stands for an object that only the grader handles."""
        return StudentObject(ObjectReference(self, index, lambda: object))

    def ask(self, method: str, *args: Any) -> Any:
        """Calls a method of `NotebookServer`."""
        return self.apply(operator.methodcaller(method, *args), self._server)

    def as_data(self, value: Any) -> Any:
        """Gives the plain value that a held object stands for, or else a held object."""
        data = self.ask("as_data", value)
        if is_held(data) and any(
            c.__name__ in ("ndarray", "NDFrame", "Tensor") for c in data.__class__.__mro__
        ):
            raise self.end(TooLarge(f"The test needs all of a value of over {wire.MAX_BYTES >> 20} MB."))
        return data

    def call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], name: str = "") -> Any:
        """Calls one of the student's functions, which is the variable `name` if that is given."""
        if name and name not in self.functions:
            self.functions.append(name)
        if self._process.listener and name:
            self._process.listener(Call(name, args, kwargs))
        self.share_generators()
        self.tensors.send_changes()
        self.calls += 1
        answer = self._request(function, args, kwargs, name)
        if self._generators:
            self._generators.follow()
        return answer

    def share_generators(self) -> None:
        """Passes on the global generators' state, if the test has changed it."""
        if self._generators:
            self._generators.send()

    def apply(self, function: Callable[..., Any], *args: Any) -> Any:
        """Calls a library's function in the student's process."""
        return self._request(function, args, {}, "")

    def _request(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], name: str) -> Any:
        if self.sealed or self.ending:
            raise self.end(Deferred())
        self.tensors.sent = {}
        process, request = self._process, self._pickle((function, args, kwargs))
        if len(request) > wire.MAX_BYTES:
            raise self.end(TooLarge(f"The test passes more than {wire.MAX_BYTES >> 20} MB in one call."))
        seconds = process.rules.cell_seconds * (_AFTER_TIME_OUT if name in process.slow else 1)
        try:
            _, reply = process.exchange(
                f"apply {seconds}", request, Call(name or "Your code", ()), self._serve
            )
            message = values.decode(reply, self._borrow)
        except Failure as failure:
            raise self.end(failure) from None
        except wire.NotData as error:
            raise self.end(Failure(f"Your value cannot be checked: {error}.", "not data")) from None
        except OSError as error:  # the machine's, which no test may take for the student's
            raise self.end(error) from None
        if type(message) is list and len(message) == 4 and type(message[2]) is dict:
            arguments = dict(enumerate([*args, *kwargs.values()]))
            for index in message[2].keys() & arguments.keys():
                if is_held(changed := message[2][index]) and self.permits(MOVES):
                    self.on_move(arguments[index], changed)
                    arguments[index] = changed
                else:
                    _update(arguments[index], changed)
            sys.stdout.write(message[3] if type(message[3]) is str else "")
            match message[0], message[1]:
                case str("value"), answer:
                    return answer
                case str("argument"), int(index) if index in arguments:
                    return arguments[index]
                case str("raised"), [type() as kind, argument, str(), str(place)]:
                    raise _exception(kind, argument, tidy(place, 300))
                case str("stopped"), [_, _, str(summary), str(place)]:
                    process.slow.update([name] if name else [])
                    raise self.end(TimedOut(tidy(f"{summary}\n{place}".strip()), RUNAWAY, "error"))
        raise self.end(Failure("Your code interfered with the checker.", "not data"))

    def _borrow(self, spec: list[Any]) -> Any:
        match spec:
            case ["lent", int(index)]:
                return self._lent[index][0]
            case ["class", int(index), list(lineage)]:
                return self._class(index, lineage)()
            case ["object", int(index), [int(kind), list(lineage)], bool(is_callable)]:
                if self._learning and not is_callable:
                    self.permits(OBJECTS)
                reference = ObjectReference(self, index, self._class(kind, lineage))
                made = (StudentFunction if is_callable else StudentObject)(reference)
                return self._objects.setdefault(index, made)
            case ["tensor", *parts] if "torch" in self.modules:
                return self.tensors.build(*parts)
        raise ValueError("bad handle")

    def _class(self, index: int, lineage: list[Any]) -> Callable[[], type]:
        """Puts off making the mirror, so that it has the bases that the test imports meanwhile."""
        if index not in self._classes:
            names = [(module, name) for module, name in lineage[:40] if type(module) is type(name) is str]
            if not names or len(self._classes) > _MOST_CLASSES:
                raise ValueError("it holds too many classes")
            self._classes[index] = cache(partial(objects.mirror, self, index, names))
        return self._classes[index]

    def _pickle(self, value: Any) -> bytes:
        pickler = type("Writer", (pickle.Pickler,), {"persistent_id": staticmethod(self._reference)})
        pickler(buffer := io.BytesIO(), protocol=4).dump(value)
        return buffer.getvalue()

    def _reference(self, value: Any) -> tuple[Any, ...] | None:
        """Keeps back the student's own objects, and the test's own code, which they may only call."""
        kind = type(value)
        if kind.__module__ == "builtins" and kind not in (FunctionType, type):
            return None
        if is_held(value) or is_class(value):
            if reference_of(value).link is not self:
                raise TypeError("The object was lost when your process ended.")
            return "object", reference_of(value).index
        if kind.__module__.startswith("torch") and (found := self.tensors.reference(value)):
            return found
        is_code = issubclass(kind, FunctionType | type)
        is_local = kind is FunctionType and "<" in value.__qualname__  # and so cannot be pickled
        if not is_local and (value if is_code else kind).__module__ not in (TEST_MODULE, "unittest.mock"):
            return None
        own = [] if is_code else [value, *(c for c in kind.__mro__ if c.__module__ == TEST_MODULE)]
        names = {name for owner in own for name in getattr(owner, "__dict__", ()) if name[0] != "_"}
        members = {name: getattr(value, name) for name in names if not name.startswith("method_")}
        methods = {name: member for name, member in members.items() if callable(member)}
        self._lent.append((value, methods | ({"__call__": value} if callable(value) else {})))
        data = {name: member for name, member in members.items() if name not in methods}
        label = getattr(value, "__name__", kind.__name__)
        return CHECK, len(self._lent) - 1, label, list(self._lent[-1][1]), data, []

    def _serve(self, target: str, request: bytes, call: Call) -> bytes:
        index, method = target.split()
        args, kwargs = values.decode(request, self._borrow)
        return self._pickle(self._lent[int(index)][1][method](*args, **kwargs))


def _update(argument: Any, changed: Any) -> Any:
    """Repeats on the test's own value what the student's function did to its copy. Returns what to keep."""
    if type(argument) is not type(changed) or is_held(changed) or argument is changed:
        return changed
    if isinstance(argument, list):
        argument[:] = [*map(_update_item, argument, changed)] if len(argument) == len(changed) else changed
    elif isinstance(argument, dict):
        items = {key: _update_item(argument.get(key), item) for key, item in changed.items()}
        argument.clear()
        argument.update(items)
    elif isinstance(argument, set):
        argument.clear()
        argument.update(changed)
    elif (
        isinstance(argument, np.ndarray)
        and argument.shape == changed.shape
        and argument.dtype == changed.dtype
        and argument.flags.writeable
    ):
        argument[...] = changed
    elif is_frame(argument) or is_series(argument):
        type(argument).__init__(argument, changed)
    elif type(argument).__module__.startswith("torch") and argument.shape == changed.shape:
        argument.data = changed.data
        if argument.is_leaf and changed.is_leaf:
            argument.grad = changed.grad
    else:
        return changed
    return argument


def _update_item(item: Any, changed: Any) -> Any:
    """Keeps a tensor that needs gradients the same object, as an optimiser's step does."""
    is_weight = type(item).__module__.startswith("torch") and getattr(item, "requires_grad", False)
    return _update(item, changed) if is_weight else changed


def _exception(kind: type, argument: Any, place: str) -> Exception:
    """Makes what the student's code raised, as a type that `except` and `pytest.raises` know it by."""
    if not issubclass(kind, Exception) or issubclass(kind, ExceptionGroup):
        kind = RuntimeError
    base: Any = next(base for base in kind.__mro__ if vars(builtins).get(base.__name__) is base)
    error: Exception = base.__new__(kind)
    error.args = (argument,) if argument != "" else ()
    if base is not KeyError and is_class(kind):
        type.__setattr__(kind, "__str__", BaseException.__str__)
    vars(error)["student_line"] = place
    return error
