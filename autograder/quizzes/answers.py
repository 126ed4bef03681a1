"""Reads the numbers that a student typed. The text is matched against patterns, and never evaluated."""

import re
import unicodedata

LONGEST = 200  # characters

_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_NUMBER = re.compile(rf"([-+]?{_DECIMAL})(?:/([-+]?{_DECIMAL}))?(%?)")
_LABEL = re.compile(r"(?:[^\W\d]\w{0,15} ?)?[=≈] ?")  # as in "m = 12"
_SIGNS = str.maketrans(dict.fromkeys("−–—‐‑", "-") | dict.fromkeys("⁄∕÷", "/"))
_BRACKETS = ("()", "[]", "{}")
_HOW = "Type a number such as -0.75, or a fraction such as -3/4, with the arithmetic done."


class Unreadable(ValueError):
    """The text is no answer, right or wrong. The message tells the student what to type."""


def read_numbers(text: str, size: int | None) -> tuple[float, ...]:
    """Reads `size` numbers or fractions, or any count of them if it is None. Raises `Unreadable`.

    >>> read_numbers("(1/2, −3)", 2)
    (0.5, -3.0)
    """
    if len(text) > LONGEST:
        raise Unreadable(f"An answer has at most {LONGEST} characters.")
    body = _bare(text)
    if size == 1 and re.fullmatch(r"[-+]?[0-9]+,[0-9]+%?", body):
        if re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}%?", body):
            raise Unreadable("That comma could mark thousands or decimals. Leave it out, or use a point.")
        body = body.replace(",", ".")
    parts = _parts(body)
    numbers = tuple(map(_number, parts))
    if size is not None and len(numbers) != size:
        raise Unreadable(f"Give one number. {_HOW}" if size == 1 else f"Give {size} numbers, between commas.")
    return numbers


def _bare(text: str) -> str:
    """Returns the text with plain signs and spaces, and without a label or outer brackets."""
    # Normalising would join a raised or fractional digit to the one before: 2² to 22, and 1½ to 11/2.
    if any(unicodedata.decomposition(c).startswith(("<super>", "<sub>")) for c in text):
        raise Unreadable(_HOW)
    if re.search(r"[\d.]\s*[¼-¾⅐-⅞]|[¼-¾⅐-⅞][\d.]", text):
        raise Unreadable("Write a mixed number as one fraction, such as 3/2, or as a decimal.")
    body = " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).split())
    if label := _LABEL.match(body):
        body = body[label.end() :]
    if body[:1] + body[-1:] in _BRACKETS:
        body = body[1:-1].strip().removesuffix(",")
    elif not body:
        raise Unreadable(_HOW)
    body = re.sub(r"(^|[,;] ?)([-+]) ", r"\1\2", body)
    return re.sub(r" ?/ ?", "/", body).replace(" %", "%")


def _parts(body: str) -> list[str]:
    if ";" in body:
        return [part.strip().replace(",", ".") for part in body.split(";")]
    return [part.strip() for part in body.split(",")] if "," in body else body.split()


def _number(text: str) -> float:
    if not (found := _NUMBER.fullmatch(text)):
        raise Unreadable(_HOW)
    if (below := float(found[2] or 1)) == 0:
        raise Unreadable("A fraction cannot have 0 below the line.")
    return float(found[1]) / below / (100 if found[3] else 1)
