"""The site's addresses. Each view says who may use it, with a decorator from `auth.roles`."""

from django.contrib.staticfiles.views import serve
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.urls import include, path

from ..services.queue.tasks import living_workers
from ..services.site.schedule import has_students
from .auth.roles import public
from .middleware import refusal
from .site import Request


@public
def static(request: Request, path: str) -> HttpResponseBase:
    """Serves a style sheet, a script or an icon."""
    response = serve(request, path, insecure=True)
    response["Cache-Control"] = "no-cache"
    return response


@public
def health(request: Request) -> HttpResponse:
    """Gives status 200 if the database answers and, where there are students, a confined worker lives."""
    workers = sum(worker.confinement == "confined" for worker in living_workers())
    is_well = bool(workers) or not has_students(request.term)
    return JsonResponse({"ok": is_well, "workers": workers}, status=200 if is_well else 503)


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Says that an address leads nowhere."""
    return refusal(request, 404, "There is nothing at this address.")


def handler500(request: HttpRequest) -> HttpResponse:
    """Says that the fault is the site's."""
    return refusal(request, 500, "The site failed. Try again, and tell staff if it goes on.")


urlpatterns = [
    path("static/<path:path>", static, name="static"),
    path("health", health, name="health"),
    path("", include("autograder.web.auth.urls")),
    path("", include("autograder.web.lti.urls")),
    path("", include("autograder.web.student.urls")),
    path("", include("autograder.web.quizzes.urls")),
    path("", include("autograder.web.staff.urls")),
]
