"""The files of one attempt as a marker reads them: texts with their pictures, whatever they were saved as."""

import binascii
import json
import posixpath
import re
from base64 import b64decode, b64encode
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from bs4.dammit import UnicodeDammit

from ...submissions.files import names
from ...submissions.files.contents import Reader
from ...submissions.files.limits import Refusal
from .pandoc import convert

PICTURES = (".png", ".jpg", ".jpeg", ".jfif", ".gif", ".webp", ".avif", ".bmp", ".tif", ".tiff", ".svg")
_TEXTS = (".md", ".markdown", ".txt", ".rst", ".qmd", ".rmd")
_OFFICE = {".docx": "docx", ".odt": "odt", ".rtf": "rtf"}  # each with pandoc's name for it
_MARKUP = {".tex": "latex", ".html": "html", ".htm": "html"}
_LONGEST = 1_000_000
_EMBEDDED = re.compile(r"data:image/[\w.+-]{1,20};base64,([A-Za-z0-9+/=]+)")


@dataclass(frozen=True)
class Illustrated:
    """Markdown in which `embedded:0` stands for the first picture that the file itself holds, and so on."""

    text: str
    embedded: list[str]  # in base 64
    dropped: list[str] = field(default_factory=list)  # what the file has and `text` lacks, as phrases

    def picture(self, number: int) -> bytes:
        """Returns an embedded picture's bytes, or nothing if they are damaged or it has none."""
        try:
            return b64decode(self.embedded[number])
        except (IndexError, binascii.Error):
            return b""


def shown_as(path: str) -> str:
    """Says how a file is shown: as a `pdf`, a `picture` or a `text`. Any other can only be downloaded."""
    name = path.lower()
    if name.endswith(".pdf"):
        return "pdf"
    if name.endswith(PICTURES):
        return "picture"
    return "text" if names.kind(path) == "notebook" or name.endswith((*_TEXTS, *_OFFICE, *_MARKUP)) else ""


def read_text(path: str, data: bytes) -> Illustrated:
    """Reads a file that is shown as text. Raises `Refusal` if it is damaged."""
    suffix = posixpath.splitext(path.lower())[1]
    dropped: list[str] = []
    if suffix in _OFFICE:  # a notebook is the one format in which pandoc keeps the pictures too
        data, dropped = convert(data, _OFFICE[suffix], "ipynb-raw_html")
    elif suffix in _MARKUP:
        data, dropped = convert(data, _MARKUP[suffix], "gfm-raw_html")
    if suffix in _OFFICE or names.kind(path) == "notebook":
        text = _notebook_text(data, dropped)
    else:
        text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    shown = illustrated(text)
    if len(shown.text) > _LONGEST:
        dropped.append(f"all but its first {_LONGEST:,} characters")
    return replace(shown, text=shown.text[:_LONGEST], dropped=list(dict.fromkeys(dropped)))


def illustrated(text: str) -> Illustrated:
    """Takes the embedded pictures out of Markdown."""
    embedded: list[str] = []

    def take(found: re.Match[str]) -> str:
        embedded.append(found[1])
        return f"embedded:{len(embedded) - 1}"

    return Illustrated(names.storable(_EMBEDDED.sub(take, text)), embedded)


def find_picture(name: str, text_path: str, files: dict[str, Reader]) -> str | None:
    """Finds the handed-in picture that a text means: by its path from the text, or else by its name alone."""
    if re.match(r"(?i)(https?:)?//", name):
        return None
    name = unquote(name).replace("\\", "/")
    exact = posixpath.normpath(names.folder(text_path) + name)
    pictures = [path for path in files if shown_as(path) == "picture"]
    same_name = [path for path in pictures if names.base(path).lower() == names.base(name).lower()]
    marked_copy = [path for path in pictures if names.plain(path) == names.plain(name)]
    return exact if exact in pictures else next(iter(same_name + marked_copy), None)


def _notebook_text(data: bytes, dropped: list[str]) -> str:
    """Returns the text cells, and the pictures that the code cells drew. The rest is named in `dropped`."""
    try:
        return "\n\n".join(filter(None, (_cell_text(cell, dropped) for cell in json.loads(data)["cells"])))
    except (ValueError, RecursionError, KeyError, TypeError, AttributeError):
        raise Refusal("is not a notebook that can be read") from None


def _cell_text(cell: dict[str, Any], dropped: list[str]) -> str:
    if cell["cell_type"] == "code":
        pictures = [_picture_address(output.get("data", {})) for output in cell.get("outputs", [])]
        if "".join(cell.get("source", "")).strip():
            dropped.append("its code cells")
        if not all(pictures):
            dropped.append("output that is not a picture")
        return "\n\n".join(f"![A cell's output]({address})" for address in pictures if address)
    waiting = dict(cell.get("attachments") or {})
    if not all(map(_picture_address, waiting.values())):
        dropped.append("pictures of a kind that cannot be drawn here")

    def attached(found: re.Match[str]) -> str:
        return _picture_address(waiting.pop(unquote(found[1]), {})) or found[0]

    return re.sub(r"""attachment:([^)"'\n]+?)(?=[)"']| ")""", attached, "".join(cell["source"]).strip())


def _picture_address(bundle: dict[str, Any]) -> str:
    for kind in ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"):
        if content := "".join(bundle.get(kind, "")):
            if "<" in content:  # an output holds SVG as it is, and an attachment in base 64
                content = b64encode(content.encode("utf-8", "replace")).decode()
            return f"data:{kind};base64,{''.join(content.split())}"
    return ""
