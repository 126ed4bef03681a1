"""Progress bars and displays that show nothing, so leaving one in costs no point and next to no time."""

import sys
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from .hooks import do_nothing, when_imported

# The grader does not install these. They only show things, so anything done with them is accepted.
INERT_LIBRARIES = ("IPython", "ipdb", "ipywidgets", "plotly", "seaborn")

_BAR_FRONT_ENDS = ("auto", "autonotebook", "gui", "notebook", "rich", "tk")


class Inert:
    """Accepts any use, and gives itself back."""

    __all__ = ("HTML", "Image", "Latex", "Markdown", "Math", "clear_output")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name == "get_ipython":
            return do_nothing
        return _palette if name.endswith("_palette") and name != "set_palette" else self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Accepts any arguments, and does nothing."""
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter([self])

    def __format__(self, specification: str) -> str:
        return "(not shown)"

    __exit__ = do_nothing
    __getitem__ = __setitem__ = __enter__ = __add__ = __radd__ = __call__


def _palette(palette: Any = None, n_colors: Any = None, *args: Any, **options: Any) -> Any:
    count = next((value for value in (n_colors, palette) if hasattr(value, "__index__")), 10)
    return Inert() if options.get("as_cmap") else [(0.5, 0.5, 0.5)] * count


def _silence_bars(package: Any) -> None:
    bar = package.tqdm
    bar.monitor_interval = 0
    bar.set_lock(threading.RLock())
    bar.display = bar.refresh = bar.clear = do_nothing
    start = bar.__init__

    def start_silently(self: Any, *args: Any, display: Any = None, **options: Any) -> None:
        start(self, *args, **options | {"file": Inert(), "ncols": 80, "nrows": 20, "gui": False})

    bar.__init__ = start_silently
    vars(package).update(tqdm_notebook=bar, tqdm_gui=bar, tnrange=package.trange, tgrange=package.trange)
    for name in _BAR_FRONT_ENDS:
        setattr(package, name, sys.modules.setdefault(f"tqdm.{name}", package))


def _never_wait(pyplot: ModuleType) -> None:
    vars(pyplot).update(show=do_nothing, pause=do_nothing, waitforbuttonpress=do_nothing)


def _keep_back_end(matplotlib: Any) -> None:
    matplotlib.rcParams["backend"] = "agg"
    matplotlib.use = do_nothing


def silence_libraries() -> None:
    """Has the real tqdm and matplotlib show nothing and wait for nobody, once they are imported."""
    when_imported("tqdm", _silence_bars)
    when_imported("matplotlib", _keep_back_end)
    when_imported("matplotlib.pyplot", _never_wait)
