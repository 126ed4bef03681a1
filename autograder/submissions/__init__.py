"""One attempt's files, to its code and its answers."""

from .code.work import read_work

__all__ = ["read_work"]
