"""The Celery application. The settings route each task to its queue."""

from celery import Celery

# Separate queues, so that a long solve blocks neither a report nor a preview.
QUEUES = ("solve", "analyse", "preview")

app = Celery("labsite")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
