"""The task queue's table, from django-tasks-db. Its app is slow to load, so only the site adds it."""

from django.apps import apps
from django.conf import settings

apps.set_installed_apps([*settings.INSTALLED_APPS, "django_tasks_db"])

from django_tasks_db.models import DBTaskResult as Task  # noqa: E402

__all__ = ["Task"]
