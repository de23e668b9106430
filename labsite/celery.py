"""The Celery application. A task names its queue: `@shared_task(queue="solve")`."""

from celery import Celery

# Separate queues, so that a long solve blocks neither a report nor a preview.
QUEUES = ("solve", "analyse", "preview")

app = Celery("labsite")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
