from celery import shared_task
from django.core.mail import send_mail


@shared_task
def send(address: str, subject: str, body: str) -> None:
    send_mail(f"[Hololab] {subject}", body, None, [address])
