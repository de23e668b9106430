from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from labsite.accounts import audit
from labsite.accounts.auth.tokens import issue_token
from labsite.accounts.directory import anonymising, group_admin, people
from labsite.accounts.models import AuditEntry, Group, Notice, User
from labsite.accounts.notifications import tell
from labsite.bookings.changes import guests
from labsite.designs.versions import create_design
from tests.support.apps.accounts import sign_in, who, with_password, with_two_factor
from tests.support.bookings import call, told
from tests.support.lab import TARGET

JANUARY = -50 * 24


def forget(operator, user):
    people.update(operator, user, active=False)
    anonymising.anonymise(operator, user)
    return f"Former member {user.pk}"


def upgrade():
    """The rows lose their ids, which cee8311 did not store, and the migration finds them."""
    for model in (AuditEntry, Notice):
        model.objects.update(mentions={})
    import_module("labsite.accounts.migrations.0006_find_mentions").find(apps, connection.schema_editor())


def test_anonymising_leaves_no_name_or_address_in_any_table_and_keeps_the_work(
    operator, member, client, campus
):
    al = with_password(people.invite(operator, "al@example.org", "member", "Alfred Kastler"))
    people.rename(al, al, "Al")
    design = create_design(al, TARGET)
    group_admin.add_member(operator, Group.objects.create(name="Tweezers"), al)
    issue_token(al, "Kastler's laptop")
    campus.sign_in(client, al.email, sub="1902")
    sign_in(client, al.email)
    with_two_factor(al)
    client.post("/password", {"email": al.email})
    tell([member], (al, " hands a booking to Alice"))
    assert "“Remove access” first" in call(operator, "post", f"people/{al.pk}/anonymise").json()["detail"]
    call(operator, "patch", f"people/{al.pk}", {"active": False})
    call(operator, "post", f"people/{al.pk}/anonymise")

    stand_in = f"Former member {al.pk}"
    assert told(member) == [f"{stand_in} hands a booking to Alice"]
    everything = str([list(model._base_manager.values()) for model in apps.get_models()])
    assert [word for word in ("al@example", "Kastler", "Al'", "'1902'") if word in everything] == []
    design.refresh_from_db()
    assert (str(design.owner), who(client)) == (stand_in, None)
    assert call(operator, "patch", f"people/{al.pk}", {"active": True}).status_code == 422


@pytest.mark.parametrize("stored", [lambda: None, upgrade], ids=["with ids", "without"])
def test_anonymising_jan_leaves_january_and_a_group_called_after_it_alone(
    desk, stored, operator, member, outsider
):
    desk.now += timedelta(hours=JANUARY)
    desk.rules(needs_approval=True)
    people.rename(member, member, "Jan")
    group_admin.add_member(operator, Group.objects.create(name="Jan intake"), outsider)
    guests.hand_over(outsider, desk.book(outsider, JANUARY + 1, JANUARY + 2), member.email)
    stored()
    stand_in = forget(operator, member)

    assert told(operator) == [f"{outsider} asks for Bench", f"{stand_in} asks for Bench"]
    assert {notice.body for notice in operator.notices.all()} == {"Sun 10 Jan 2027, 01:00 to 02:00 (UTC)"}
    assert told(outsider) == ["You are now in the group Jan intake"]
    assert all("10 Jan 2027" in entry.detail for entry in AuditEntry.objects.filter(kind="booking"))
    renaming = AuditEntry.objects.get(action="renamed")
    assert (renaming.subject, renaming.detail) == (stand_in, f"To {stand_in}")


def test_a_namesake_keeps_their_name_even_in_one_sentence_with_the_other(operator, member, outsider):
    for user in (member, outsider):
        people.rename(user, user, "Sam Lee")
    audit.record(operator, "handed over", operator, ("From ", member, " to ", outsider, ", after ", member))
    entry, first = AuditEntry.objects.filter(action="handed over"), forget(operator, member)
    assert entry.get().detail == f"From {first} to Sam Lee, after {first}"
    second = forget(operator, outsider)
    assert entry.get().detail == f"From {first} to {second}, after {first}"


@pytest.mark.parametrize(
    ("field", "sentence"),
    [
        ("shared", "With {}"),
        ("shared", "With {}, to comment"),
        ("stopped sharing", "With {}"),
        ("handed over", "From {} to Ada"),
        ("handed over", "From Ada to {}"),
        ("subject", "{} asks for Jan's bench"),
        ("subject", "A booking of Bench was handed to {}"),
        ("subject", "{} shared “Jan to Feb” with you"),
        ("subject", "{} moved some of your work to the bin"),
        ("body", "{}, its only instructor, has left. You can add another on its list of people."),
    ],
)
def test_each_sentence_stored_without_ids_loses_the_name_of_its_day(operator, member, field, sentence):
    people.rename(member, member, "Jan to Feb")
    if field in ("subject", "body"):
        row = Notice.objects.create(user=operator, at=timezone.now(), **{field: sentence.format(member)})
    else:
        row = AuditEntry.objects.create(action=field, at=timezone.now(), detail=sentence.format(member))
        field = "detail"
    people.rename(member, member, "Johannes")
    people.rename(operator, operator, "Jan to Feb")
    upgrade()
    stand_in = forget(operator, member)
    row.refresh_from_db()
    assert getattr(row, field) == sentence.format(stand_in)


def test_an_old_name_that_two_people_bore_is_erased_without_saying_whose_it_was(operator, member, outsider):
    User.objects.exclude(pk=operator.pk).update(name="Jan")
    tell([operator], "Jan asks for Bench")
    upgrade()
    forget(operator, member)
    forget(operator, outsider)
    assert told(operator) == ["someone asks for Bench"]
