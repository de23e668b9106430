"""People, groups, notices and the audit log."""

from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from ninja.pagination import paginate

from labsite.accounts import audit, schemas
from labsite.accounts.access import (
    get_person,
    person,
    person_with_address,
    require_operator,
    visible_people,
)
from labsite.accounts.auth.tokens import issue_token, revoke_token, user_of_request
from labsite.accounts.directory import anonymising, group_admin, people
from labsite.accounts.directory.groups import get_group, managed_group, visible_groups
from labsite.accounts.models import Group, User
from labsite.core.confirmations import confirm
from labsite.core.database import locked_row

router = Router(tags=["accounts"])


@router.get("me", response=schemas.PersonOut)
def show_me(request: HttpRequest) -> User:
    return person(request)


@router.patch("me", response=schemas.PersonOut)
def rename_me(request: HttpRequest, body: schemas.Renaming) -> User:
    with transaction.atomic():
        user = locked_row(User, person(request).pk)
        if (name := body.changes(user).get("name")) is not None:
            people.rename(user, user, name)
    return user


@router.get("me/tokens", response=list[schemas.TokenOut])
@paginate
def list_tokens(request: HttpRequest) -> QuerySet:
    return person(request).tokens.order_by("-pk")


@router.post("me/tokens")
def add_token(request: HttpRequest, body: schemas.TokenIn) -> dict[str, str]:
    """For the Account page only, so that a stolen token cannot make others that outlive it."""
    if user_of_request(request):
        raise PermissionDenied("A token cannot make a token. Make one on your Account page.")
    return {"token": issue_token(person(request), body.name)}


@router.delete("me/tokens/{int:token_id}", response={204: None})
def delete_token(request: HttpRequest, token_id: int) -> None:
    token = get_object_or_404(person(request).tokens, pk=token_id)
    confirm(request, [f"Every script that uses the token “{token}” stops working."])
    revoke_token(token)


@router.get("me/notices", response=list[schemas.NoticeOut])
@paginate
def list_notices(request: HttpRequest) -> QuerySet:
    return person(request).notices.all()


@router.post("me/notices/read", response={204: None})
def mark_notices_read(request: HttpRequest) -> None:
    person(request).notices.update(read=True)


@router.get("people", response=list[schemas.PersonOut])
@paginate
def list_people(request: HttpRequest, q: str = "") -> QuerySet[User]:
    return visible_people(person(request), q)


@router.post("people", response=schemas.Invited)
def invite(request: HttpRequest, body: schemas.Invitation) -> dict[str, Any]:
    require_operator(person(request), "invite people")
    user = people.invite(person(request), body.email, body.role, body.name)
    link = None if settings.SENDS_MAIL else people.copy_password_link(person(request), user)
    return vars(user) | {"link": link}


@router.get("people/{int:person_id}", response=schemas.PersonOut)
def show_person(request: HttpRequest, person_id: int) -> User:
    return get_person(person(request), person_id)


def locked_person(request: HttpRequest, person_id: int) -> User:
    return locked_row(User, get_person(person(request), person_id).pk)


@router.patch("people/{int:person_id}", response=schemas.PersonOut)
def change_person(request: HttpRequest, person_id: int, body: schemas.PersonChange) -> User:
    with transaction.atomic():
        by, user = person(request), locked_person(request, person_id)
        changes = body.changes(vars(user) | {"active": user.is_active})
        confirm(request, people.update(by, user, changes.get("role"), changes.get("active")))
        if changes.get("name") is not None:
            people.rename(by, user, changes["name"])
        if "qualified_until" in changes:
            people.set_training(by, user, changes["qualified_until"])
    return user


@router.delete("people/{int:person_id}", response={204: None})
def decline_sign_up(request: HttpRequest, person_id: int) -> None:
    with transaction.atomic():
        user = locked_person(request, person_id)
        erased = f"Erases the sign-up of {user.email}. They can sign up again."
        anonymising.decline(person(request), user)
        confirm(request, [erased])


@router.post("people/{int:person_id}/password-link")
def make_password_link(request: HttpRequest, person_id: int) -> dict[str, str]:
    return {"link": people.copy_password_link(person(request), get_person(person(request), person_id))}


@router.delete("people/{int:person_id}/two-factor", response={204: None})
def reset_two_factor(request: HttpRequest, person_id: int) -> None:
    user = get_person(person(request), person_id)
    with transaction.atomic():
        people.reset_two_factor(person(request), user)
        confirm(request, [f"Erases the authenticator and recovery codes of {user}, and tells them."])


@router.post("people/{int:person_id}/anonymise", response=schemas.PersonOut)
def anonymise(request: HttpRequest, person_id: int) -> User:
    with transaction.atomic():
        user = locked_person(request, person_id)
        confirm(request, anonymising.anonymise(person(request), user))
    return user


@router.get("groups", response=list[schemas.GroupOut])
@paginate
def list_groups(request: HttpRequest) -> QuerySet[Group]:
    return visible_groups(person(request))


@router.post("groups", response=schemas.GroupOut)
def add_group(request: HttpRequest, body: schemas.GroupIn) -> Group:
    require_operator(person(request), "make a group")
    return group_admin.save_group(person(request), Group(), body.name, body.shares_work)


@router.put("groups/{int:group_id}", response=schemas.GroupOut)
def change_group(request: HttpRequest, group_id: int, body: schemas.GroupIn) -> Group:
    group = managed_group(person(request), group_id)
    return group_admin.save_group(person(request), group, body.name, body.shares_work)


@router.patch("groups/{int:group_id}", response=schemas.GroupOut)
def edit_group(request: HttpRequest, group_id: int, body: schemas.GroupChange) -> Group:
    with transaction.atomic():
        group = locked_row(Group, managed_group(person(request), group_id).pk)
        changes = body.changes(group)
        shares_work = group.shares_work if body.shares_work is None else body.shares_work
        if shares_work and not group.shares_work:
            members = group.members.order_by("email")
            confirm(request, (f"Shows the group all designs and runs of {member}." for member in members))
        return group_admin.save_group(person(request), group, changes.get("name") or group.name, shares_work)


@router.delete("groups/{int:group_id}", response={204: None})
def delete_group(request: HttpRequest, group_id: int) -> None:
    with transaction.atomic():
        confirm(request, group_admin.delete_group(person(request), managed_group(person(request), group_id)))


@router.get("groups/{int:group_id}/members", response=list[schemas.Member])
@paginate
def list_members(request: HttpRequest, group_id: int) -> QuerySet[User]:
    return get_group(person(request), group_id).members.order_by("email")


@router.post("groups/{int:group_id}/members", response=schemas.Member)
def add_member(request: HttpRequest, group_id: int, body: schemas.Addressee) -> User:
    group, user = managed_group(person(request), group_id), person_with_address(body.email)
    group_admin.add_member(person(request), group, user)
    return user


@router.delete("groups/{int:group_id}/members/{int:person_id}", response={204: None})
def remove_member(request: HttpRequest, group_id: int, person_id: int) -> None:
    group = managed_group(person(request), group_id)
    member = get_object_or_404(group.members, pk=person_id)
    lost = f"{member} loses access to the bookings of {group}, and to everything that is shared with it."
    confirm(request, [lost, "The hours that they have used so far still count for the group."])
    group_admin.remove_member(person(request), group, member)


@router.get("audit", response=list[schemas.AuditOut])
@paginate
def list_audit(request: HttpRequest, q: str = "", kind: str = "") -> QuerySet:
    """Newest first. `q` is looked for in the actor, the action, the subject and the detail."""
    return audit.entries(person(request), q, kind)
