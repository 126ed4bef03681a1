"""The queue of hand-ins, and its workers."""

from django.http import HttpResponse

from ....services.queue import tasks
from ....services.site.schedule import has_students
from ....text import count_of
from ...auth.roles import ta
from ..deciding import reply
from ..routes import Routes, StaffRequest, render

routes = Routes("queue", "queue")
_STAGES = {
    "public_checks": "Public checks",
    "all_checks": "Hidden checks",
    "line_search": "Searches for the line to change",
    "make_handout": "Handouts",
}


@routes.get("", ta)
def state(request: StaffRequest) -> HttpResponse:
    """Shows what waits, what runs and what has failed."""
    if not has_students(request.term):
        return render(request, "queue.html", state=None)
    now = tasks.queue_state(request.term)
    others = {name: name.replace("_", " ").capitalize() for name, _ in now.counts if name != "warm_grader"}
    stages = _STAGES | {name: title for name, title in others.items() if name not in _STAGES}
    return render(
        request, "queue.html", state=now, stages=stages, is_confined=tasks.is_confined(request.term)
    )


@routes.post("/retry", ta)
def retry(request: StaffRequest) -> HttpResponse:
    """Tries the failed tasks again now."""
    count = tasks.retry_failed(request.term) if has_students(request.term) else 0
    return reply(request, f"Put {count_of(count, 'task')} back in the queue.")
