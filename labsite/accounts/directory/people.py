"""What operators do to people. Pages, the API and commands all come here, and all of it is audited."""

from collections.abc import Mapping
from datetime import date

from allauth.account.forms import default_token_generator
from allauth.account.utils import has_verified_email, user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse

from hologen.errors import FieldError, InputError
from labsite.accounts import audit
from labsite.accounts.clock import day_words
from labsite.accounts.mentions import Mention
from labsite.accounts.models import Mail, User
from labsite.accounts.notifications import mail, tell
from labsite.accounts.roles import Role
from labsite.accounts.signals import leaving


def password_link(user: User) -> str:
    """Lets its holder choose the person's password. It ends when it is used, or when they sign in."""
    key = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return settings.SITE_URL + reverse("account_reset_password_from_key", kwargs=key)


def password_mail(user: User, subject: str, by: User | None = None) -> Mail:
    body = (
        f"{subject}\n\nThis link lets you choose a password. It works once, within three days:\n\n"
        f"{password_link(user)}\n\nIf you did not expect this message, you can ignore it.\n"
    )
    return Mail(user=user, by=by, subject=subject, body=body)


def copy_password_link(by: User, user: User) -> str:
    if not user.is_active:
        raise InputError(f"{user} has no access to the lab, so a link would not work.")
    audit.record(by, "copied a password link for", user)
    return password_link(user)


def add(by: User | None, email: str, role: str, name: str = "") -> User:
    if User.objects.filter(email=email.strip().lower()).exists():
        raise InputError(
            f"An account with the address {email} already exists. Find it in the list of people."
        )
    try:
        user = User.objects.create_user(email, role, name)
    except ValidationError as error:
        raise FieldError("email", "must be a valid email address, such as ada@example.org") from error
    audit.record(by, "added", user, f"As {role}")
    return user


def mail_invitations(by: User, users: list[User]) -> None:
    mail(password_mail(user, f"{by} invites you to the holography lab.", by) for user in users)


@transaction.atomic
def invite(by: User, email: str, role: str, name: str = "") -> User:
    user = add(by, email, role, name)
    mail_invitations(by, [user])
    return user


@transaction.atomic
def admit_students(by: User, names: Mapping[str, str]) -> tuple[dict[str, User], list[User]]:
    """Everyone with these valid, lower-case addresses, and those of them who had to be invited as new.

    One who was waiting for approval is approved.
    """
    found = User.objects.in_bulk(list(names), field_name="email")
    waiting = [user for user in found.values() if user.awaits_approval]
    new = [User(email=email, name=names[email], role=Role.STUDENT) for email in names if email not in found]
    User.objects.create_users(new)
    audit.record_each(by, "added", new, f"As {Role.STUDENT}")
    for user in waiting:
        approve_address(by, user, Role.STUDENT)
    mail_invitations(by, new + waiting)
    return found | {user.email: user for user in new}, new


@transaction.atomic
def approve_address(by: User | None, user: User, role: str | None) -> None:
    """Let in whoever owns an address that waits for approval, which need not be who signed up under it."""
    if not has_verified_email(user):
        user.set_unusable_password()
        user.save(update_fields=["password"])
    update(by, user, role, active=True)


@transaction.atomic
def update(by: User | None, user: User, role: str | None = None, active: bool | None = None) -> list[str]:
    """Change a role, or give or take away access. Giving it to someone who signed up approves them.

    Gives what taking it away did.
    """
    role, active = role or user.role, user.is_active if active is None else active
    if (role, active) == (user.role, user.is_active):
        return []
    if user == by:
        raise InputError(
            "Only another operator can change your role or access. This way, the lab always has an operator."
        )
    if user.anonymised:
        raise InputError(
            f"{user} has been anonymised and cannot come back. Invite the person again, to a new account."
        )
    was_waiting, done = user.awaits_approval, []
    if user.is_active and not active:
        done.append(f"Signs {user} out and stops their API tokens, until their access is restored.")
        done += [sentence for _, said in leaving.send(User, user=user, by=by) for sentence in said or ()]
    if role != user.role:
        audit.record(by, "changed the role of", user, f"From {user.role} to {role}")
    if active != user.is_active:
        given = "approved" if was_waiting else "restored the access of"
        audit.record(by, given if active else "removed the access of", user)
    user.role, user.is_active, user.awaits_approval = Role(role), active, was_waiting and not active
    user.save(update_fields=["role", "is_active", "awaits_approval"])
    if was_waiting:
        tell([user], "Your account is approved", "You can sign in now.", "/")
    return done


@transaction.atomic
def set_training(by: User, user: User, until: date | None) -> None:
    if until != user.qualified_until:
        user.qualified_until = until
        user.save(update_fields=["qualified_until"])
        audit.record(by, "set the laser training of", user, f"Valid until {until}" if until else "Withdrawn")
        news = f"valid until {day_words(until)}" if until else "withdrawn"
        tell([user], f"Your laser training is {news}", url="/account")


@transaction.atomic
def rename(by: User, user: User, name: str) -> None:
    if name != user.name:
        audit.record(by, "renamed", user, ("To ", Mention(user, name or user.email)))
        user.name = name
        user.save(update_fields=["name"])


@transaction.atomic
def reset_two_factor(by: User | None, user: User) -> None:
    """For someone who has lost both their authenticator and their recovery codes."""
    if user == by:
        raise InputError("Turn off your own two-factor sign-in on your Account page, which asks for a code.")
    if Authenticator.objects.filter(user=user).delete()[0]:
        audit.record(by, "turned off two-factor for", user)
        tell([user], "An operator turned off your two-factor sign-in", url="/account")
