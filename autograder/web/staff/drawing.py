"""Reads a student's PDF or picture, in a confined process that may crash or hang.

The file comes on standard input, and a PNG or JSON goes to standard output.
"""

import io
import json
import sys
from typing import Any, NoReturn

from PIL import Image, ImageOps

WIDTH = 1400  # pixels
HEIGHT = 4000
MOST_PIXELS = 40_000_000  # to decode. A JPEG is decoded at down to an eighth of its width.
MOST_PAGES = 40
REFUSED = 3  # the exit code when the output says why nothing was drawn
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")  # not EPS, which needs Ghostscript
_SVG_PAGE = f"""
#set page(width: auto, height: auto, margin: 0pt)
#box(width: {WIDTH}pt, context {{
  let drawing = image.with(bytes(sys.inputs.svg), format: "svg")
  let size = measure(drawing())
  drawing(width: calc.min({WIDTH}pt, {HEIGHT}pt * (size.width / size.height)))
}})
"""


def main() -> None:
    """Does one task: `count`, `text`, `page TURNS NUMBER`, `picture TURNS` or `svg TURNS`."""
    task, *numbers = sys.argv[1:]
    data = sys.stdin.buffer.read()
    if task == "count":
        print(len(_pdf(data)))
    elif task == "text":
        document = _pdf(data)
        pages = range(min(len(document), MOST_PAGES))
        print(json.dumps([document[n].get_textpage().get_text_bounded()[:20_000] for n in pages]))
    else:
        turns, *page = map(int, numbers)
        picture = _page(data, *page) if task == "page" else _picture(_svg(data) if task == "svg" else data)
        picture.rotate(-90 * turns, expand=True).save(sys.stdout.buffer, "PNG", compress_level=2)


def _pdf(data: bytes) -> Any:
    import pypdfium2

    document = pypdfium2.PdfDocument(data)
    document.init_forms()  # or what was typed into a form is not drawn
    return document


def _page(data: bytes, number: int) -> Any:
    page = _pdf(data)[number]
    width, height = page.get_size()
    return page.render(scale=min(WIDTH / width, HEIGHT / height)).to_pil()


def _svg(data: bytes) -> Any:
    import typst

    source = {"svg": data.decode()}
    return typst.compile(
        _SVG_PAGE.encode(), format="png", ppi=72, sys_inputs=source, ignore_system_fonts=True
    )


def _picture(data: bytes) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = None  # ours is lower, and counts what is really decoded
    opened = Image.open(io.BytesIO(data), formats=_FORMATS)
    if opened.format == "TIFF" and getattr(opened, "is_animated", False):
        _refuse("has several pages, and can only be downloaded")
    opened.draft(None, (WIDTH, WIDTH))
    if opened.width * opened.height > MOST_PIXELS:
        _refuse(f"has more than the limit of {MOST_PIXELS // 10**6} million pixels")
    ImageOps.exif_transpose(opened, in_place=True)
    picture: Image.Image = opened
    if picture.mode.startswith("I;16"):  # a scanner's greys, which would all turn white
        picture = picture.convert("I").point(lambda value: value / 256).convert("L")
    if picture.mode not in ("L", "RGB", "RGBA"):
        picture = picture.convert("RGBA")
    picture.thumbnail((WIDTH, HEIGHT))
    return picture


def _refuse(reason: str) -> NoReturn:
    print(reason)
    sys.exit(REFUSED)
