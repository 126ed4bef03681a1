"""`python -m benchmarks.marking`: how long the app takes to save a mark and show the next answer."""

import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape
from http.cookiejar import CookieJar
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import click
import psutil

from autograder.services.outputs import write_outputs
from autograder.services.grade import Options, grade_class
from autograder.course import Assignment, Course
from autograder.demo.answers import sample_answers
from autograder.demo.submissions import zipped
from autograder.gradebook import Gradebook, Proposal, open_gradebook
from autograder.lms.downloads.records import Student
from autograder.policy.decisions import Mark
from autograder.policy.attempts import Attempt
from autograder.store.folder import Store

from .classes import write_class

_GRADED = 3  # submissions that are really graded; the class's results are copies of theirs
_MARKS = 60


def write_folder(assignment: Assignment, folder: Path, size: int) -> None:
    """Leaves `folder/out` with a class whose answers all differ, and all but the first question marked."""
    write_class(assignment, _GRADED, folder / "class")
    grade_class(assignment, folder / "class", folder / "graded", Options(search=False))
    records = [record for record in Store(folder / "graded").records() if record.work.code]
    book, attempts = Gradebook(assignment, folder / "out"), []
    for number in range(size):
        student, record = Student(f"s{number:05}", f"Sample {number}"), records[number % len(records)]
        text = re.sub(r"(?m)^## .*", rf"\g<0>\n\nAnswer {number}.", sample_answers(assignment, student.id))
        assert record.work.code
        archive = zipped({record.work.code.filename: record.work.code.source, "answers.md": text})
        attempts.append(Attempt(student, 1, {"work.zip": book.store.vault.put(archive)}, datetime.now(UTC)))
        work = replace(record.work, written=text, written_from="work.zip/answers.md")
        book.store.save(replace(record, student=student, work=work))
    book.ledger.keep(attempts)
    others = list(assignment.written)[1:]
    book.decide_all(Proposal(a.student.id, Mark(name, points=0)) for a in attempts for name in others)
    write_outputs(open_gradebook(assignment, folder / "out"))


class Browser:
    """Makes the requests that the app's script makes, against the address that it printed."""

    def __init__(self, address: str) -> None:
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        self.address = address
        self.page = ""
        self.show(address)
        self.post("/name", name="Benchmark")

    def show(self, address: str) -> None:
        """Fetches a page, following redirects."""
        with self._opener.open(urljoin(self.address, address)) as response:
            self.address, self.page = response.url, response.read().decode()

    def find(self, pattern: str) -> str:
        """Returns an attribute of the page."""
        return unescape(re.findall(pattern, self.page)[0])

    def post(self, address: str, **fields: str) -> None:
        """Sends a form, and waits for the server to confirm it."""
        fields |= {"form_token": self.find(r'data-token="(.*?)"'), "seen": self.find(r'data-seen="(.*?)"')}
        self._opener.open(urljoin(self.address, address), urlencode(fields).encode()).close()

    def mark_and_go_on(self) -> None:
        """Does what the keys `1` and `n` do: saves, shows the mark, and shows the next unmarked answer."""
        self.post(self.address, do="item 1", attempt="1")
        self.show(self.address)
        self.show(self.find(r'data-key="n" href="(.*?)"'))


def measure(assignment: Assignment, out: Path) -> list[str]:
    """Starts the app, marks answers, and returns the table's figures in milliseconds."""
    command = [sys.executable, "-m", "autograder", "serve", str(out), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            browser = Browser(server.stdout.readline().split()[-1])
            browser.show(f"/a/{assignment.id}/written/{next(iter(assignment.written))}/next")
            times, used = [], sum(psutil.Process(server.pid).cpu_times()[:2])
            for _ in range(_MARKS):
                start = time.perf_counter()
                browser.mark_and_go_on()
                times.append(time.perf_counter() - start)
            used = sum(psutil.Process(server.pid).cpu_times()[:2]) - used
        finally:
            server.kill()
    return [f"{1000 * value:.0f} ms" for value in (median(times), quantiles(times, n=20)[-1], used / _MARKS)]


@click.command()
@click.argument("id", default="pca")
@click.option("--size", type=click.IntRange(_MARKS + 1), default=1000, help="Students in the class.")
@click.option("--keep", type=click.Path(path_type=Path), help="Build the class here, or use the one there.")
def main(id: str, size: int, keep: Path | None) -> None:
    """Prints a Markdown table for saving a mark and showing the next answer."""
    assignment = Course.find().assignment(id)
    with tempfile.TemporaryDirectory() as temporary:
        folder = keep or Path(temporary)
        if not (folder / "out" / "grades.csv").exists():
            write_folder(assignment, folder, size)
        figures = measure(assignment, folder / "out")
    click.echo("| Students | Median | 95th percentile | Server's CPU time |\n|--:|--:|--:|--:|")
    click.echo(f"| {size:,} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
