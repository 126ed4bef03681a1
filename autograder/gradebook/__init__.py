"""Final scores: the late policy, the roster, staff's decisions, grades.csv and files for the LMS."""

from ..lms.pack import pack_feedback
from ..lms.sheets.export import Exported, export
from ..policy.grade import Flag, Grade, QuestionGrade, Row
from ..policy.late import Lateness, late_penalty, lateness_notes
from .book import Conflict, Gradebook, Proposal
from .grades import write_grades
from .sheet_import import open_gradebook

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
