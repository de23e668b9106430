"""Handing mail to the server, trying again while it cannot take it, and telling people when that fails."""

import logging
import smtplib
from collections import defaultdict
from datetime import timedelta

from django.core.mail import send_mail
from django.db import transaction
from django.utils import timezone

from labsite.accounts.clock import lab_today
from labsite.accounts.mentions import Mention, Part, Text, written
from labsite.accounts.models import Mail, Notice, User
from labsite.accounts.roles import Role

logger = logging.getLogger(__name__)

EVERY_S = 60
# After each try. They add up to about a day, which leaves an invitation two of its three.
WAITS_MIN = (1, 5, 15, 40, 60, 120, 240, 480, 480)
MOST_NAMED = 20


def deliver() -> None:
    """Every message that is due gets one try."""
    outage, lost = "", []
    for mail in Mail.objects.filter(due_at__lte=timezone.now()).select_related("user").order_by("pk"):
        if not _claim(mail):
            continue
        # A server that is away is not waited for again with each message.
        error = None if outage else _try(mail)
        if not (outage or error):
            Mail.objects.filter(pk=mail.pk).delete()
            User.objects.filter(pk=mail.user_id).exclude(mail_error="").update(mail_error="")
            continue
        code, mail.error = _reply(error) if error else (None, outage)
        if code is None:
            outage = mail.error
        if (code or 0) >= 500 or mail.tries > len(WAITS_MIN):
            lost.append(mail)
        else:
            Mail.objects.filter(pk=mail.pk).update(error=mail.error)
    if outage:
        subject, key = "The lab cannot send mail", f"mail:{lab_today()}"
        body = f"{outage} Check the mail server and its settings. The lab keeps trying for a day."
        _notify(_operators(), subject, body, key=key)
    if lost:
        _give_up(lost)


def _claim(mail: Mail) -> bool:
    """The next try is set first, so a worker that dies loses nothing, and two never send one message."""
    wait = timedelta(minutes=WAITS_MIN[min(mail.tries, len(WAITS_MIN) - 1)])
    untried = Mail.objects.filter(pk=mail.pk, tries=mail.tries)
    mail.tries += 1
    return bool(untried.update(tries=mail.tries, due_at=timezone.now() + wait))


def _try(mail: Mail) -> Exception | None:
    try:
        send_mail(f"[Hololab] {' '.join(mail.subject.split())}", mail.body, None, [mail.user.email])
    except (OSError, ValueError) as error:
        logger.warning("Mail %s was not sent at try %s: %r", mail.pk, mail.tries, error)
        return error
    return None


def _reply(error: Exception) -> tuple[int | None, str]:
    """The SMTP code if the fault is this message's alone, and the words for people."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, words = next(iter(error.recipients.values()))
    elif isinstance(error, smtplib.SMTPResponseException):
        code, words = error.smtp_code, error.smtp_error  # type: ignore[assignment]
    elif isinstance(error, OSError):
        return None, f"The mail server could not be used: {error}."
    else:
        return 553, f"The message cannot be written as a mail: {error}."
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    own = isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError)
    return code if own else None, f"The mail server answered “{code} {' '.join(text.split())[:300]}”."


@transaction.atomic
def _give_up(lost: list[Mail]) -> None:
    """An address that keeps failing is told of once, unless somebody waits for that message."""
    Mail.objects.filter(pk__in=[mail.pk for mail in lost]).delete()
    operators, news = _operators(), defaultdict[int, dict[int, Mail]](dict)
    for mail in lost:
        for reader in ([] if mail.user.mail_error else operators) + ([mail.by_id] if mail.by_id else []):
            news[reader][mail.user_id] = mail
        User.objects.filter(pk=mail.user_id, anonymised=False).update(mail_error=mail.error)
    for reader, mails in news.items():
        parts: list[Part] = []
        for mail in list(mails.values())[:MOST_NAMED]:
            # The server's words often repeat the address, so they are erased with it.
            parts += ["To ", Mention(mail.user, f"{mail.user.email}: {mail.error}"), "\n"]
        if len(mails) > MOST_NAMED:
            parts.append(f"And to {len(mails) - MOST_NAMED:,} more people.\n")
        advice = "Check the address. An operator can make a password link on the person's page."
        _notify([reader], "Mail was not delivered", (*parts, advice))


def _operators() -> list[int]:
    return list(User.objects.filter(role=Role.OPERATOR, is_active=True).values_list("pk", flat=True))


def _notify(readers: list[int], subject: str, body: Text, key: str = "") -> None:
    """On the site only, since a mail about it could fail in turn."""
    text = written(subject=subject, body=body)
    Notice.objects.bulk_create((Notice(user_id=pk, key=key, **text) for pk in readers), ignore_conflicts=True)
