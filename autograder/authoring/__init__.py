"""What students get: handouts, and the generated files that a course commits."""

from .generated import refresh, stale
from .handout import build_handout

__all__ = ["build_handout", "refresh", "stale"]
