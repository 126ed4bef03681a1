"""Calls a function that draws with matplotlib, and reads the figure as plain data and as a picture."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

MAX_PICTURE_BYTES = 300_000
_PICTURE_PIXELS = (720, 360)  # the longer side: the second is for a picture that does not compress


def draw(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """Returns each panel of the figure that the call drew, and the PNG as an array of bytes.

    That is the figure or axes returned, or else the last figure made, even if it was shown or closed.
    """
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot
    from matplotlib.figure import Figure

    made: list[Figure] = []
    plain_init = Figure.__init__

    def noting_init(figure: Figure, *details: Any, **options: Any) -> None:
        made.append(figure)
        plain_init(figure, *details, **options)

    pyplot.close("all")
    Figure.__init__ = noting_init  # type: ignore[assignment]
    try:
        with warnings.catch_warnings(action="ignore"):
            returned = getattr(function(*args, **kwargs), "figure", None)
            drawn = [figure for figure in [*made, returned] if isinstance(figure, Figure) and figure.axes]
            used = [figure for figure in drawn if any(axes.has_data() for axes in figure.axes)] or drawn
            if not used:
                return [[], np.zeros(0, np.uint8)]
            png = picture(used[-1])  # first, as drawing settles the limits and the ticks
            return [[_panel(axes) for axes in used[-1].axes if axes.get_label() != "<colorbar>"], png]
    finally:
        Figure.__init__ = plain_init  # type: ignore[method-assign]
        pyplot.close("all")


def picture(figure: Any) -> Any:
    """Gives the bytes of a PNG as an array, which is empty if the picture is too large to keep."""
    for pixels in _PICTURE_PIXELS:
        figure.savefig(buffer := io.BytesIO(), format="png", dpi=pixels / max(figure.get_size_inches()))
        if buffer.tell() <= MAX_PICTURE_BYTES:
            return np.frombuffer(buffer.getvalue(), np.uint8)
    return np.zeros(0, np.uint8)


def _panel(axes: Any) -> dict[str, Any]:
    figure = axes.figure
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    legends = [legend for legend in [axes.get_legend(), *figure.legends] if legend]
    return {
        "title": next(filter(None, titles), figure.get_suptitle()),
        "xlabel": axes.get_xlabel() or figure.get_supxlabel(),
        "ylabel": axes.get_ylabel() or figure.get_supylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xlim": axes.get_xlim(),
        "ylim": axes.get_ylim(),
        "xticks": [label.get_text() for label in axes.get_xticklabels()],
        "yticks": [label.get_text() for label in axes.get_yticklabels()],
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "marks": _marks(axes),
        "images": _images(axes),
    }


def _marks(axes: Any) -> list[list[Any]]:
    """Lists each line, set of points and set of bars as its kind, its label and its (x, y) pairs."""
    from matplotlib.collections import PathCollection
    from matplotlib.container import BarContainer

    found = []
    for line in axes.get_lines():
        found.append(("points" if line.get_linestyle() == "None" else "line", line, line.get_xydata()))
    for points in axes.collections:
        if isinstance(points, PathCollection):
            found.append(("points", points, points.get_offsets()))
    for bars in axes.containers:
        if isinstance(bars, BarContainer):
            if bars.orientation == "horizontal":
                pairs = [(bar.get_center()[1], bar.get_width()) for bar in bars]
            else:
                pairs = [(bar.get_center()[0], bar.get_height()) for bar in bars]
            found.append(("bars", bars[0] if bars and not _label(bars) else bars, pairs))
    return [
        [kind, _label(artist), _floats(pairs).reshape(-1, 2)]
        for kind, artist, pairs in found
        if getattr(artist, "get_visible", lambda: True)()
    ]


def _images(axes: Any) -> list[Any]:
    from matplotlib.collections import QuadMesh

    meshes = [mesh for mesh in axes.collections if isinstance(mesh, QuadMesh)]
    return [_floats(image.get_array()) for image in [*axes.get_images(), *meshes]]


def _floats(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)


def _label(artist: Any) -> str:
    label = str(artist.get_label() or "")
    return "" if label.startswith("_") else label
