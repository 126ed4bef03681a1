"""Students' PDFs and pictures, drawn afresh as PNG so that the browser never opens their own bytes."""

import subprocess
import sys
from collections import OrderedDict
from hashlib import sha256
from pathlib import Path
from threading import Lock, Semaphore

SECONDS = 20
MOST_PAGES = 40
_KEPT_BYTES = 200 * 2**20
_SCRIPT = Path(__file__).with_name("drawing.py")


class ImageRenderer:
    """Runs `drawing.py`, and remembers its latest results. Each method gives None for a damaged file."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[bytes, tuple[str, ...]], bytes] = OrderedDict()
        self._lock, self._turns = Lock(), Semaphore(2)

    def count_pages(self, pdf: bytes) -> int | None:
        """Counts the pages of a PDF."""
        return int(count) if (count := self._run(pdf, "count")) else None

    def page(self, pdf: bytes, number: int) -> bytes | None:
        """Draws a page of a PDF, counting from 0."""
        return self._run(pdf, "page", str(number)) or None

    def picture(self, data: bytes) -> bytes | None:
        """Draws a picture upright, and no wider than a page."""
        return self._run(data, "picture") or None

    def _run(self, data: bytes, *task: str) -> bytes:
        key = (sha256(data).digest(), task)
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        with self._turns:
            try:
                command = [sys.executable, "-P", str(_SCRIPT), *task]
                done = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS)
                drawn = b"" if done.returncode else done.stdout
            except subprocess.TimeoutExpired:
                drawn = b""
        with self._lock:
            self._kept[key] = drawn
            while sum(map(len, self._kept.values())) > _KEPT_BYTES:
                self._kept.popitem(last=False)
        return drawn
