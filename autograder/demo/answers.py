"""Synthetic written answers, so that the demo's class leaves something to mark."""

import io
import random

from ..course import Assignment
from ..course.guides import read_guides

_GIVING_UP = ("I ran out of time for this one.", "This follows from the formula in the handout.")
_TRAILING_OFF = ("", "", "I could not finish the last part.", "The rest follows in the same way.")


def sample_answers(assignment: Assignment, student: str) -> str:
    """Returns an `answers.md` in which each answer is some paragraphs of the model answer, or is none."""
    draw, sections = random.Random(student), []
    for name, guide in read_guides(assignment).items():
        paragraphs = [text for text in guide.model_answer.split("\n\n") if text.strip()]
        if paragraphs and draw.random() < 0.8:
            kept = [*paragraphs[: draw.randint(1, len(paragraphs))], draw.choice(_TRAILING_OFF)]
        else:
            kept = [draw.choice(("", *_GIVING_UP))]
        unwrapped = [
            text if text.startswith(("```", "|", "1.", "-")) else " ".join(text.split()) for text in kept
        ]
        sections += [f"## {assignment.heading(name)}", *unwrapped]
    return "\n\n".join(sections) + "\n"


def sample_pdf(assignment: Assignment) -> bytes:
    """Returns a page of answers as a PDF."""
    from matplotlib.figure import Figure

    page, file = Figure(figsize=(8.27, 11.69)), io.BytesIO()
    page.text(0.1, 0.92, "Written answers (a synthetic sample)", size=18, parse_math=False)
    for position, question in enumerate(assignment.written.values()):
        words = f"{question.title}\n{_GIVING_UP[position % 2]}"
        page.text(0.1, 0.84 - 0.09 * position, words, size=14, linespacing=1.8, parse_math=False)
    page.savefig(file, format="pdf", metadata={"CreationDate": None})
    return file.getvalue()
