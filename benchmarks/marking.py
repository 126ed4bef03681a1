"""`python -m benchmarks.marking`: how long the app takes to mark and go on, and to regrade."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from html import unescape
from http.cookiejar import CookieJar
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import click
import psutil

from autograder.course import Assignment, Course
from autograder.course.stubs import solution_source
from autograder.demo.answers import sample_answers
from autograder.files import write_atomic
from autograder.lms.downloads.records import Download, Entry, Student
from autograder.policy.decisions import Mark
from autograder.services.decide import Proposal, decide_all
from autograder.services.hand_in import store_download, take_in
from autograder.services.opening import add_assignment, start_term
from autograder.services.results import pending, save_results

from .term import graded_work

_MARKS, _REGRADES = 60, 8


def write_term(assignment: Assignment, folder: Path, size: int) -> None:
    """Leaves `folder/term` with a class whose answers all differ, and all but the first question marked."""
    graded, entries, results = graded_work(assignment, folder, 1), [], {}
    book = add_assignment(start_term(folder / "term", assignment.course), assignment.id, assignment.id)
    for number in range(size):
        student = Student(f"s{number:05}", f"Sample {number}")
        code, results[student.id] = graded[number % len(graded)]
        text = re.sub(r"(?m)^## .*", rf"\g<0>\n\nAnswer {number}.", sample_answers(assignment, student.id))
        write_atomic(answers := folder / "answers" / f"{student.id}.md", text)
        entries.append(Entry(student, {code.name: code, "answers.md": answers}))
    download = Download("folder", entries, {})
    take_in(book, download, store_download(book, download), None)
    waiting = [pending(book, inputs) for inputs in book.all_inputs().values()]
    save_results(book, [(one, results[one.student], "") for one in waiting if one])
    others = list(assignment.written)[1:]
    decide_all(book, [Proposal(id, Mark(name, points=0)) for id in results for name in others])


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
        fields |= {
            "csrfmiddlewaretoken": self.find(r'data-token="(.*?)"'),
            "seen": self.find(r'data-seen="(.*?)"'),
        }
        self._opener.open(urljoin(self.address, address), urlencode(fields).encode()).close()

    def mark_and_go_on(self) -> None:
        """Does what the keys `1` and `n` do: saves, shows the mark, and shows the next unmarked answer."""
        self.post(self.address, do="item 1", attempt="1")
        self.show(self.address)
        self.show(self.find(r'data-key="n" href="(.*?)"'))


def timed(server: psutil.Process, action: Callable[[int], None], count: int) -> str:
    """Returns an action's median and longest time, and the CPU time of the server and its graders."""

    def used() -> float:
        return float(sum(sum(p.cpu_times()[:4]) for p in (server, *server.children(recursive=True))))

    times, before = [], used()
    for number in range(count):
        start = time.perf_counter()
        action(number)
        times.append(time.perf_counter() - start)
    return " | ".join(f"{1000 * t:.0f} ms" for t in (median(times), max(times), (used() - before) / count))


def measure(assignment: Assignment, term: Path) -> None:
    """Starts the app, and prints a row for marking answers and one for grading corrected copies."""
    command = [sys.executable, "-m", "autograder", "serve", str(term), "--port", "0", "--jobs", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            browser = Browser(server.stdout.readline().split()[-1])
            process = psutil.Process(server.pid)
            browser.show(f"/a/{assignment.id}/written/{next(iter(assignment.written))}/next")
            click.echo(f"| Mark and next | {timed(process, lambda _: browser.mark_and_go_on(), _MARKS)} |")
            editor = f"/a/{assignment.id}/students/{browser.address.rpartition('/')[2]}/correct"

            def correct(number: int) -> None:
                browser.show(editor)
                source = f"{solution_source(assignment)}\n_copy = {number}\n"
                browser.post(editor, attempt="1", **{"source-0": source})

            correct(-1)  # waits until the grader is warm
            click.echo(f"| Grade a corrected copy | {timed(process, correct, _REGRADES)} |")
        finally:
            server.terminate()
            server.communicate()


@click.command()
@click.argument("id", default="pca")
@click.option("--size", type=click.IntRange(_MARKS + 1), default=1000, help="Students in the class.")
@click.option("--keep", type=click.Path(path_type=Path), help="Build the class here, or use the one there.")
def main(id: str, size: int, keep: Path | None) -> None:
    """Prints a Markdown table for marking and for regrading."""
    assignment = Course.find().assignment(id)
    with tempfile.TemporaryDirectory() as temporary:
        folder = keep or Path(temporary)
        if not (folder / "term").exists():
            write_term(assignment, folder, size)
        click.echo(f"| At {size:,} students | Median | Longest | CPU time |\n|---|--:|--:|--:|")
        measure(assignment, folder / "term")


if __name__ == "__main__":
    main()
