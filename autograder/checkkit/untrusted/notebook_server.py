"""Answers a notebook's tests: runs cells, and applies functions to the objects that stay here.

Requests are pickles, as the grader is trusted. Replies are data: see `protocol.values`.
"""

import contextlib
import inspect
import io
import os
import pickle
import random
import re
import sys
from collections.abc import Mapping, MappingView, Sequence, Set
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from ..protocol import values, wire
from ..protocol.handles import Handle, make_handle
from ..protocol.rules import Code
from ..protocol.values import Tagged
from .environment import Output, reseed
from .kernel import Kernel, TimeUp, time_limit
from .module_server import Server

_MOST_PRINTED = 1 << 20  # characters in one call, which a doctest compares
_FIXED = (type(None), bool, int, float, str)
_CHANGEABLE = ("list", "dict", "set", "ndarray", "DataFrame", "Series", "Tensor")


class NotebookServer(Server):
    """Serves as for a module, and also the requests `cell` and `apply`."""

    def _load(self, code: dict[str, Any], replaced: list[str]) -> None:
        reseed()
        self._kernel = Kernel(Code(**code), self._rules)
        self._start(self._kernel, [])
        self._objects: list[Any] = [self._kernel.namespace, self]
        self._indices = {id(found): index for index, found in enumerate(self._objects)}
        self._leaves: dict[int, Any] = {}  # copies of the test's tensors that need gradients

    def _begin(self, question: str) -> None:
        """Leaves the generators and the objects as the cells left them."""

    def _answer(self, mode: str, target: str, request: bytes) -> bytes:
        if mode == "cell":
            seed, *cell = wire.decode(request)
            if seed:
                self._kernel.seed(*seed)
            self._output.room = 0
            return wire.encode(self._kernel.run_cell(*cell))
        return (
            self._apply(float(target), request) if mode == "apply" else super()._answer(mode, target, request)
        )

    def _apply(self, seconds: float, request: bytes) -> bytes:
        """Replies with a kind, a value, the arguments that the call changed, and what it printed."""
        output = Output()
        output.room = _MOST_PRINTED
        changed: dict[int, Any] = {}
        try:
            with contextlib.redirect_stdout(output), time_limit(seconds):
                function, args, kwargs = self._unpickle(request)
                every = enumerate([*args, *kwargs.values()])
                watched = {i: v for i, v in every if type(v) not in _FIXED and id(v) not in self._indices}
                before = {i: self._snapshot(value) for i, value in watched.items()}
                kind, answer = "value", function(*args, **kwargs)
                changed = {i: v for i, v in watched.items() if self._snapshot(v) != before[i]}
            for index in [i for i, value in watched.items() if value is answer]:
                kind, answer = "argument", index
        except BaseException as error:
            stopped = isinstance(error, TimeUp | MemoryError)
            message = error.args[0] if isinstance(error, KeyError) and error.args else str(error)
            kind = "stopped" if stopped else "raised"
            answer = [type(error), message, *self._kernel.describe(error, seconds)]
        printed = output.take()
        try:
            return self._encode([kind, answer, changed, printed])
        except wire.NotData:
            return self._encode([kind, self._lend(answer, whole=True), {}, printed])

    def _snapshot(self, argument: Any) -> bytes:
        """Gives bytes that differ once a call has changed its argument."""
        if type(argument).__name__ in _CHANGEABLE:
            return self._encode(argument)
        try:
            return b"" if isinstance(argument, Handle) else pickle.dumps(argument)
        except Exception:
            return b""

    def _encode(self, value: Any) -> bytes:
        return values.encode(value, self._lend)

    def _lend(self, value: Any, whole: bool = False) -> Tagged:
        kind = type(value)
        if kind is Tagged:
            return value  # type: ignore[no-any-return]
        if issubclass(kind, Handle):
            return Tagged("lent", value._spec[1])
        if issubclass(kind, type):
            return Tagged("class", *self._class(value))
        if (torch := sys.modules.get("torch")) and kind in (torch.Tensor, torch.nn.Parameter) and not whole:
            with contextlib.suppress(TypeError, RuntimeError):  # numpy lacks some of its types
                gradient = value.grad if value.is_leaf or value.retains_grad else None
                index = self._index(value) if value.requires_grad or kind is not torch.Tensor else None
                array, gradient = (t if t is None else t.numpy(force=True) for t in (value, gradient))
                return Tagged("tensor", array, gradient, value.requires_grad, kind is not torch.Tensor, index)
        return Tagged("object", self._index(value), self._class(kind), callable(value))

    def _class(self, kind: type) -> list[Any]:
        return [self._index(kind), [[str(base.__module__), base.__qualname__] for base in kind.__mro__]]

    def _index(self, value: Any) -> int:
        if (index := self._indices.setdefault(id(value), len(self._objects))) == len(self._objects):
            self._objects.append(value)
        return index

    def _unpickle(self, data: bytes) -> Any:
        def find(reference: tuple[Any, ...]) -> Any:
            match reference:
                case ("object", index):
                    return self._objects[index]
                case ("leaf", number, tensor):
                    if tensor:
                        self._leaves[number], gradient = pickle.loads(tensor)
                        self._leaves[number].grad = gradient
                    return self._leaves[number]
            return make_handle(list(reference), self._call_out)

        return type("Reader", (pickle.Unpickler,), {"persistent_load": staticmethod(find)})(
            io.BytesIO(data)
        ).load()

    def _call_out(self, label: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self._ask(label, self._encode([args, kwargs]))

    def _read_answer(self, data: bytes) -> Any:
        return self._unpickle(data)

    # What follows is called by name from the trusted side.

    def variables(self, names: list[str]) -> dict[str, Any]:
        """Gives those of the variables that exist. One that is too large to send stays here."""
        found = {name: self._kernel.namespace[name] for name in names if name in self._kernel.namespace}
        for name, value in found.items():
            try:
                self._encode(value)
            except wire.NotData:
                found[name] = self._lend(value, whole=True)
        return found

    def execute(self, source: str) -> None:
        """Runs a public test's import or definition, which later cells may use."""
        with contextlib.suppress(Exception):
            exec(source, self._kernel.namespace)

    def as_data(self, value: Any) -> Any:
        """Gives the plain value that an object stands for, or else the object."""
        if hasattr(value, "__array__"):
            pandas = sys.modules.get("pandas")
            tables = [pandas.DataFrame, pandas.Series] if pandas else []
            return next((kind for kind in tables if isinstance(value, kind)), np.asarray)(value)
        plain: Any = ((Integral, int), (Real, float), (str, str.__str__), (tuple, tuple), (Mapping, dict))
        for kind, convert in (*plain, (Set, set), (Sequence | MappingView, list)):
            if isinstance(value, kind):
                return convert(value)
        return float(value) if hasattr(value, "__float__") else value

    def set_generators(self, of_numpy: Any, of_python: Any, of_torch: Any) -> None:
        """Takes over the state in which a test has put the global generators."""
        np.random.set_state(of_numpy)
        random.setstate(of_python)
        if of_torch is not None:
            sys.modules["torch"].set_rng_state(sys.modules["torch"].from_numpy(of_torch))

    def numpy_state(self) -> Any:
        """Tells how far numpy's global generator has come."""
        return np.random.get_state()

    def source(self, value: Any) -> str:
        """Does as `inspect.getsource`, which cannot find a class that a cell defines."""
        if isinstance(value, type) and value.__module__ == "__main__":
            lines = self._kernel.lines
            start = max(n for n, line in enumerate(lines) if re.match(rf"class {value.__name__}\b", line))
            return "".join(inspect.getblock(lines[start:]))
        return inspect.getsource(value)

    def written_files(self, names: list[str]) -> dict[str, bytes]:
        """Gives those of the files that the cells have written."""
        return {name: Path(name).read_bytes() for name in names if os.path.isfile(name)}

    def backward(self, tensor: Any, gradient: Any, numbers: list[int]) -> list[Any]:
        """Carries a gradient through the student's graph, and gives what reaches the test's own tensors."""
        leaves = [self._leaves[number] for number in numbers]
        for leaf in leaves:
            leaf.grad = None
        tensor.backward(gradient, retain_graph=True)
        return [leaf.grad for leaf in leaves]
