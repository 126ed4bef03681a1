"""How far the marking has got, who does what, and how the markers compare."""

import re

from flask import Response, abort, render_template

from ....gradebook import Proposal
from ....policy.decisions import CLASS
from ..access import tidy_name
from ..answers import BLANK, QuestionAnswers, piles
from ..web import Tab, assignment_page, desk, form_text, record, reply
from .flags import count_flags
from .home import is_on

page = assignment_page("progress")
TAB = Tab("Marking", "progress.overview")


def pile_for(question: str) -> QuestionAnswers:
    """Returns the answers to the question in an address, or ends the request."""
    return QuestionAnswers(desk(), question) if question in desk().assignment.written else abort(404)


@page.get("/")
def overview() -> str:
    """Shows each written question's progress, and each marker's mean."""
    return render_template("overview.html", piles=piles(desk()), flags=count_flags(desk()))


@page.get("/written/<question>")
def question(question: str) -> str:
    """Lists one question's answers. Marking ends here, with the way on to the next question."""
    pile = pile_for(question)
    others = [other for other in piles(desk()) if other.question != question]
    return render_template("question.html", pile=pile, others=others, hidden=is_on("hide_names"), blank=BLANK)


@page.post("/written/<question>/divide")
def divide(question: str) -> Response:
    """Deals a question's unmarked answers out among the markers named."""
    names = [name for text in re.split(r"[,;\n]", form_text("markers")) if (name := tidy_name(text))]
    markers = list({name.casefold(): name for name in names}.values())
    decisions = record([Proposal(CLASS, pile_for(question).division(markers))])
    done = f"The unmarked answers go to {', '.join(markers)}." if markers else "The work is not divided."
    return reply(f"Saved. {done}", decisions)
