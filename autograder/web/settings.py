"""Django's settings for the site, on top of those that every command has."""

from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from ..services.accounts import secret_key
from ..text import digest
from .site import Site

LOOPBACK = ("127.0.0.1", "localhost", "::1")
LARGEST_REQUEST = 20 * 2**20
_VALIDATORS = "django.contrib.auth.password_validation"
_WEB = Path(__file__).parent

_FIXED = {
    "ROOT_URLCONF": "autograder.web.urls",
    "MIDDLEWARE": [
        "autograder.web.middleware.SecurityHeaders",
        "django.middleware.security.SecurityMiddleware",
        "django.middleware.clickjacking.XFrameOptionsMiddleware",
        "autograder.web.middleware.OpenSite",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "autograder.web.auth.roles.RequireRole",
        "autograder.web.quizzes.lock.OnlyTheSitting",
        "django.middleware.csrf.CsrfViewMiddleware",
        "autograder.web.middleware.FollowTerm",
    ],
    "TEMPLATES": [
        {
            "BACKEND": "django.template.backends.jinja2.Jinja2",
            "DIRS": sorted(_WEB.glob("*/templates")),
            "OPTIONS": {"environment": "autograder.web.templating.environment"},
        }
    ],
    "STATIC_URL": "/static/",
    "STATICFILES_DIRS": sorted(_WEB.glob("*/static")),
    "STATICFILES_FINDERS": ["django.contrib.staticfiles.finders.FileSystemFinder"],
    "CSRF_COOKIE_HTTPONLY": True,
    "CSRF_FAILURE_VIEW": "autograder.web.middleware.forged",
    "SESSION_ENGINE": "django.contrib.sessions.backends.cached_db",  # a term has one web process
    "SESSION_COOKIE_AGE": 30 * 24 * 3600,
    "DATA_UPLOAD_MAX_MEMORY_SIZE": LARGEST_REQUEST,
    "DATA_UPLOAD_MAX_NUMBER_FIELDS": 10_000,
    "DATA_UPLOAD_MAX_NUMBER_FILES": 500,  # more than a hand-in may have, which has a refusal of its own
    "AUTH_PASSWORD_VALIDATORS": [
        {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
        {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator"},
        {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
        {"NAME": f"{_VALIDATORS}.NumericPasswordValidator"},
    ],
    "SECURE_HSTS_SECONDS": 180 * 24 * 3600,
    "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
    "SECURE_HSTS_PRELOAD": True,
}


def application(site: Site) -> WSGIHandler:
    """Makes `site` the one that this process serves, and returns its WSGI application."""
    is_tls, host = site.url.startswith("https:"), urlsplit(site.url).hostname
    own = digest(str(site.term.folder))[:8]  # browsers share cookies between a machine's ports
    values = _FIXED | {
        "SECRET_KEY": secret_key(site.term),
        "ALLOWED_HOSTS": [f"[{name}]" if ":" in name else name for name in (*LOOPBACK, host) if name],
        "CSRF_TRUSTED_ORIGINS": [site.url] if site.url else [],
        "CSRF_COOKIE_NAME": f"mlcourse-{own}-csrf",
        "CSRF_COOKIE_SECURE": is_tls,
        "SESSION_COOKIE_NAME": f"mlcourse-{own}",
        "SESSION_COOKIE_SECURE": is_tls,
        "SECURE_SSL_REDIRECT": is_tls,
    }
    for name, value in values.items():
        setattr(settings, name, value)
    Site.current = site
    return WSGIHandler()
