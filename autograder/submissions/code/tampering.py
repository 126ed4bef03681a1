"""Finds code that could interfere with a count of its steps, by reading it on the grader's side."""

import re
import unicodedata

from ...checkkit.protocol.rules import Code
from ...course import Assignment
from ...course.stubs import solution_source

# Ways to the tracer, to other modules' state, to the grader's channel, or to code that is not in the file.
_REACHES_OUT = re.compile(
    r"""\b(
        [sg]ettrace\w* | setprofile\w* | monitoring | _getframe | currentframe | f_trace\w* | f_back
        | (tb|gi|cr|ag)_frame
        | sys\s*\.\s*modules | __(globals|builtins|dict|code|closure|subclasses|import|getattribute)__
        | attrgetter | methodcaller | count_steps | _thread | ctypes\w* | importlib | runpy | marshal
        | os\s*\.\s*(write|fdopen|dup2?) | (?<!\.)(exec|eval|[sg]etattr|vars|globals)(?=\s*[(,)\n])
        | (import[ ]([\w. ]{1,40},[ ]*){0,9}|from[ ])
          (gc|inspect|builtins|pickle|mock|modules|autograder|checkkit)
    )\b""",
    re.VERBOSE,
)


def tampering_flags(code: Code, assignment: Assignment) -> list[str]:
    """Asks staff to look if a question counts steps, and the code reaches further than the solution does."""
    counted = [name for name, question in assignment.questions.items() if question.kind == "vectorised"]
    if not counted:
        return []
    found = _reaches("\n".join([code.source, *code.helpers.values()])) - _reaches(solution_source(assignment))
    if not found:
        return []
    return [
        f"The code uses {', '.join(sorted(found)[:5])}, which could hide a loop from the count of its steps. "
        f"Check by eye that {', '.join(counted)} has none."
    ]


def _reaches(source: str) -> set[str]:
    return {
        " ".join(match[1].split()) for match in _REACHES_OUT.finditer(unicodedata.normalize("NFKC", source))
    }
