"""Questions that mark themselves: problems to work by hand, and questions on a student's own code."""

from .pictures import plane
from .problems import Question, integers, pick, problem, require, shares, table

__all__ = ["Question", "integers", "pick", "plane", "problem", "require", "shares", "table"]
