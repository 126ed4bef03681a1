"""Markdown as a self-contained web page and as a PDF, with no TeX and no network."""

import subprocess
import tempfile
from pathlib import Path

import pypandoc
import typst

from ..errors import CourseError
from .sources import TEMPLATES, Files, lay_out

_FONT = "latinmodern-math.woff2"  # Browsers need one to draw large symbols, and many systems have none.


def typeset(markdown: str, figures: Files, course: str, origin: Path) -> tuple[bytes, bytes]:
    """The HTML and the PDF. `origin` is the file to name if the Markdown is at fault."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lay_out(figures | {_FONT: (TEMPLATES / _FONT).read_bytes()}, folder)

        def pandoc(template: str, mathematics: str, *options: str) -> bytes:
            command = [
                pypandoc.get_pandoc_path(),
                "--from=gfm+implicit_figures-emoji",
                f"--template={TEMPLATES / template}",
                f"--lua-filter={TEMPLATES / 'page.lua'}",
                f"--lua-filter={TEMPLATES / mathematics}",
                f"--metadata=course:{course}",
                "--fail-if-warnings",
                "--eol=lf",
            ]
            done = subprocess.run(
                [*command, *options], input=markdown.encode(), cwd=folder, capture_output=True
            )
            if done.returncode:
                raise CourseError(f"{origin} cannot be typeset:\n{done.stderr.decode(errors='replace')}")
            return done.stdout

        html = pandoc("page.html", "mathml.lua", "--to=html", "--embed-resources", "--toc", "--toc-depth=1")
        (folder / "page.typ").write_bytes(pandoc("page.typ", "symbols.lua", "--to=typst"))
        try:
            return html, typst.compile(str(folder / "page.typ"), ignore_system_fonts=True)
        except typst.TypstError as error:
            raise CourseError(f"{origin} cannot be typeset as a PDF: {error}") from None
