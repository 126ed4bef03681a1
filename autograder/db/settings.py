"""Django's settings for every command. A term's own database replaces the one here when it is opened."""

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "autograder.db",
]
MIGRATION_MODULES = {"auth": None, "contenttypes": None}  # roles are in `Enrolment`, so these need no tables
AUTH_USER_MODEL = "db.User"
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 5000}}
}
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LOGGING_CONFIG = None
TASKS = {"default": {"BACKEND": "django_tasks_db.backend.DatabaseBackend", "QUEUES": []}}
TIME_ZONE = "UTC"
USE_I18N = False
USE_TZ = True
