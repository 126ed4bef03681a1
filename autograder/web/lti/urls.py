"""The first four addresses are given to LMSs, so they never change."""

from django.urls import path

from . import launch, registration, setup

urlpatterns = [
    path("lti/login", launch.login, name="lti.login"),
    path("lti/launch", launch.launch, name="lti.launch"),
    path("lti/jwks", registration.jwks, name="lti.jwks"),
    path("lti/register", registration.register, name="lti.register"),
    path("lti/choose", launch.choose, name="lti.choose"),
    path("lms", setup.show, name="lti.setup"),
    path("lms/<slug:action>", setup.change, name="lti.change"),
]
