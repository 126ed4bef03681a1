"""Final scores: the late policy, the roster, staff's adjustments, grades.csv and files for the LMS."""

from .grades import write_grades
from .late import late_penalty
from .pack import pack_feedback
from .policy import Policy
from .rows import Row
from .upload import Exported, export

__all__ = ["Exported", "Policy", "Row", "export", "late_penalty", "pack_feedback", "write_grades"]
