"""A student's figure as data that a check can read."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..failure import Failure
from .display import show, tidy

if TYPE_CHECKING:
    from ..trusted.session import Function

_TEXTS = ("title", "xlabel", "ylabel", "xscale", "yscale")
_LISTS = ("xticks", "yticks", "legend")


@dataclass(frozen=True)
class PlotSeries:
    """A line, a set of points or a set of bars. A bar's `x` is its middle, and its `y` is its length."""

    kind: str  # "line", "points" or "bars"
    label: str
    x: NDArray[np.float64]
    y: NDArray[np.float64]


@dataclass(frozen=True)
class Panel:
    """One set of axes. The ticks and the legend are the texts shown. A scale is "linear" or "log"."""

    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    xlim: tuple[float, float]
    ylim: tuple[float, float]
    xticks: list[str]
    yticks: list[str]
    legend: list[str]
    marks: list[PlotSeries]
    images: list[NDArray[np.float64]]

    def lines(self, count: int | None = None) -> list[PlotSeries]:
        """Gives the lines in the order drawn, and fails unless there are `count`, if that is given."""
        return self._of_kind("line", "line(s)", count)

    def points(self, count: int | None = None) -> list[PlotSeries]:
        """Gives the sets of points, from `scatter` or from `plot` with no line, as `lines` does."""
        return self._of_kind("points", "set(s) of points", count)

    def bars(self, count: int | None = None) -> list[PlotSeries]:
        """Gives the sets of bars, from `bar`, `barh` or `hist`, as `lines` does."""
        return self._of_kind("bars", "set(s) of bars", count)

    def labelled(self, label: str) -> PlotSeries:
        """Gives the one mark whose label holds these words, in any letter case, or fails."""
        labels = [mark.label for mark in self.marks]
        if not any(labels) and len(self.legend) == len(labels):
            labels = self.legend  # as legend(["train", "test"]) pairs them
        exact = [mark for mark, own in zip(self.marks, labels) if label.casefold() == own.casefold()]
        found = exact or [mark for mark, own in zip(self.marks, labels) if label.casefold() in own.casefold()]
        if len(found) != 1:
            raise Failure(f"expected one thing labelled {label!r}, got the labels {show(labels)}.", labels)
        return found[0]

    def _of_kind(self, kind: str, noun: str, count: int | None) -> list[PlotSeries]:
        found = [mark for mark in self.marks if mark.kind == kind]
        if count not in (None, len(found)):
            raise Failure(f"expected {count} {noun} in the plot, got {len(found)}.", len(found), kind)
        return found


def plotted(function: "Function", /, *args: Any, **kwargs: Any) -> Panel:
    """Calls a function that draws one set of axes, and returns what it drew as a `Panel`.

    Args:
        function: The student's or the reference's function, in a question of `kind: plot`.
        *args: Its positional arguments.
        **kwargs: Its keyword arguments.

    Example:
        >>> def test_curve__shows_the_errors(student):
        ...     (line,) = plotted(student.draw_errors, [0.4, 0.2]).lines(1)
        ...     close(line.y, [0.4, 0.2], "the heights")
    """
    return plotted_panels(1, function, *args, **kwargs)[0]


def plotted_panels(count: int, function: "Function", /, *args: Any, **kwargs: Any) -> list[Panel]:
    """Calls a function that draws several sets of axes in one figure, and returns them in order.

    Args:
        count: How many sets of axes the figure must have.
        function: The student's or the reference's function, in a question of `kind: plot`.
        *args: Its positional arguments.
        **kwargs: Its keyword arguments.

    Example:
        >>> def test_curve__two_scales(student):
        ...     left, right = plotted_panels(2, student.draw_both, [0.4, 0.2])
        ...     equal((left.yscale, right.yscale), ("linear", "log"))
    """
    match function.ask("plot", args, kwargs):
        case [[], _]:
            raise Failure("Your function drew no plot. Draw with matplotlib, and do not clear the figure.")
        case [list(panels), _] if len(panels) == count:
            return [_panel(panel) for panel in panels]
        case [list(panels), _]:
            raise Failure(f"expected a figure with {count} set(s) of axes, got {len(panels)}.", len(panels))
    raise _unreadable()


def _panel(raw: Any) -> Panel:
    """The student's process made `raw`, so every part is checked."""
    try:
        texts: dict[str, Any] = {name: tidy(raw[name], 300) for name in _TEXTS}
        texts |= {name: [tidy(text, 300) for text in raw[name][:1000]] for name in _LISTS}
        marks = [
            PlotSeries(tidy(kind), tidy(label, 300), x=_floats(pairs)[:, 0], y=_floats(pairs)[:, 1])
            for kind, label, pairs in raw["marks"]
        ]
        return Panel(
            xlim=(float(raw["xlim"][0]), float(raw["xlim"][1])),
            ylim=(float(raw["ylim"][0]), float(raw["ylim"][1])),
            marks=marks,
            images=[_floats(image) for image in raw["images"][:1000]],
            **texts,
        )
    except (TypeError, ValueError, LookupError, OverflowError):
        raise _unreadable() from None


def _floats(values: Any) -> NDArray[np.float64]:
    if not (isinstance(values, np.ndarray) and values.dtype == float):
        raise TypeError
    return values


def _unreadable() -> Failure:
    return Failure("Your plot cannot be read.", "not data")
