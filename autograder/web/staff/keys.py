"""What stands for a student in an address."""

import hashlib
from functools import cache

from django.http import Http404
from django.urls.converters import StringConverter

from ...services.gradebook import Gradebook


class KeyConverter(StringConverter):
    """Matches a key, and never a word such as `next` in its place."""

    regex = "[0-9a-f]{12}"


@cache
def key_of(student: str) -> str:
    """Returns a student's key. It hides their id, and is safe whatever the id is."""
    return hashlib.sha256(student.encode("utf-8", "replace")).hexdigest()[:12]


def student_for(book: Gradebook, key: str) -> str:
    """Returns the id of the student with a key, or ends the request."""
    for student in book.submitters:
        if key_of(student) == key:
            return student
    raise Http404
