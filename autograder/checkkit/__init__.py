"""What checks are written with and run by. Handouts carry a copy, so it imports nothing above itself."""

from .compare import at_least, at_most, close, equal, frequencies, require, same_steps
from .proxy import keeps_arguments
from .shapes import array, integers, number, parts
from .tables import read_table
from .wire import Remote

__all__ = [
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
]
