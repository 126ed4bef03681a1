"""`python -m benchmarks.quiz`: a class sits a quiz on a site that this starts on loopback."""

import contextlib
import os
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import click
import requests

from autograder.db import models
from autograder.services.quizzes.sittings import draw_papers, set_sitting, sittings

from .site_rig import Browser, Rig

_PATH = "/course/quizzes/sittings/quiz"
_QUESTIONS, _SAVES = 6, 3  # saves of each answer, as it is typed and changed
_START_SECONDS, _HEARTBEAT, _RETRY, _TRIES = 10, 20, 2, 60


def _sit(student: Browser, code: str, seconds: float, draw: random.Random) -> list[str]:
    """Starts, saves and calls in as the page's script does. Returns the answers that were last typed."""
    token = {"csrfmiddlewaretoken": student.find(r'csrfmiddlewaretoken" value="(.*?)"')}
    time.sleep(draw.uniform(0, _START_SECONDS))
    student.ask("start", "POST", f"{_PATH}/start", data=token | {"code": code}, allow_redirects=False)
    student.show("paper", _PATH)
    assert 'id="clock"' in student.page
    began, typed = time.monotonic(), [""] * _QUESTIONS
    events = [(draw.uniform(10, seconds), n % _QUESTIONS) for n in range(_QUESTIONS * _SAVES)]
    events += [(float(at), -1) for at in range(_HEARTBEAT, int(seconds), _HEARTBEAT)]
    for sequence, (at, position) in enumerate(sorted(events), 1):
        time.sleep(max(began + at - time.monotonic(), 0))
        form = token | {"sequence": str(sequence)}
        if position >= 0:
            typed[position] = form[f"answer-{position}"] = f"{draw.random():.6f}"
        for _ in range(_TRIES):
            with contextlib.suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                kind, headers = "save" if position >= 0 else "clock", {"Accept": "application/json"}
                student.ask(kind, "POST", f"{_PATH}/answers", data=form, headers=headers)
                break
            time.sleep(_RETRY)
    return typed


@click.command()
@click.option("--students", type=click.IntRange(1, 1000), default=300)
@click.option("--minutes", type=click.FloatRange(0.25, 60), default=20, help="For which they answer.")
@click.option("--kill", is_flag=True, help="Kill the site half-way, and start it again.")
def main(students: int, minutes: float, kill: bool) -> None:
    """Times each kind of request, and counts the answers that the database lacks afterwards."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Rig(Path(folder), students, students)) as rig,
        ThreadPoolExecutor(students) as pool,
    ):
        topics = [assignment.id for assignment in rig.term.assignments[:3]]
        settings = {"title": "A quiz", "topics": topics, "questions": _QUESTIONS, "minutes": minutes + 5}
        set_sitting(rig.term, "quiz", settings, is_new=True)
        start = time.process_time()
        draw_papers(rig.term, "quiz")
        click.echo(f"Drawing the papers took {time.process_time() - start:.1f} s of CPU.")
        rig.start("--jobs", "0")
        (staff := rig.staff[0]).show("staff's page", "/sittings/quiz")
        form = {"csrfmiddlewaretoken": staff.find(r'data-token="(.*?)"'), "room": "open"}
        staff.ask("staff's page", "POST", "/sittings/quiz/room", data=form)
        for student in rig.students:
            student.show("door", _PATH)
        code, before = sittings(rig.term)["quiz"].row.room_code, rig.cpu_seconds()[0]
        sat = [pool.submit(_sit, s, code, 60 * minutes, random.Random(n)) for n, s in enumerate(rig.students)]
        while len(rig.times["paper"]) < students and not any(future.done() for future in sat):
            time.sleep(0.1)
        click.echo(
            f"Starting took {1000 * (rig.cpu_seconds()[0] - before) / students:.0f} ms of CPU a student."
        )
        time.sleep(30 * minutes)
        staff.show("staff's page", "/sittings/quiz")
        if kill:
            rig.kill()
            rig.start("--jobs", "0")
        typed = [text for future in sat for text in future.result()]
        stored = models.PaperAnswer.objects.order_by("paper__enrolment__student_id", "position")
        lost = len(typed) - sum(a == b for a, b in zip(typed, stored.values_list("text", flat=True)))
        click.echo("| Request | Count | Median | 95th percentile |\n|---|--:|--:|--:|")
        for kind, times in rig.times.items():
            slow = sorted(times)[int(0.95 * len(times))]
            click.echo(f"| {kind} | {len(times)} | {1000 * median(times):.0f} ms | {1000 * slow:.0f} ms |")
        click.echo(f"Lost {lost} of {len(typed)} answers. Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
