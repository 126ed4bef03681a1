"""Draws one page of a student's PDF, or one of their pictures, in a process that may crash or hang.

Run as a script: the file comes on standard input, and a PNG or a count of pages goes to standard output.
"""

import contextlib
import io
import sys

WIDTH = 1400  # pixels
HEIGHT = 4000
MEMORY = 2 * 2**30
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")  # not EPS, for which Pillow starts Ghostscript


def main(task: str, page: str = "0") -> None:
    """Does one of the tasks `count`, `page` and `picture`."""
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows and macOS set no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    data = sys.stdin.buffer.read()
    if task == "picture":
        from PIL import Image, ImageOps

        picture = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=FORMATS)).convert("RGBA")
        picture.thumbnail((WIDTH, HEIGHT))
    else:
        import pypdfium2

        document = pypdfium2.PdfDocument(data)
        if task == "count":
            print(len(document))
            return
        width, height = document[int(page)].get_size()
        picture = document[int(page)].render(scale=min(WIDTH / width, HEIGHT / height)).to_pil()
    picture.save(sys.stdout.buffer, "PNG", compress_level=2)


if __name__ == "__main__":
    main(*sys.argv[1:])
