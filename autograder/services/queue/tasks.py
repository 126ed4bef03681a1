"""Adds, claims and counts tasks. django-tasks-db stores them, and this adds fairness and recovery.

A task is a function under `django_tasks.task`, which takes a `Slot` and then what `enqueue` was given. It may
be run again after a crash, so it stores its result only if there is none yet.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Min
from django.utils import timezone
from django_tasks import TaskResultStatus
from django_tasks.base import Task as TaskFunction

from ...db import models
from ...db.tasks import Task
from ..term import Term

# Each queue has graders of its own, so how long a hidden check takes never shows in anybody's wait.
QUICK, BACKGROUND = "quick", "background"
SILENCE = timedelta(seconds=15)  # after which a worker is taken for dead
_RETRY = timedelta(minutes=5)
_KEPT = timedelta(hours=1)
_TRIES = 3
_LOOK_AHEAD = 40
Key = tuple[object, ...]


def prepare(term: Term) -> None:
    """Gives the term a queue, if it has none. Call it outside any transaction."""
    term.database.add_queue()


def enqueue(
    function: TaskFunction[..., Any],
    assignment: str,
    *arguments: int | str,
    owner: int = 0,
    priority: int = 0,
) -> None:
    """Adds a task in the caller's transaction. Those with one `owner` run one at a time in their queue."""
    priority = max(function.priority + priority, -100)
    function.using(priority=priority).enqueue(assignment, *arguments, owner=owner)


def outstanding() -> set[Key]:
    """Returns the path and arguments of each task that waits, runs or has just failed."""
    found = Task.objects.exclude(status=TaskResultStatus.SUCCESSFUL)
    found = found.exclude(finished_at__lt=timezone.now() - _RETRY)
    return {(path, *given["args"]) for path, given in found.values_list("task_path", "args_kwargs")}


def waiting_queues(term: Term) -> set[str]:
    """Returns the queues that have a task ready. It takes no lock."""
    term.database.activate()
    return set(Task.objects.ready().order_by().values_list("queue_name", flat=True).distinct())


def claim(term: Term, queue: str, worker: str) -> Task[..., Any] | None:
    """Takes the most urgent task whose owner has none running."""
    with term.database.transaction():
        running = Task.objects.running().filter(queue_name=queue).values_list("args_kwargs", flat=True)
        busy = {given["kwargs"]["owner"] for given in running} - {0}
        for task in Task.objects.ready().filter(queue_name=queue)[:_LOOK_AHEAD]:
            if task.args_kwargs["kwargs"]["owner"] not in busy:
                task.claim(worker)
                return task
    return None


def finish(term: Term, task: Task[..., Any], error: Exception | None) -> None:
    """Notes how a task ended. One that raised goes straight back, unless it has had several tries."""
    with term.database.transaction():
        if error is None:
            task.set_successful(None)
        elif len(task.worker_ids) < _TRIES:
            _put_back([task])
        else:
            task.set_failed(error)


def report_alive(term: Term, worker: str, graders: int, confinement: str) -> None:
    """Notes that a worker lives, and returns the tasks of any that does not to the queue."""
    with term.database.transaction():
        now = timezone.now()
        state = {"graders": graders, "confinement": confinement, "seen_at": now}
        models.Worker.objects.update_or_create(name=worker, defaults=state)
        models.Worker.objects.filter(seen_at__lt=now - SILENCE).delete()
        alive = set(models.Worker.objects.values_list("name", flat=True))
        _put_back([task for task in Task.objects.running() if task.worker_ids[-1] not in alive])


def report_gone(term: Term, worker: str) -> None:
    """Returns a worker's tasks to the queue at once. Its row stays, to say whether graders are confined."""
    with term.database.transaction():
        models.Worker.objects.filter(name=worker).update(seen_at=timezone.now() - SILENCE)
        _put_back([task for task in Task.objects.running() if task.worker_ids[-1] == worker])


def _put_back(tasks: list[Task[..., Any]]) -> None:
    Task.objects.filter(pk__in=[task.pk for task in tasks]).update(status=TaskResultStatus.READY)


def prune() -> None:
    """Deletes the tasks that ended long ago."""
    Task.objects.filter(finished_at__lt=timezone.now() - _KEPT).delete()


def retry_failed(term: Term) -> int:
    """Returns the failed tasks to the queue, and counts them."""
    with term.database.transaction():
        return int(Task.objects.failed().update(status=TaskResultStatus.READY, finished_at=None))


def is_confined(term: Term) -> bool:
    """Says whether the workers, or the last that ran, have proved that they confine students' code."""
    term.database.activate()
    return models.Worker.objects.filter(confinement="confined").exists()


@dataclass(frozen=True)
class Failure:
    """A task that raised."""

    name: str
    assignment: str
    at: datetime | None
    error: str


@dataclass(frozen=True)
class QueueState:
    """What staff are shown."""

    workers: list[models.Worker]  # those that are alive
    counts: Counter[tuple[str, str]]  # by the task's name and its status
    longest_wait: float  # in seconds, of the quick tasks
    failures: list[Failure]


def queue_state(term: Term) -> QueueState:
    """Returns how the queue stands."""
    term.database.activate()
    now = timezone.now()
    counts = Counter(
        (path.rpartition(".")[2], status)
        for path, status in Task.objects.order_by().values_list("task_path", "status")
    )
    oldest = Task.objects.ready().filter(queue_name=QUICK).aggregate(at=Min("enqueued_at"))["at"]
    failures = [
        Failure(task.task_name, task.args_kwargs["args"][0], task.finished_at, task.traceback.strip())
        for task in Task.objects.failed().order_by(F("finished_at").desc())[:20]
    ]
    return QueueState(living_workers(), counts, (now - (oldest or now)).total_seconds(), failures)


def living_workers() -> list[models.Worker]:
    """Returns the workers that have been seen lately."""
    return list(models.Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE).order_by("name"))
