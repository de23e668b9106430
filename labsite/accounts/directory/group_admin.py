"""What operators do to research groups. Classes and teams are kept by their courses."""

from django.db import transaction
from django.db.models import ProtectedError

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.mentions import Mention
from labsite.accounts.models import Group, User
from labsite.accounts.notifications import tell

SHARED = "Its members see all of each other's designs and runs."


@transaction.atomic
def save_group(by: User, group: Group, name: str, shares_work: bool) -> Group:
    if Group.objects.filter(kind=Group.Kind.RESEARCH, name__iexact=name).exclude(pk=group.pk).exists():
        raise InputError(f"There is a group called {name} already.")
    action, opened = "changed" if group.pk else "made", shares_work and not group.shares_work
    group.name, group.shares_work = name, shares_work
    group.save()
    audit.record(by, action, group, SHARED if shares_work else "")
    if opened:
        tell(group.members.all(), f"{group} now shares its work", SHARED, group.get_absolute_url())
    return group


@transaction.atomic
def add_member(by: User, group: Group, user: User) -> None:
    if not group.members.contains(user):
        group.members.add(user)
        audit.record(by, "added a member to", group, Mention(user, user.email))
        body = SHARED if group.shares_work else ""
        tell([user], f"You are now in the group {group}", body, group.get_absolute_url())


@transaction.atomic
def remove_member(by: User, group: Group, user: User) -> None:
    group.members.remove(user)
    audit.record(by, "removed a member from", group, Mention(user, user.email))


@transaction.atomic
def delete_group(by: User, group: Group) -> list[str]:
    """Gives what it did."""
    done = [
        f"Deletes {group}, and ends every share and booking right that was given to it.",
        "“Use of the lab” will not list the group. Its hours still count for each person and rig.",
        *(f"Takes {member} out of it." for member in group.members.order_by("email")),
    ]
    audit.record(by, "deleted", group)
    try:
        group.delete()
    except ProtectedError as error:
        raise InputError(
            f"{group} cannot be deleted, because the lab's records refer to it. Remove its members instead."
        ) from error
    return done
