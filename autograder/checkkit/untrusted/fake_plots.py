"""Plots and progress bars do nothing during a check, so leaving one in costs no point and no time."""

from importlib.abc import Loader
from types import ModuleType
from typing import Any

import numpy as np

INERT_LIBRARIES = ("matplotlib", "mpl_toolkits", "seaborn", "tqdm")


class Inert:
    """Accepts any use. Wrapped round an iterable, as a progress bar is, it yields the items."""

    def __init__(self, items: Any = None) -> None:
        self._items = items

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _SPECIAL.get(name, self)

    def __call__(self, *args: Any, **kwargs: Any) -> "Inert":
        return self

    def __iter__(self) -> Any:
        return iter([self] if self._items is None else self._items)

    def __exit__(self, *error: object) -> None:
        return None

    __getitem__ = __setitem__ = __enter__ = __call__


def _subplots(nrows: int = 1, ncols: int = 1, squeeze: bool = True, **options: Any) -> tuple[Inert, Any]:
    axes = np.empty((nrows, ncols), dtype=object)
    axes.fill(Inert())
    return Inert(), axes.squeeze()[()] if squeeze else axes


_SPECIAL: dict[str, Any] = {
    "subplots": _subplots,
    "tqdm": lambda iterable=None, *args, **options: Inert(iterable),
    "trange": lambda *args, **options: Inert(range(*args)),
}


class InertLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = Inert().__getattr__
