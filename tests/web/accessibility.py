import os
from pathlib import Path

AXE = os.environ.get("MLCOURSE_AXE")  # the path of axe-core's axe.min.js


def violations(page):
    """Lists what axe-core finds wrong with a page."""
    page.evaluate(Path(AXE).read_text())
    return [
        (page.url, one["id"], one["nodes"][0]["html"]) for one in page.evaluate("axe.run()")["violations"]
    ]
