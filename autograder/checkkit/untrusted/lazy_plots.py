"""matplotlib, put off until code uses a value that it returned.

A call is only recorded, so a plot inside a loop costs microseconds. When a result is unpacked, looped over
or used as a number, the real library replays the latest calls and supplies it.
"""

import contextlib
import importlib
import operator
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

from .hooks import do_nothing
from .silent import Inert

PLOT_LIBRARIES = ("matplotlib", "mpl_toolkits", "pylab")

_REPLAYED_CALLS = 12
_REPLAY_SECONDS = 0.3  # after this much in one process, a line gets the value that it got before
_SAVED_FILES = 20
_SKIPPED = {"draw", "flush_events", "ioff", "ion", "pause", "switch_backend", "tight_layout", "use"}
_ENDS_A_FIGURE = {"clf", "close", "show"}
_STARTS_A_FIGURE = {"figure", "subplots"}
_LABELS = ("annotate", "bar_label", "get_", "grid", "legend", "text", "title", "xlabel", "ylabel")
_OBJECTS = {"Figure", "add_axes", "add_subplot", "figure", "gca", "gcf", "subplot", "twinx", "twiny"}
_NEED_NO_FIGURE = {"Normalize", "cm", "colormaps", "get_cmap", "imread", "rcParams", "style"}
_STATISTICS = {"acorr": 4, "hist": 3, "hist2d": 4, "psd": 2, "specgram": 4, "xcorr": 4}  # and their results
_OF_ARRAYS = {"flat", "flatten", "ndim", "ravel", "reshape", "shape", "size"}
_PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000b49444154789c63f80f040009fb03fdfb5e6b2b0000000049454e44ae426082"
)
_UNKNOWN: Any = object()


class LazyObject:
    """Something of matplotlib's that has not been made yet, such as a module, a figure or a line."""

    def __init__(self, plots: "LazyPlots", name: str, make: Callable[[], Any], kind: str) -> None:
        self._plots = plots
        self._name = name
        self._make = make
        self._kind = kind  # "module", "plain", "drawn", or "statistic" for numbers that must be exact
        self._real = _UNKNOWN
        self._length: int | None = None

    def _evaluate(self) -> Any:
        if self._real is _UNKNOWN:
            self._real = self._make()
        return self._real

    def _then(self, step: Callable[[Any], Any], name: str = "", kind: str = "") -> "LazyValue":
        return LazyValue(self._plots, name, lambda: step(self._evaluate()), kind or self._kind)

    def _as_object(self) -> "LazyObject":
        return LazyObject(self._plots, self._name, self._evaluate, self._kind)

    def __getattr__(self, name: str) -> Any:
        if name == "__version__":
            return self._evaluate().__version__
        if name == "__all__":
            return getattr(self._evaluate(), name, [n for n in dir(self._evaluate()) if n[0] != "_"])
        if name.startswith("__") or name == "_kind" or (name in _OF_ARRAYS and type(self) is LazyObject):
            raise AttributeError(name)
        if name == "update" and self._name.endswith("rcParams"):
            return self._plots.configure
        if self._kind != "module":
            return self._then(operator.attrgetter(name), name)
        if name == "np":
            return np
        if self._name.endswith("pyplot"):
            kind = "plain" if name in _NEED_NO_FIGURE else "drawn"
            return self._then(operator.attrgetter(name), f"pyplot.{name}", kind)
        return self._plots.member(f"{self._name}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Stands in for a call of the plotting library."""
        return self._plots.call(self, args, kwargs)

    def __enter__(self) -> "LazyObject":
        return self

    def __format__(self, specification: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return "(not drawn)"

    def __instancecheck__(self, value: object) -> bool:
        return type(value) is LazyObject

    def __mro_entries__(self, bases: object) -> tuple[Any]:
        return (self._evaluate(),)

    __exit__ = __setitem__ = do_nothing


class LazyValue(LazyObject):
    """A result that may be a number, an array or a sequence, and is computed when used as one."""

    def __getattr__(self, name: str) -> Any:
        if name in _OF_ARRAYS or (self._kind == "statistic" and not name.startswith("_")):
            return getattr(self._plots.value(self), name)
        return super().__getattr__(name)

    def __getitem__(self, key: Any) -> "LazyValue":
        return self._then(lambda real: real[_real(key)])

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._name.endswith("rcParams"):
            self._plots.configure({key: value})

    def __iter__(self) -> Iterator[Any]:
        if self._length is not None:
            return (self[index] for index in range(self._length))
        return (self._plots.adopt(item, self._kind) for item in self._plots.value(self))

    def __len__(self) -> int:
        return len(self._plots.value(self)) if self._length is None else self._length

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self._plots.value(self), dtype)

    __hash__ = LazyObject.__hash__


def _on_value(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(self: LazyValue, *others: Any) -> Any:
        values = [self._plots.value(v) if isinstance(v, LazyObject) else v for v in (self, *others)]
        return function(*reversed(values)) if reflected else function(*values)

    return method


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or"):
    setattr(LazyValue, f"__r{_name}__", _on_value(getattr(operator, f"__{_name}__"), reflected=True))
    setattr(LazyValue, f"__{_name}__", _on_value(getattr(operator, f"__{_name}__")))
for _name in ("lt", "le", "eq", "ne", "gt", "ge", "neg", "abs", "invert", "contains", "index"):
    setattr(LazyValue, f"__{_name}__", _on_value(getattr(operator, _name)))
for _function in (bool, float, int, round):
    setattr(LazyValue, f"__{_function.__name__}__", _on_value(_function))


def _real(value: Any) -> Any:
    """Gives an argument as the real library should get it."""
    if isinstance(value, LazyObject):
        return value._evaluate()
    if type(value) in (list, tuple):
        return type(value)(map(_real, value))
    return None if isinstance(value, Inert) else value


class LazyPlots:
    """One process's matplotlib. The slow import of the real one is done inside `off_the_clock()`."""

    def __init__(self, off_the_clock: Callable[[], contextlib.AbstractContextManager[None]]) -> None:
        self._off_the_clock = off_the_clock
        self._members: dict[str, LazyValue] = {}
        self._pending: deque[LazyValue] = deque(maxlen=_REPLAYED_CALLS)
        self._figure_ended = False
        self._seconds = 0.0
        self._earlier: dict[object, Any] = {}
        self._saved: set[Any] = set()
        self._pyplot: Any = None
        self._settings: dict[str, Any] = {}

    def module(self, name: str) -> Any:
        """Gives what `import name` binds."""
        if name != "pylab":
            return self.member(name)
        self._start()
        pylab = ModuleType(name)  # numpy's names as they are, and pyplot's put off
        pyplot = self.member("matplotlib.pyplot")
        for key, value in vars(importlib.import_module(name)).items():
            drawn = getattr(value, "__module__", "") == "matplotlib.pyplot" or value is self._pyplot
            if not key.startswith("_"):
                setattr(pylab, key, (pyplot if key == "plt" else getattr(pyplot, key)) if drawn else value)
        return pylab

    def member(self, dotted: str) -> LazyValue:
        """Gives a module or a name in one, such as `matplotlib.colors.to_rgb`."""

        def find() -> Any:
            self._start()
            owner, _, name = dotted.rpartition(".")
            if owner and hasattr(parent := self.member(owner)._evaluate(), name):
                return getattr(parent, name)
            return importlib.import_module(dotted)

        if dotted not in self._members:
            self._members[dotted] = LazyValue(self, dotted, find, "module")
        return self._members[dotted]

    def _start(self) -> None:
        if self._pyplot is None:
            with self._off_the_clock():
                self._pyplot = importlib.import_module("matplotlib.pyplot")
                self._pyplot.Figure().add_subplot()  # the first axes are slow too
            self.configure()

    def configure(self, *args: Any, **kwargs: Any) -> None:
        """Keeps changes to `rcParams` until there is a library to make them in, for code to read back."""
        self._settings.update(*args, **kwargs)
        while self._pyplot and self._settings:
            key, value = self._settings.popitem()
            if key not in ("backend", "interactive", "text.usetex"):
                with contextlib.suppress(Exception):
                    self._pyplot.rcParams[key] = _real(value)

    def adopt(self, real: Any, kind: str) -> Any:
        """Wraps a real object of matplotlib's, so that calls on it are put off too. Data stays as it is."""
        if not type(real).__module__.startswith(PLOT_LIBRARIES):
            return real
        return LazyValue(self, "", lambda: real, kind)

    def call(self, function: LazyObject, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Records a call, and gives what is known of its result without drawing."""
        name = function._name.rpartition(".")[2]
        if name in _ENDS_A_FIGURE or name in _STARTS_A_FIGURE:
            self._pending.clear()
            self._figure_ended = True
        if name in _SKIPPED or name in _ENDS_A_FIGURE:
            return None
        if name in ("savefig", "imsave"):
            return self._save(args[0] if args else kwargs.get("fname"))
        kind = "drawn" if function._kind == "drawn" or name in _OBJECTS else "plain"
        result = function._then(
            lambda real: real(*_real(args), **{key: _real(value) for key, value in kwargs.items()}),
            name,
            kind,
        )
        if kind == "drawn" and not name.removeprefix("set_").startswith(_LABELS):
            self._pending.append(result)
        if name in _OBJECTS:
            return result._as_object()
        if name == "subplots":
            return _subplots(result, function._name == "pyplot.subplots", *args, **kwargs)
        if name in _STATISTICS:
            result._kind, result._length = "statistic", _STATISTICS[name]
        if name == "hist":
            return _histogram(result, *args, **kwargs)
        if name in ("bar", "barh") and args:
            result._length = len(args[0]) if hasattr(args[0], "__len__") and type(args[0]) is not str else 1
        if name in ("plot", "loglog", "semilogx", "semilogy", "step") and _is_one_line(args):
            result._length = 1
        return result

    def _save(self, target: Any) -> None:
        """Writes a picture of one pixel, as code may go on to read or delete the file."""
        if hasattr(target, "write"):
            target.write(_PIXEL)
        elif isinstance(target, str | os.PathLike):
            if len(self._saved) >= _SAVED_FILES and target not in self._saved:
                self._saved = set(filter(os.path.exists, self._saved))
            if len(self._saved) < _SAVED_FILES or target in self._saved:
                self._saved.add(target)
                with open(target, "wb") as file:
                    file.write(_PIXEL)

    def value(self, lazy: LazyObject) -> Any:
        """Computes a result with the real library."""
        if lazy._real is not _UNKNOWN or lazy._kind != "drawn":
            return lazy._evaluate()
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals is globals():
            frame = frame.f_back
        line = (frame.f_code, frame.f_lasti, lazy._name)
        if self._seconds > _REPLAY_SECONDS and line in self._earlier:
            return self._earlier[line]
        self._start()
        began = time.process_time()
        if self._figure_ended:
            self._figure_ended = False
            self._pyplot.close("all")
        while self._pending:
            with contextlib.suppress(Exception):
                self._pending.popleft()._evaluate()
        self._earlier[line] = lazy._evaluate()
        self._seconds += time.process_time() - began
        return lazy._real


def _subplots(
    result: LazyValue, with_figure: bool, nrows: int = 1, ncols: int = 1, squeeze: bool = True, **options: Any
) -> Any:
    made = result[1] if with_figure else result
    axes = np.empty((nrows, ncols), dtype=object)
    for index in range(axes.size):
        one = made._then(lambda real, index=index: np.ravel(real)[index])  # type: ignore[misc]
        axes[divmod(index, ncols)] = one._as_object()
    shaped = axes.squeeze()[()] if squeeze else axes
    return (result[0]._as_object(), shaped) if with_figure else shaped


def _histogram(
    result: LazyValue,
    x: Any = None,
    bins: Any = None,
    range: Any = None,
    density: bool = False,
    weights: Any = None,
    *args: Any,
    **options: Any,
) -> Any:
    """Counts one list of numbers with numpy, as matplotlib does. Anything else is left to the library."""
    if args or options.get("cumulative") or "data" in options or len(getattr(x, "shape", ())) > 1:
        return result
    try:
        values = np.asarray(x)
        if values.ndim != 1 or values.dtype.kind not in "fiu":
            return result
        span = (np.nanmin(values), np.nanmax(values)) if range is None else range
        counts, edges = np.histogram(values, 10 if bins is None else bins, span, density, weights)
    except (ValueError, TypeError):
        return result
    bars = result._then(operator.itemgetter(2), kind="drawn")
    bars._length = 1 if str(options.get("histtype")).startswith("step") else len(counts)
    return counts.astype(float), edges.astype(float), bars


def _is_one_line(args: tuple[Any, ...]) -> bool:
    data = [value for value in args if not isinstance(value, str)]
    if any(isinstance(value, LazyObject) for value in data):
        return False
    firsts = [value[0] if isinstance(value, list | tuple) and value else 0 for value in data]
    flat = all(getattr(value, "ndim", 1) < 2 for value in data) and all(map(np.isscalar, firsts))
    return flat and len(data) <= 2
