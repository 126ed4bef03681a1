"""Final scores: the late policy, the roster, staff's adjustments, grades.csv and files for the LMS."""

from .grades import write_grades
from .late import late_penalty
from .policy import Policy
from .rows import Row

__all__ = ["Policy", "Row", "late_penalty", "write_grades"]
