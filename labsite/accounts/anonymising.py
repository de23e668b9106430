"""Forgetting who someone was, while the lab keeps what they measured."""

import re
from functools import reduce
from operator import or_

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q, QuerySet

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import AuditEntry, Notice, SignInLink, Token, User
from labsite.accounts.signals import anonymising


def replace_names(rows: QuerySet, fields: list[str], names: set[str], stand_in: str) -> None:
    """Whole words only, so that forgetting Al leaves Alice alone."""
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w.+@-])({longest_first})(?![\w@-]|\.\w)")
    mentions = (Q(**{f"{field}__contains": name}) for field in fields for name in names)
    for row in rows.filter(reduce(or_, mentions)):
        for field in fields:
            setattr(row, field, pattern.sub(stand_in, getattr(row, field)))
        row.save(update_fields=fields)


@transaction.atomic
def anonymise(by: User, user: User) -> None:
    if user.is_active:
        raise InputError(f"{user} still has access to the lab. Remove that first.")
    if user.anonymised:
        return
    anonymising.send(User, user=user, by=by)
    for model in (Token, SignInLink, Notice, EmailAddress, SocialAccount, Authenticator):
        model.objects.filter(user=user).delete()
    for session in Session.objects.iterator():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
    user.groups.clear()

    stand_in = f"Former member {user.pk}"
    own = AuditEntry.objects.filter(kind="user", subject_id=str(user.pk))
    names = {user.email, str(user), *own.values_list("subject", flat=True)}
    replace_names(own, ["subject", "detail"], names, stand_in)
    if user.awaits_approval:
        # They never got in, so wherever else the name that they typed stands, it means something else.
        names = {user.email}
    # A namesake keeps their own entries.
    replace_names(AuditEntry.objects.exclude(kind="user"), ["subject", "detail"], names, stand_in)
    replace_names(Notice.objects.all(), ["subject", "body"], names, stand_in)

    user.name, user.email = stand_in, f"person-{user.pk}@anonymised.invalid"
    user.anonymised, user.awaits_approval = True, False
    user.last_login = user.qualified_until = None
    user.set_unusable_password()
    user.save()
    audit.record(by, "anonymised", user)


@transaction.atomic
def decline(by: User, user: User) -> None:
    """Turn down a sign-up. Nothing of it is kept but the fact."""
    if not user.awaits_approval:
        raise InputError(f"{user} is not waiting for approval.")
    audit.record(by, "declined the sign-up of", user)
    anonymise(by, user)
    user.delete()
