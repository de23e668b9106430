"""People, groups, notices and the audit log. Tokens are made on the Account page, so one cannot breed."""

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.pagination import paginate

from labsite.accounts import anonymising, audit, people, schemas, staffing
from labsite.accounts.access import get_person, person, person_with_address, require_operator, visible_people
from labsite.accounts.groups import get_group, managed_group, visible_groups
from labsite.accounts.models import Group, User
from labsite.accounts.tokens import revoke_token

router = Router(tags=["accounts"])
NOTHING = {204: None}


@router.get("me", response=schemas.PersonOut)
def show_me(request: HttpRequest) -> User:
    return person(request)


@router.patch("me", response=schemas.PersonOut)
def rename_me(request: HttpRequest, body: schemas.Renaming) -> User:
    people.rename(person(request), person(request), body.name)
    return person(request)


@router.get("me/tokens", response=list[schemas.TokenOut])
@paginate
def list_tokens(request: HttpRequest) -> QuerySet:
    return person(request).tokens.order_by("-pk")


@router.delete("me/tokens/{int:token_id}", response=NOTHING)
def delete_token(request: HttpRequest, token_id: int) -> Status:
    revoke_token(person(request), token_id)
    return Status(204, None)


@router.get("me/notices", response=list[schemas.NoticeOut])
@paginate
def list_notices(request: HttpRequest) -> QuerySet:
    return person(request).notices.all()


@router.post("me/notices/read", response=NOTHING)
def mark_notices_read(request: HttpRequest) -> Status:
    person(request).notices.update(read=True)
    return Status(204, None)


@router.get("people", response=list[schemas.PersonOut])
@paginate
def list_people(request: HttpRequest, q: str = "") -> QuerySet[User]:
    return visible_people(person(request), q)


@router.post("people", response=schemas.PersonOut)
def invite(request: HttpRequest, body: schemas.Invitation) -> User:
    require_operator(person(request), "invite people")
    return people.invite(person(request), body.email, body.role, body.name)


@router.get("people/{int:person_id}", response=schemas.PersonOut)
def show_person(request: HttpRequest, person_id: int) -> User:
    return get_person(person(request), person_id)


@router.patch("people/{int:person_id}", response=schemas.PersonOut)
def change_person(request: HttpRequest, person_id: int, body: schemas.PersonChange) -> User:
    by, user = person(request), get_person(person(request), person_id)
    with transaction.atomic():
        people.update(by, user, body.role, body.active)
        if body.name is not None:
            people.rename(by, user, body.name)
        if "qualified_until" in body.model_fields_set:
            people.set_training(by, user, body.qualified_until)
    return user


@router.delete("people/{int:person_id}", response=NOTHING)
def decline_sign_up(request: HttpRequest, person_id: int) -> Status:
    anonymising.decline(person(request), get_person(person(request), person_id))
    return Status(204, None)


@router.post("people/{int:person_id}/password-link")
def make_password_link(request: HttpRequest, person_id: int) -> dict[str, str]:
    return {"link": people.copy_password_link(person(request), get_person(person(request), person_id))}


@router.delete("people/{int:person_id}/two-factor", response=NOTHING)
def reset_two_factor(request: HttpRequest, person_id: int) -> Status:
    people.reset_two_factor(person(request), get_person(person(request), person_id))
    return Status(204, None)


@router.post("people/{int:person_id}/anonymise", response=schemas.PersonOut)
def anonymise(request: HttpRequest, person_id: int) -> User:
    user = get_person(person(request), person_id)
    anonymising.anonymise(person(request), user)
    return user


@router.get("groups", response=list[schemas.GroupOut])
@paginate
def list_groups(request: HttpRequest) -> QuerySet[Group]:
    return visible_groups(person(request))


@router.post("groups", response=schemas.GroupOut)
def add_group(request: HttpRequest, body: schemas.GroupIn) -> Group:
    require_operator(person(request), "make a group")
    return staffing.save_group(person(request), Group(), body.name, body.shares_work)


@router.put("groups/{int:group_id}", response=schemas.GroupOut)
def change_group(request: HttpRequest, group_id: int, body: schemas.GroupIn) -> Group:
    group = managed_group(person(request), group_id)
    return staffing.save_group(person(request), group, body.name, body.shares_work)


@router.delete("groups/{int:group_id}", response=NOTHING)
def delete_group(request: HttpRequest, group_id: int) -> Status:
    staffing.delete_group(person(request), managed_group(person(request), group_id))
    return Status(204, None)


@router.get("groups/{int:group_id}/members", response=list[schemas.Member])
@paginate
def list_members(request: HttpRequest, group_id: int) -> QuerySet[User]:
    return get_group(person(request), group_id).members.order_by("email")


@router.post("groups/{int:group_id}/members", response=schemas.Member)
def add_member(request: HttpRequest, group_id: int, body: schemas.Addressee) -> User:
    group, user = managed_group(person(request), group_id), person_with_address(body.email)
    staffing.add_member(person(request), group, user)
    return user


@router.delete("groups/{int:group_id}/members/{int:person_id}", response=NOTHING)
def remove_member(request: HttpRequest, group_id: int, person_id: int) -> Status:
    group = managed_group(person(request), group_id)
    staffing.remove_member(person(request), group, get_object_or_404(group.members, pk=person_id))
    return Status(204, None)


@router.get("audit", response=list[schemas.AuditOut])
@paginate
def list_audit(request: HttpRequest, q: str = "", kind: str = "") -> QuerySet:
    """Newest first. `q` is looked for in the actor, the action, the subject and the detail."""
    return audit.entries(person(request), q, kind)
