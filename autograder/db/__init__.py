"""A term's database and file store. Importing this package sets Django up, which `--help` never does."""

import os

import django
from django.conf import settings as django_settings

from . import settings

if not django_settings.configured and os.environ.get("DJANGO_SETTINGS_MODULE") != settings.__name__:
    django_settings.configure(**{name: value for name, value in vars(settings).items() if name.isupper()})
    django.setup()
