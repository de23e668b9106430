"""Notifying people: always by a notice on the site, and by mail where the lab can send it."""

from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from labsite.accounts import tasks
from labsite.accounts.mentions import Text, times_in, worded, written
from labsite.accounts.models import Mail, Notice, User
from labsite.accounts.roles import Role


def mail(messages: Iterable[Mail]) -> None:
    """Sent by a worker once the transaction commits, so a slow or absent mail server holds up nothing."""
    if settings.SENDS_MAIL and Mail.objects.bulk_create(messages):
        transaction.on_commit(lambda: tasks.send.delay(), robust=True)


def tell(people: Iterable[User], subject: Text, body: Text = "", url: str = "", key: str = "") -> None:
    """`url` is a path on this site. With a `key`, a person is told once however often this is called.

    A person, a moment or a span is a part of its own, as in `(user, " asks for ", span)`, and never inside a
    string.
    """
    untold = {user.pk: user for user in people if user.is_active}
    if key:
        for user_id in Notice.objects.filter(user__in=untold, key=key).values_list("user", flat=True):
            del untold[user_id]
    text = written(subject=subject, body=body)
    notices = [Notice(user=user, url=url, key=key, **text) for user in untold.values()]
    Notice.objects.bulk_create(notices, ignore_conflicts=True)
    mail(map(_as_mail, notices))


def _as_mail(notice: Notice) -> Mail:
    with timezone.override(notice.user.zone):
        subject, body = worded(notice, "subject"), worded(notice, "body")
    message = f"{body or subject}\n\n{settings.SITE_URL}{notice.url or '/notices'}\n"
    if times_in(notice):
        message += f"\nTimes are in the time zone {notice.user.zone}.\n"
    return Mail(user=notice.user, subject=subject, body=message)


def tell_operators(subject: Text, body: Text = "", url: str = "", key: str = "") -> None:
    tell(User.objects.filter(role=Role.OPERATOR), subject, body, url, key)
