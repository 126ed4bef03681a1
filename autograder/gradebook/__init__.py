"""Final scores: the late policy, the roster, staff's adjustments, grades.csv and files for the LMS."""

from .grades import write_grades
from .late import late_penalty
from .lms.export import Exported, export
from .lms.pack import pack_feedback
from .policy import Policy
from .rows import Row

__all__ = ["Exported", "Policy", "Row", "export", "late_penalty", "pack_feedback", "write_grades"]
