"""Syntax that the course's Python lacks, refused in the same words whichever Python is running."""

import io
import re
import sys
import tokenize

TOO_NEW = "which grades this course, cannot read"

_GENERIC = re.compile(r"\s*(type\s+\w+\s*[\[=]|(def|class)\s+\w+\s*\[)")
_OLD_F_STRING_ERROR = re.compile(r"f-string(: unmatched|: expecting '}'| expression part cannot include)")
_F_STRING_ADVICE = "Inside its braces, use the other kind of quotes, and no backslash, comment or line break"


def reword(error: SyntaxError, text: str, python: tuple[int, int]) -> SyntaxError:
    """Says so when the cause of `error` is syntax from a later Python."""
    line = "".join(text.split("\n")[(error.lineno or 1) - 1 :][:1])
    if python < (3, 12) and _GENERIC.match(line):
        return _refusal(python, "type parameters or a `type` statement. Remove them", error.lineno)
    open_field = "unterminated string" in error.msg and re.search(r"""\b[fF]["'].*\{[^}]*$""", line[-300:])
    if sys.version_info < (3, 12) and (_OLD_F_STRING_ERROR.match(error.msg) or open_field):
        return _refusal(python, f"this f-string. {_F_STRING_ADVICE}", error.lineno)
    return error


def refuse_newer_f_strings(text: str, python: tuple[int, int]) -> None:
    """Raises `SyntaxError` at an f-string that only Python 3.12 and later read, which `ast` lets through."""
    if python >= (3, 12) or sys.version_info < (3, 12):
        return
    open_quotes: list[str] = []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        if kind == "FSTRING_END":
            open_quotes.pop()
        elif open_quotes:
            # The plain text of an f-string is inside the braces of all but that one.
            around = open_quotes[:-1] if kind == "FSTRING_MIDDLE" else open_quotes
            breaks_line = "\n" in token.string and any(len(quote) == 1 for quote in around)
            repeats_quote = any(quote in token.string for quote in around)
            if kind == "COMMENT" or breaks_line or repeats_quote or (around and "\\" in token.string):
                raise _refusal(python, f"this f-string. {_F_STRING_ADVICE}", token.start[0])
        if kind == "FSTRING_START":
            open_quotes.append(token.string.lstrip("fFrR"))


def _refusal(python: tuple[int, int], what: str, line: int | None) -> SyntaxError:
    error = SyntaxError(f"Python {python[0]}.{python[1]}, {TOO_NEW} {what}")
    error.lineno = line
    return error
