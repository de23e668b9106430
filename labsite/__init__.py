"""The web site of the lab: one Django app per noun."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsite.settings")

from labsite.celery import app as celery_app

__all__ = ["celery_app"]
