"""What is found in one attempt: the code to grade and the answers to mark."""

from dataclasses import dataclass, field

from ..checkkit.protocol.rules import Code


@dataclass(frozen=True)
class Work:
    """What was found in an attempt. Without `code`, `problem` says why."""

    code: Code | None
    problem: str = ""
    written: str = ""  # the text of answers.md, or of what stands in for it
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # reasons for a TA to look although it was graded
    written_from: str = ""  # the path of the file that `written` was read from
    documents: list[str] = field(default_factory=list)  # paths of PDFs and the like that may hold answers
    candidates: list[str] = field(default_factory=list)  # paths that staff could choose as the module
