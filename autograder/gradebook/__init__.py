"""Final scores: the late policy, the roster, staff's decisions, grades.csv and files for the LMS."""

from .book import Conflict, Gradebook, Proposal
from .grades import write_grades
from .late import Lateness, late_penalty, lateness_notes
from .lms.export import Exported, export
from .lms.pack import pack_feedback
from .rows import Flag, Grade, QuestionGrade, Row
from .ways_in import open_gradebook

__all__ = [
    "Conflict",
    "Exported",
    "Flag",
    "Grade",
    "Gradebook",
    "Lateness",
    "Proposal",
    "QuestionGrade",
    "Row",
    "export",
    "late_penalty",
    "lateness_notes",
    "open_gradebook",
    "pack_feedback",
    "write_grades",
]
