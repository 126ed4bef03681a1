import io
import json
import zipfile
from itertools import count

import pytest

from autograder.course.stubs import make_stub
from autograder.lms.downloads.download import discover
from autograder.submissions import read_work


@pytest.fixture(scope="session")
def stub(toy):
    return make_stub(toy)


@pytest.fixture(scope="session")
def wrong(right):
    return right.replace("/ len(X)", "/ (len(X) - 1)")


@pytest.fixture(scope="session")
def zipped():
    """A zip's bytes, from names or ZipInfos and their contents."""

    def build(files, method=zipfile.ZIP_DEFLATED):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name) if isinstance(name, str) else name, content, method)
        return buffer.getvalue()

    return build


@pytest.fixture(scope="session")
def notebook():
    def build(*cells):
        code = [{"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells]
        return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Title"}, *code], "nbformat": 4})

    return build


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Writes files into a new folder called `handed`."""
    root, numbers = tmp_path_factory.mktemp("intake"), count()

    def write(files):
        top = root / str(next(numbers)) / "handed"
        top.mkdir(parents=True)
        for name, content in files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return top

    return write


@pytest.fixture(scope="session")
def read(folder, toy):
    """Reads one student's files, or their folder, as the Gradescope bundle does."""

    def run(files, assignment=toy):
        top = folder(files) if isinstance(files, dict) else files
        return read_work({path.name: path for path in top.iterdir()}, assignment)

    return run


@pytest.fixture(params=["unpacked", "zipped", "zipped in a folder"])
def download(request, folder, zipped, toy):
    """Discovers a download in each of the forms that a TA may have it in."""

    def run(files, assignment=toy):
        if request.param == "unpacked":
            path = folder(files)
        else:
            prefix = "export/" * (request.param != "zipped")
            path = folder({"all.zip": zipped({prefix + n: c for n, c in files.items()})}) / "all.zip"
        return discover(path, assignment, path.parent / "scratch")

    return run


@pytest.fixture(scope="session")
def sources(toy):
    """Each student's module text, or None."""
    return lambda found: {
        entry.student.id: (code := read_work(entry.files, toy).code) and code.source
        for entry in found.entries
    }
