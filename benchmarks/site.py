"""`python -m benchmarks.site CASE`: how the site does when idle, at a deadline, under kills, and at scale."""

import contextlib
import os
import random
import re
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Any

import click
import psutil
import requests

from autograder.course import Assignment
from autograder.course.stubs import solution_source
from autograder.course.work import Work
from autograder.db import models, rows
from autograder.demo.answers import sample_answers
from autograder.files import write_atomic
from autograder.grading.grader import Grader
from autograder.grading.public_run import grade_public
from autograder.grading.versions import version_of
from autograder.lms.downloads.records import Entry, Student
from autograder.policy.results import Record
from autograder.services.hand_in import add_attempts, store_files
from autograder.services.results import summarise

from .classes import _made_distinct, write_class
from .site_rig import Browser, Rig

_PATIENCE = 900  # seconds


@contextlib.contextmanager
def _rig(students: int, signed_in: int) -> Iterator[tuple[Rig, Path]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Rig(Path(folder), students, signed_in)) as rig,
    ):
        yield rig, Path(folder)
        click.echo(f"Load average over the last minute: {os.getloadavg()[0]:.1f}\n")


def _files(assignment: Assignment, source: str, number: int) -> dict[str, str]:
    answers = re.sub(r"(?m)^## .*", rf"\g<0>\n\nAnswer {number}.", sample_answers(assignment, str(number)))
    return {f"{assignment.id}.py": source, "answers.md": answers}


def _print_times(rig: Rig) -> None:
    click.echo("| Request | Count | Median | 95th percentile |\n|---|--:|--:|--:|")
    for kind, times in sorted(rig.times.items()):
        slow = sorted(times)[int(0.95 * len(times))]
        click.echo(f"| {kind} | {len(times)} | {1000 * median(times):.0f} ms | {1000 * slow:.0f} ms |")


@click.group()
def main() -> None:
    """Measures a site that it starts on loopback."""


@main.command()
@click.argument("ids", nargs=-1)
def idle(ids: tuple[str, ...]) -> None:
    """From handing in a right solution to its public feedback, beside the time of the checks alone."""
    with _rig(4, 4) as (rig, _):
        rig.start()
        click.echo("| Assignment | Cold grader | Warm grader | The checks alone |\n|---|--:|--:|--:|")
        waits, extras = [], []
        for assignment in rig.term.course.assignments(ids):
            sources = [_made_distinct(solution_source(assignment), number) for number in range(4)]
            site, alone = [], []
            with Grader(assignment, assignment.course.seed) as grader:
                for source in sources:
                    start = time.perf_counter()
                    grade_public(grader, Work(grader.code(source)))
                    alone.append(time.perf_counter() - start)
            for number, (student, source) in enumerate(zip(rig.students, sources)):
                student.show("page", f"/course/{assignment.id}/")
                start = time.perf_counter()
                receipt = student.hand_in(assignment.id, _files(assignment, source, number))
                student.await_feedback(receipt["url"], _PATIENCE)
                site.append(time.perf_counter() - start)
            waits.append(warm := median(site[1:]))
            extras.append(warm - (checks := median(alone[1:])))
            click.echo(f"| {assignment.id} | {site[0]:.2f} s | {warm:.2f} s | {checks:.2f} s |")
        click.echo(
            f"Median {median(waits):.2f} s. Beyond the checks: {median(extras):.2f} s, at most "
            f"{max(extras):.2f} s."
        )


@main.command()
@click.argument("id", default="pca")
@click.option("--students", type=click.IntRange(1, 1000), default=300)
@click.option("--seconds", type=click.IntRange(1, 600), default=60, help="Within which they all hand in.")
@click.option("--kills", type=click.IntRange(0, 200), default=0, help="Of the site, its worker or a grader.")
def deadline(id: str, students: int, seconds: int, kills: int) -> None:
    """A class hands in while eight staff mark. With kills, it waits for every result and counts them."""
    with _rig(students, students) as (rig, folder):
        assignment, done = rig.term.book(id).assignment, threading.Event()
        sources = [path.read_text() for path in write_class(assignment, students, folder / "class")]
        rig.start()
        before, start = rig.cpu_seconds(), time.monotonic()

        def hand_in(number: int) -> dict[str, Any]:
            student = rig.students[number]
            time.sleep(random.Random(number).uniform(0, seconds))
            while True:
                try:
                    student.show("student's page", f"/course/{id}/")
                    receipt = student.hand_in(id, _files(assignment, sources[number], number))
                    break
                except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                    if not kills or time.monotonic() > start + _PATIENCE:
                        raise
                    time.sleep(2)
            if not kills:
                student.await_feedback(receipt["url"], _PATIENCE)
            return receipt

        def mark(marker: Browser, question: str) -> None:
            while not done.wait(random.uniform(2, 4)):
                with contextlib.suppress(requests.RequestException) if kills else contextlib.nullcontext():
                    marker.mark(id, question)

        questions = list(assignment.written) * len(rig.staff)
        with ThreadPoolExecutor(students + len(rig.staff)) as pool:
            marking = [pool.submit(mark, *pair) for pair in zip(rig.staff, questions)]
            try:
                coming = pool.map(hand_in, range(students))
                killed = _kill(rig, kills, seconds)
                receipts = list(coming)
            finally:
                done.set()
        if kills:
            click.echo(f"Killed: {dict(killed)}")
            _count_results(rig, receipts)
        else:
            times = [
                models.Attempt.objects.earliest("kept_at").kept_at,
                models.PublicFeedback.objects.latest("at").at,
            ]
            web, rest = (after - then for after, then in zip(rig.cpu_seconds(), before))
            _print_times(rig)
            click.echo(
                f"{len(receipts)} receipts. The last public result came "
                f"{(times[1] - times[0]).total_seconds():.0f} s "
                f"after the first hand-in. CPU time: {web:.0f} s in the web process, {rest:.0f} s in grading."
            )
        for fault in filter(None, (future.exception() for future in marking)):
            click.echo(f"A marker was stopped: {fault}")


def _kill(rig: Rig, kills: int, seconds: int) -> Counter[str]:
    """Sends SIGKILL to the site one time in five, and otherwise to its worker or to one of that's graders."""
    draw, killed = random.Random(0), Counter[str]()
    while killed.total() < kills:
        time.sleep(draw.uniform(0, 2 * seconds / kills))
        if killed.total() % 5 == 4:
            rig.kill()
            rig.start()
            killed["site"] += 1
            continue
        with contextlib.suppress(psutil.NoSuchProcess):
            workers = [child for child in rig.process.children() if "worker" in child.cmdline()]
            graders = [c for w in workers for c in w.children() if "--multiprocessing-fork" in c.cmdline()]
            kind, victims = ("worker", workers) if killed.total() % 5 == 2 else ("grader", graders)
            if victims:
                draw.choice(victims).kill()
                killed[kind] += 1
    return killed


def _count_results(rig: Rig, receipts: list[dict[str, Any]]) -> None:
    attempts, start = models.Attempt.objects, time.monotonic()
    while attempts.filter(result=None).exists() and time.monotonic() < start + _PATIENCE:
        time.sleep(1)
    kept = set(attempts.values_list("submitter__key", "number", "identity"))
    found = sum((f"s{n:05}", one["attempt"], one["digest"]) in kept for n, one in enumerate(receipts))
    for digest in set(models.AttemptFile.objects.values_list("digest", flat=True)):
        rig.term.files.read(digest, "a file")
    results = Counter(Counter(models.Result.objects.values_list("attempt_id", flat=True)).values())
    click.echo(
        f"{len(receipts)} receipts, of which {found} have their attempt; {len(kept)} attempts; "
        f"{models.PublicFeedback.objects.count()} with public feedback; by their number of results: "
        f"{dict(results)}. The last came {time.monotonic() - start:.0f} s after the kills."
    )


@main.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(30, 10_000))
def scale(sizes: tuple[int, ...]) -> None:
    """Pages and memory in a term whose every student has a result for all ten assignments."""
    for size in sizes or (300, 3000):
        with _rig(size, 30) as (rig, folder):
            _fill(rig, folder)
            last = list(rig.term.books.values())[-1].assignment
            rig.start("--jobs", "0")
            start = time.perf_counter()
            rig.staff[0].show("first", "/")
            click.echo(
                f"{size} students. The first page after a start took {time.perf_counter() - start:.1f} s."
            )
            rig.times.clear()
            before = rig.cpu_seconds()[0]
            for number, student in enumerate(rig.students):
                rig.staff[0].mark(last.id, next(iter(last.written)))
                student.show("student's home", "/course/")
                student.show("student's assignment", f"/course/{last.id}/")
                student.show("student's attempt", f"/course/{last.id}/attempts/1")
                if number % 10 == 0:
                    rig.staff[0].show("staff's home", "/")
                    rig.staff[0].show("staff's people", "/people")
            _print_times(rig)
            used, memory = rig.cpu_seconds()[0] - before, rig.process.memory_info().rss / 2**20
            click.echo(f"The web process: {used:.1f} s of CPU time for those, and {memory:.0f} MB.")


def _fill(rig: Rig, folder: Path) -> None:
    """Gives every student a copy of the rows of one real hand-in, with answers that count as their own."""
    for book in rig.term.books.values():
        assignment, source = book.assignment, solution_source(book.assignment)
        for name, text in (files := _files(assignment, source, 0)).items():
            write_atomic(folder / name, text)
        now = datetime.now(UTC)
        one = store_files(book, Entry(Student("", submitted_at=now), {n: folder / n for n in files}), "site")
        with Grader(assignment, assignment.course.seed) as grader:
            record = Record(work := Work(grader.code(source)), grade_public(grader, work))
        owners, packed = [row.pk for row in book.submitters.values()], rows.pack_record(record)
        inputs = book.course_inputs
        same = summarise(record) | {"graded_at": now, "inputs": inputs, "version": version_of(inputs)}
        own = [
            replace(one.attempt, number=1, answers=dict.fromkeys(one.answers, f"{pk:020}")) for pk in owners
        ]
        with rig.term.writing(book, back_up=False) as revision:
            ids = add_attempts(
                [(pk, replace(one, attempt=attempt)) for pk, attempt in zip(owners, own)], revision
            )
            results = models.Result.objects.bulk_create(
                models.Result(submitter_id=pk, attempt_id=id, **same) for pk, id in zip(owners, ids)
            )
            models.ResultDetail.objects.bulk_create(
                models.ResultDetail(result=row, record=packed, needs_search=False) for row in results
            )
            models.PublicFeedback.objects.bulk_create(
                models.PublicFeedback(attempt_id=id, status="graded", record=packed) for id in ids
            )


if __name__ == "__main__":
    main()
