"""What checks are written with and run by. Handouts carry a copy, so it imports nothing above itself."""

from .authoring.arguments import keeps_arguments
from .authoring.compare import at_least, at_most, close, equal, frequencies, require, same_steps
from .authoring.shapes import array, integers, number, parts
from .authoring.tables import read_table
from .authoring.weights import weight
from .failure import Failure
from .protocol.wire import Remote

__all__ = [
    "Failure",
    "Remote",
    "array",
    "at_least",
    "at_most",
    "close",
    "equal",
    "frequencies",
    "integers",
    "keeps_arguments",
    "number",
    "parts",
    "read_table",
    "require",
    "same_steps",
    "weight",
]
