"""The fields of the staff's forms. What is wrong with one is a `CourseError`, which the page shows."""

import math
from datetime import datetime, tzinfo
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from ...errors import CourseError
from ...lms.sheets import cells

LONGEST_TEXT = 5_000  # characters in a comment, a reason or a rubric item


class Text(forms.CharField):
    """Words. If there are none and they are `needed`, that is the error."""

    def __init__(self, needed: str = "") -> None:
        too_long = f"That is longer than the limit of {LONGEST_TEXT:,} characters."
        messages = {"required": needed, "max_length": too_long}
        super().__init__(required=bool(needed), max_length=LONGEST_TEXT, error_messages=dict(messages))

    def to_python(self, value: Any) -> str:
        """Returns them with plain line ends."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Number(Text):
    """A number, which may have a decimal comma. `what` names it in an error."""

    def __init__(self, what: str) -> None:
        super().__init__(f"Give {what}.")
        self._what = what

    def clean(self, value: Any) -> float:
        """Returns it."""
        text = super().clean(value).replace("−", "-")
        if not cells.is_number(text) or not math.isfinite(number := float(text.replace(",", "."))):
            raise ValidationError(f"Give {self._what} as a number, not '{text[:40]}'.")
        return number


class DaysOrTime(Text):
    """A number of days, or a date in `zone`."""

    def __init__(self, zone: tzinfo, needs_time: bool) -> None:
        super().__init__("Give a number of days, or a date and time.")
        self._zone, self._needs_time = zone, needs_time

    def clean(self, value: Any) -> float | datetime:
        """Returns it."""
        text = super().clean(value)
        days = text.lower().removesuffix("s").removesuffix("day").removesuffix("d").strip()
        if cells.is_number(days):
            return float(days.replace(",", "."))
        try:
            return cells.parse_datetime(text, self._zone, self._needs_time)
        except ValueError as fault:
            raise ValidationError(f"'{text[:60]}' {fault}") from None


def read(request: HttpRequest, name: str, field: forms.Field) -> Any:
    """Returns one value of the form, or of the query for a page."""
    data = request.POST if request.method == "POST" else request.GET
    try:
        return field.clean(field.widget.value_from_datadict(data, request.FILES, name))
    except ValidationError as error:
        raise CourseError(error.messages[0]) from None


def text(request: HttpRequest, name: str, needed: str = "") -> str:
    """Returns a `Text` field."""
    return str(read(request, name, Text(needed)))


def number(request: HttpRequest, name: str, what: str) -> float:
    """Returns a `Number` field."""
    return float(read(request, name, Number(what)))


def whole(request: HttpRequest, name: str) -> int:
    """Returns a whole number that is not negative, or 0 if none is given."""
    return int(read(request, name, forms.IntegerField(required=False, min_value=0, max_value=2**53)) or 0)


def choice(request: HttpRequest, name: str, choices: tuple[str, ...], needed: str) -> str:
    """Returns one of `choices`. Anything else has the error `needed`."""
    messages: dict[str, Any] = {"required": needed, "invalid_choice": needed}
    return str(
        read(request, name, forms.ChoiceField(choices=[(c, c) for c in choices], error_messages=messages))
    )
