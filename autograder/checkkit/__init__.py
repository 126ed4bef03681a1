"""What checks are written with and run by. Handouts carry a copy, so it imports nothing above itself."""

from .authoring.arguments import keeps_arguments, vectorised
from .authoring.compare import at_least, at_most, close, equal, frequencies, require, same_steps
from .authoring.frames import frame, series
from .authoring.plots import plotted, plotted_panels
from .authoring.shapes import array, choice, integers, number, parts
from .authoring.tables import read_frame, read_table
from .authoring.weights import points, weight
from .failure import Failure
from .protocol.handles import Remote

__all__ = [
    "Failure",
    "Remote",
    "array",
    "at_least",
    "at_most",
    "choice",
    "close",
    "equal",
    "frame",
    "frequencies",
    "integers",
    "keeps_arguments",
    "number",
    "parts",
    "plotted",
    "plotted_panels",
    "points",
    "read_frame",
    "read_table",
    "require",
    "same_steps",
    "series",
    "vectorised",
    "weight",
]
