"""Students' PDFs and pictures, drawn afresh as PNG so that the browser never opens their own bytes."""

import json
from collections import OrderedDict
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from threading import Lock, Semaphore

from ...sandbox.tools import Tool, run_tool
from ...submissions.files.limits import Refusal
from . import drawing
from .drawing import MOST_PAGES as MOST_PAGES

_KEPT_BYTES = 200 * 2**20
_FONTS = [Path("/usr/share/fonts"), Path("/Library/Fonts")]  # for a PDF that does not carry its own
_PDFS = Tool(drawing.__name__, ["pypdfium2"], readable=_FONTS)
_TOOLS = {"picture": Tool(drawing.__name__), "svg": Tool(drawing.__name__, ["typst"])}
_PAGE_MARK = 0xF0000  # the first of the characters for private use


class ImageRenderer:
    """Runs `drawing.py` confined, and remembers its latest results.

    Each method gives None for a damaged file, and raises `Refusal` for one past a limit or if this machine
    cannot confine. `turns` are quarter turns clockwise.
    """

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[bytes, tuple[str, ...]], bytes] = OrderedDict()
        self._lock, self._turns = Lock(), Semaphore(2)

    def count_pages(self, pdf: bytes) -> int | None:
        """Counts the pages of a PDF."""
        return int(count) if (count := self._run(pdf, "count")) else None

    def page(self, pdf: bytes, number: int, turns: int = 0) -> bytes | None:
        """Draws a page of a PDF, counting from 0."""
        return self._run(pdf, "page", str(turns % 4), str(number)) or None

    def picture(self, data: bytes, turns: int = 0) -> bytes | None:
        """Draws a picture or an SVG drawing as its camera says is upright, and no wider than a page."""
        is_xml = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
        return self._run(data, "svg" if is_xml else "picture", str(turns % 4)) or None

    def question_pages(self, pdf: bytes, split: Callable[[str], Mapping[str, str]]) -> dict[str, list[int]]:
        """Finds each question's pages, from its heading to the next. `split` cuts a text by question.

        A page with no text, such as a scan, is in no list, and neither is one past `MOST_PAGES`.
        """
        marks = [chr(_PAGE_MARK + number) for number in range(MOST_PAGES)]
        pages = json.loads(self._run(pdf, "text") or b"[]")
        lines = [
            (line, mark) for text, mark in zip(pages, marks) for line in text.splitlines() if line.strip()
        ]
        parts = split("".join(f"{line}\n{mark}\n" for line, mark in lines))
        return {name: [n for n, mark in enumerate(marks) if mark in part] for name, part in parts.items()}

    def _run(self, data: bytes, *task: str) -> bytes:
        key = (sha256(data).digest(), task)
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        with self._turns:
            done = run_tool(_TOOLS.get(task[0], _PDFS), task, data)
        if done.returncode == drawing.REFUSED:
            raise Refusal(done.stdout[:200].decode(errors="replace").strip())
        drawn = b"" if done.returncode else done.stdout
        with self._lock:
            self._kept[key] = drawn
            while sum(map(len, self._kept.values())) > _KEPT_BYTES:
                self._kept.popitem(last=False)
        return drawn
