"""Who belongs with whom. Each answer is a query that can stand inside another."""

from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

from labsite.accounts.access import require_operator
from labsite.accounts.models import Group, User

# A rule of access takes one person, or `OuterRef("pk")` to be asked about each row of a query of people.
Asker = User | OuterRef


def visible_groups(user: User) -> QuerySet[Group]:
    """The groups whose members a person may see, and with which they may share."""
    return Group.objects.all() if user.is_operator else user.groups.all()


def get_group(user: User, group_id: int) -> Group:
    return get_object_or_404(visible_groups(user), pk=group_id)


def managed_group(user: User, group_id: int) -> Group:
    """A group that the person may change. Membership opens others' work, so it is for operators to give."""
    group = get_group(user, group_id)
    require_operator(user, "change a group")
    if group.kind != Group.Kind.RESEARCH:
        raise PermissionDenied(f"{group} is a {group.kind} of a course. Change it on that course's page.")
    return group


def nested(user: Asker) -> Asker:
    """The same person, as a subquery refers to them."""
    return OuterRef(user) if isinstance(user, OuterRef) else user


def is_recipient(user: Asker) -> Q:
    """The shares, of any kind of thing, that name a person or one of their groups."""
    return Q(person=user) | Q(group__in=Group.objects.filter(members=nested(user)))


def teammates(user: Asker) -> QuerySet:
    """The ids of those whose designs and runs a person sees, being in a group that shares all its work."""
    teams = Group.objects.filter(members=nested(nested(user)), shares_work=True)
    return Group.members.through.objects.filter(group__in=teams).values("user")
