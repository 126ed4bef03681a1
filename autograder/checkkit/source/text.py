"""A Python file's bytes as text, and its lines as the student knows them."""

import codecs
import io
import re
import tokenize
from importlib.util import decode_source

FILE_BYTES = 1 << 20
CODE_BYTES = 4 << 20  # all of one student's code together
TOO_MUCH_CODE = f"has more code than the limit of {CODE_BYTES >> 20} MB"

_CELL = re.compile(r"# %% cell (\d+)")


class NotPython(Exception):
    """Why a file was not read: the rest of a sentence that starts with its name."""


def decode(data: bytes) -> str:
    """Reads a module as Python does, with Unix line ends, or raises `NotPython`."""
    if len(data) > FILE_BYTES:
        raise NotPython(f"is larger than the limit of {FILE_BYTES >> 20} MB")
    if data.startswith(b"{\\rtf"):
        raise NotPython("is rich text (RTF), as TextEdit and WordPad save it. Save it as plain text")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        if codecs.lookup(encoding).name in ("punycode", "idna"):  # these take quadratic time
            raise LookupError(f"{encoding} is an encoding for host names")
        text = decode_source(data)
        if "\0" in text:
            raise ValueError("it holds null bytes")
    except (SyntaxError, ValueError, LookupError) as error:
        cause = error.__context__ if isinstance(error.__context__, UnicodeError) else error
        raise NotPython(f"is not text that Python can read ({str(cause)[:200]}). Save it as UTF-8") from None
    return text.encode("utf-8", "replace").decode()


def place(path: str, source: str, line: int) -> str:
    """Names a line: `pca.py, line 7`, or for a notebook's code, `pca.ipynb, cell 3, line 2`."""
    if ".ipynb" in path.lower() or re.match(r"(# %% answers \w+\n)?# %% cell \d+\n", source):
        for above, text in enumerate(reversed(source.split("\n")[:line])):
            if cell := _CELL.fullmatch(text):
                return f"{path}, cell {cell[1]}, line {max(above, 1)}"
    return f"{path}, line {line}"
