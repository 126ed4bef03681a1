"""Numbers, dates and yes or no as people type them. A ValueError says what is wrong with the cell."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

_DATE_FIX = "Write it like 2027-03-14 23:59."
_YES = {"yes", "y", "true", "1", "x", "ex", "excused"}
_NO = {"no", "n", "false", "0"}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # as East Asian keyboards type them
_BLANK = {"", "n/a", "n.a.", "na", "#n/a", "<na>", "nan", "null", "none", "(blank)"}


def is_blank(text: str) -> bool:
    """Whether the cell stands for no value: nothing, dashes, or a word such as `n/a`."""
    return text.strip().strip("-\u2010\u2011\u2012\u2013\u2014\u2212").casefold() in _BLANK


def is_number(text: str) -> bool:
    """Whether the text is a number. It may have a decimal point or comma, and an exponent."""
    return bool(re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", text))


def number(text: str, most: float) -> float:
    """Reads a number from 0 to `most`, with a decimal point or comma."""
    text = text.translate(_FULL_WIDTH)
    if not is_number(text):
        raise ValueError("is not a number.")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) and float(text.replace(",", "")) <= most:
        raise ValueError("could hold a decimal comma or a thousands separator. Write it without the comma.")
    value = float(text.replace(",", "."))
    if not 0 <= value <= most:
        raise ValueError(f"is not between 0 and {most:g}.")
    return abs(value)


def yes(text: str) -> bool:
    """Reads yes or no."""
    if text.casefold() not in _YES | _NO:
        raise ValueError("is neither yes nor no.")
    return text.casefold() in _YES


def parse_datetime(text: str, zone: tzinfo, needs_time: bool = False) -> datetime:
    """Reads a time, in `zone` unless the text has an offset. A date alone means the end of that day."""
    own = {datetime(2027, month, 1, tzinfo=zone).tzname() for month in (1, 7)}

    def named_zone(name: str | None, offset: int | None) -> tzinfo:
        if offset is not None:
            return timezone(timedelta(seconds=offset)) if offset else UTC
        if name and name not in own:
            raise LookupError(name)
        return zone

    def read(default: datetime, dayfirst: bool = False) -> datetime:
        return parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=named_zone)

    if re.search(r"(UTC|GMT)\s*[+-]", text, re.IGNORECASE):  # dateutil reverses the sign, as POSIX does
        raise ValueError("has a time zone that is read two ways. Give the offset alone, like +02:00.")
    default = datetime(2000, 1, 1)
    try:
        value = read(default)
        other = read(datetime(2004, 3, 3, 1))  # differs in whatever the text leaves out
        swapped = value if re.match(r"\d{4}", text) else read(default, dayfirst=True)
    except LookupError:
        raise ValueError("names a time zone other than the course's. Give an offset, like +02:00.") from None
    except (ValueError, OverflowError):
        raise ValueError(f"is not a date. {_DATE_FIX}") from None
    if value.date() != other.date() or not 2000 <= value.year < 2200:
        raise ValueError(f"needs a year, a month and a day. {_DATE_FIX}")
    if value != swapped:
        raise ValueError(f"could be {value:%d %B %Y} or {swapped:%d %B %Y}. {_DATE_FIX}")
    if value.hour == other.hour:
        return value
    if needs_time:
        raise ValueError(f"has no time of day. {_DATE_FIX}")
    return value.replace(hour=23, minute=59, second=59)
