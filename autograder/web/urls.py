"""The site's addresses. Each view says who may use it, with a decorator from `auth.roles`."""

from django.contrib.staticfiles.views import serve
from django.http.response import HttpResponseBase
from django.urls import include, path

from .auth import views as auth
from .auth.roles import public
from .site import Request


@public
def static(request: Request, path: str) -> HttpResponseBase:
    """Serves a style sheet, a script or an icon."""
    response = serve(request, path, insecure=True)
    response["Cache-Control"] = "no-cache"
    return response


urlpatterns = [
    path("static/<path:path>", static, name="static"),
    path("name", auth.give_name, name="give_name"),
    path("", include("autograder.web.staff.urls")),
]
