"""From an LMS download to each student's code."""

from .download import discover
from .work import read_work

__all__ = ["discover", "read_work"]
