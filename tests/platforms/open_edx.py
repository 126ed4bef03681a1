"""Serves Open edX's lti-consumer-xblock on loopback. It runs in an environment of its own.

The protocol is all the xblock's: its views, models and signals. This file stands in for the rest of Open edX,
which is a course with one component, its members and its gradebook, and can make requests fail.
"""

import functools
import json
import random
import sys
import types
from collections import Counter
from html import escape

import django
from django.conf import settings
from django.http import HttpResponse, JsonResponse
from django.urls import include, path
from waitress import create_server

folder, site = sys.argv[1:]
settings.configure(
    SECRET_KEY="synthetic",
    ALLOWED_HOSTS=["localhost"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "lti_consumer"],
    MIGRATION_MODULES={"auth": None, "contenttypes": None, "lti_consumer": None},
    MIDDLEWARE=["edx_django_utils.cache.middleware.RequestCacheMiddleware", f"{__name__}.unreliable"],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": f"{folder}/edx.sqlite",
            "CONN_MAX_AGE": None,
            "OPTIONS": {"init_command": "PRAGMA synchronous=OFF; PRAGMA journal_mode=WAL"},
        }
    },
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    LOGGING={
        "version": 1,
        "disable_existing_loggers": False,
        "handlers": {"errors": {"class": "logging.StreamHandler", "level": "ERROR"}},
        "root": {"handlers": ["errors"]},
        "loggers": {"django.request": {"level": "ERROR"}},
    },
    STATIC_URL="/static/",
    USAGE_ID_PATTERN=r"(?P<usage_id>[^/]+)",
    PLATFORM_NAME="Synthetic edX",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
)
django.setup()

from django.core.handlers.wsgi import WSGIHandler  # noqa: E402
from django.core.management import call_command  # noqa: E402
from lti_consumer import api, models  # noqa: E402
from lti_consumer.data import Lti1p3LaunchData  # noqa: E402
from lti_consumer.lti_1p3 import consumer, key_handlers  # noqa: E402
from lti_consumer.plugin import compat, views  # noqa: E402
from opaque_keys.edx.keys import UsageKey  # noqa: E402

COURSE = "course-v1:Synthetic+ML+1"
LOCATION = UsageKey.from_string("block-v1:Synthetic+ML+1+type@lti_consumer+block@toy")
state = {"members": {"prof": "instructor"}, "failing": 0}
gradebook, published, requests, chance = {}, Counter(), Counter(), random.Random(0)


def publish(user, fraction, maximum, comment):
    gradebook[user] = round(fraction * maximum, 4)
    published[user] += 1


block = types.SimpleNamespace(
    weight=10,
    display_name="Toy",
    has_score=True,
    is_past_due=lambda: False,
    max_score=lambda: 10,
    set_user_module_score=publish,
    scope_ids=types.SimpleNamespace(usage_id=LOCATION),
)
compat.load_enough_xblock = compat.load_block_as_user = lambda location: block
compat.get_user_from_external_user_id = lambda id: id
compat.user_has_studio_write_access = lambda *_: True
compat.merge_course_forum_roles = lambda *_: None
compat.get_course_members = lambda course: {
    id: {"id": id, "external_id": id, "name": f"Synthetic {id}", "roles": [role]}
    for id, role in state["members"].items()
}
views.LtiNrpsContextMembershipViewSet.attach_external_user_ids = lambda *_: None
views.get_lti_pii_sharing_state_for_course = lambda course: True
# It loads and checks its private key at every request, which would be most of this server's time.
models.PlatformKeyHandler = key_handlers.PlatformKeyHandler = functools.cache(key_handlers.PlatformKeyHandler)
consumer.PlatformKeyHandler = models.PlatformKeyHandler


def unreliable(get_response):
    """Fails a share of the tool's requests: half before they are carried out, and half after."""

    def respond(request):
        request.user = None
        if not request.path.startswith("/api/") or not state["failing"]:
            return get_response(request)
        roll = chance.random() / state["failing"]
        requests["failed" if roll < 1 else "answered"] += 1
        response = None if roll < 0.5 else get_response(request)
        if roll < 1:
            response = HttpResponse(status=503)
            response._has_been_logged = True
        return response

    return respond


def unit(request, user):
    """Shows the component in a frame, as a course's page does."""
    chosen = models.LtiDlContentItem.objects.first()
    data = Lti1p3LaunchData(
        user_id=user,
        user_role=state["members"][user],
        name=f"Synthetic {user}",
        config_id=config.config_id,
        resource_link_id=str(LOCATION),
        context_id=request.GET.get("course", COURSE),
        context_title="Synthetic ML",
    )
    address = api.get_lti_1p3_launch_start_url(data, "choose" in request.GET, chosen and chosen.pk)
    return HttpResponse(
        f'<h1>Open edX</h1><iframe width="700" height="450" src="{escape(address)}"></iframe>'
    )


def control(request):
    """Takes changes to `state`, and tells what the course holds."""
    state.update(json.loads(request.body or "{}"))
    links = [item.attributes for item in models.LtiDlContentItem.objects.all()]
    return JsonResponse(
        {"gradebook": gradebook, "published": published, "requests": requests, "links": links}
    )


urlpatterns = [
    path("api/", include("lti_consumer.plugin.urls")),
    path("unit/<user>", unit),
    path("control", control),
]
server = create_server(WSGIHandler(), host="127.0.0.1", port=0)
base = settings.LMS_ROOT_URL = f"http://localhost:{server.effective_port}"
call_command("migrate", run_syncdb=True, verbosity=0)
config = models.LtiConfiguration.objects.create(
    version="lti_1p3",
    config_store="CONFIG_ON_DB",
    location=LOCATION,
    lti_1p3_passport=models.Lti1p3Passport.objects.create(lti_1p3_tool_keyset_url=f"{site}/lti/jwks"),
    lti_1p3_oidc_url=f"{site}/lti/login",
    lti_1p3_launch_url=f"{site}/lti/launch",
    lti_advantage_deep_linking_launch_url=f"{site}/lti/launch?select=1",
    lti_advantage_deep_linking_enabled=True,
    lti_advantage_enable_nrps=True,
)
registration = {
    "issuer": base,
    "client_id": config.lti_1p3_client_id,
    "auth_url": f"{base}/api/lti_consumer/v1/launch/",
    "token_url": f"{base}/api/lti_consumer/v1/token/{config.passport_id}",
    "jwks_url": f"{base}/api/lti_consumer/v1/public_keysets/{config.passport_id}",
    "deployment_id": "1",
}
print(json.dumps(registration), flush=True)
server.run()
