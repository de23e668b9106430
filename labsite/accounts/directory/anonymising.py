"""Forgetting who someone was, while the lab keeps what they measured."""

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction

from hologen.errors import InputError
from labsite.accounts import audit, mentions
from labsite.accounts.models import AuditEntry, Mail, Notice, SignInLink, Token, User
from labsite.accounts.signals import anonymising


@transaction.atomic
def anonymise(by: User, user: User) -> list[str]:
    """Gives what it did."""
    if user.is_active:
        raise InputError(f"{user} still has access to the lab. Press “Remove access” first.")
    if user.anonymised:
        return []
    pseudonym = f"Former member {user.pk}"
    done = [
        f"Erases the name and address of {user}, their ways to sign in, their notices and booking titles.",
        f"Their designs, runs and hours stay, under the name “{pseudonym}”.",
        *(f"Takes them out of {group}." for group in user.groups.all()),
    ]
    anonymising.send(User, user=user, by=by)
    for model in (Token, SignInLink, Notice, Mail, EmailAddress, SocialAccount, Authenticator):
        model.objects.filter(user=user).delete()
    for session in Session.objects.iterator():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
    user.groups.clear()

    for rows in (AuditEntry.objects.all(), Notice.objects.all()):
        mentions.erase(rows, user, pseudonym)
    # People call their tokens after themselves and their computers.
    AuditEntry.objects.filter(kind="user", subject_id=str(user.pk), action__contains="API token").update(
        detail=""
    )

    user.name, user.email = pseudonym, f"person-{user.pk}@anonymised.invalid"
    user.anonymised, user.awaits_approval = True, False
    user.mail_error = user.time_zone = ""
    user.last_login = user.qualified_until = None
    user.set_unusable_password()
    user.save()
    audit.record(by, "anonymised", user)
    return done


@transaction.atomic
def decline(by: User, user: User) -> None:
    """Turn down a sign-up. Nothing of it is kept but the fact."""
    if not user.awaits_approval:
        raise InputError(f"{user} is not waiting for approval.")
    audit.record(by, "declined the sign-up of", user)
    anonymise(by, user)
    user.delete()
