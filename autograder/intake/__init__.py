"""From an LMS download to each student's code."""

from .code.work import read_work
from .lms.download import discover

__all__ = ["discover", "read_work"]
