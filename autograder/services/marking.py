"""Reads what the marking pages list for a whole class."""

from django.db.models.functions import Left

from ..db import models
from .gradebook import Gradebook

_BEGINNING = 200  # characters


def beginnings(book: Gradebook, question: str) -> dict[int, str]:
    """Returns how each answer to a question begins, by its attempt's id."""
    book.term.database.activate()
    answers = models.Answer.objects.filter(attempt__submitter__assignment=book.row, question=question)
    return dict(answers.values_list("attempt_id", Left("text", _BEGINNING)))
