from datetime import UTC, date, datetime
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from labsite.accounts import audit
from labsite.accounts.auth.tokens import issue_token
from labsite.accounts.directory import group_admin, people
from labsite.accounts.directory.qualifications import missing_qualification
from labsite.accounts.models import AuditEntry, Group, User
from labsite.accounts.notifications import tell
from labsite.designs.versions import create_design
from tests.support.bookings import call
from tests.support.lab import TARGET
from tests.support.people import signed_in


def change(by, user, **body):
    return signed_in(by).patch(f"/api/v1/people/{user.pk}", body, "application/json")


def group_of(operator, *members, name="Tweezers", shares_work=False):
    group = group_admin.save_group(operator, Group(), name, shares_work)
    for member in members:
        group_admin.add_member(operator, group, member)
    return group


def test_training_holds_to_the_end_of_its_last_day_in_the_labs_zone(operator, settings):
    settings.TIME_ZONE = "America/Chicago"
    assert "none on record" in missing_qualification(operator)
    operator.qualified_until = date(2027, 1, 31)
    assert missing_qualification(operator, datetime(2027, 2, 1, 5, 59, tzinfo=UTC)) is None
    assert "31 Jan 2027" in missing_qualification(operator, datetime(2027, 2, 1, 6, 0, tzinfo=UTC))


def test_changes_to_a_person_are_audited_with_who_made_them(operator, member):
    change(operator, member, role="instructor", qualified_until="2030-01-31")
    assert change(operator, member, active=False).json()["qualified_until"] == "2030-01-31"
    assert change(operator, member, qualified_until=None).json()["qualified_until"] is None
    entries = signed_in(operator).get("/api/v1/audit?kind=user&q=MEMBER@").json()["items"]
    assert [(entry["actor"]["id"], entry["action"], entry["detail"]) for entry in reversed(entries)] == [
        (operator.pk, "changed the role of", "From member to instructor"),
        (operator.pk, "set the laser training of", "Valid until 2030-01-31"),
        (operator.pk, "removed the access of", ""),
        (operator.pk, "set the laser training of", "Withdrawn"),
    ]


@pytest.mark.parametrize("body", [{"role": "member"}, {"active": False}])
def test_an_operator_cannot_lock_themselves_out(operator, body):
    assert "another operator" in change(operator, operator, **body).json()["detail"]
    assert User.objects.filter(role="operator", is_active=True).exists()


def test_a_keyed_notice_is_told_once_and_a_subject_cannot_add_a_header(inbox, member):
    for _ in range(2):
        tell([member], "<b>Soon</b>\nBcc: other@example.org", url="/rigs", key="reminder")
    (message,) = inbox
    assert (message["Bcc"], message["Subject"]) == (None, "[Hololab] <b>Soon</b> Bcc: other@example.org")
    page = signed_in(member)
    assert page.get("/account").context["unread_notices"]() == 1
    assert "&lt;b&gt;Soon" in page.get("/notices").text
    assert page.get("/account").context["unread_notices"]() == 0


def test_a_group_sees_its_members_designs_only_while_it_shares_its_work(operator, member, outsider):
    group, design = group_of(operator, member, outsider), create_design(member, TARGET)
    page, address = signed_in(outsider), f"/api/v1/designs/{design.pk}"
    assert page.get(address).status_code == 404
    group_admin.save_group(operator, group, group.name, True)
    assert page.get(address).json()["may_edit"] is False
    assert member.notices.first().subject == "Tweezers now shares its work"
    group_admin.remove_member(operator, group, outsider)
    assert page.get(address).status_code == 404


def test_one_design_is_shared_with_a_group_of_ones_own_and_with_no_other(operator, member, outsider):
    ours, theirs = group_of(operator, member, outsider), group_of(operator, operator, name="Vortices")
    address = f"/api/v1/designs/{create_design(member, TARGET).pk}"

    def share(**body):
        return signed_in(member).post(f"{address}/shares", body, "application/json")

    assert (share(group=theirs.pk).status_code, share().status_code) == (404, 422)
    (made,) = share(group=ours.pk, may_edit=True).json()
    assert (made["group"], made["email"]) == ("Tweezers", None)
    assert signed_in(outsider).get(address).json()["may_edit"] is True


def test_a_class_is_changed_by_its_course_alone(operator):
    group = Group.objects.create(name="Optics 101", kind=Group.Kind.CLASS)
    assert call(operator, "patch", f"groups/{group.pk}", {"shares_work": True}).status_code == 403


def test_the_lists_make_no_more_queries_when_they_are_long(operator):
    group, page = group_of(operator, operator), signed_in(operator)
    pages = ["/people", "/people/audit", "/groups", f"/groups/{group.pk}", "/notices"]
    calls = [f"/api/v1/{name}" for name in ("people", "audit", "groups", "me/notices")]

    def queries(path):
        with CaptureQueriesContext(connection) as made:
            assert page.get(path).status_code == 200
        return len(made)

    short = [queries(path) for path in pages + calls]
    for number in range(5):
        user = people.invite(operator, f"person{number}@example.org", "member")
        group_admin.add_member(operator, group, user)
        audit.record(user, "tested", group_of(operator, operator, name=f"Group {number}"))
    assert [queries(path) for path in pages + calls] == short


def test_the_audit_log_does_not_show_operators_the_name_of_a_design(operator, member, outsider):
    design = create_design(member, TARGET.model_copy(update={"name": "Patent draft"}))
    path, body = f"/api/v1/designs/{design.pk}/shares", {"email": outsider.email}
    assert signed_in(member).post(path, body, "application/json").status_code == 200
    log = signed_in(operator).get("/people/audit").text
    assert f"Design {design.pk}" in log
    assert "Patent" not in log

    AuditEntry.objects.filter(kind="design").update(subject=design.name)  # As 0.1.0 wrote it
    migration = import_module("labsite.accounts.migrations.0004_number_private_subjects")
    migration.number(apps, connection.schema_editor())
    assert AuditEntry.objects.get(kind="design").subject == f"Design {design.pk}"


def test_a_search_of_any_length_is_answered(operator):
    for path in ("people", "audit"):
        assert signed_in(operator).get(f"/api/v1/{path}", {"q": "a" * 60_000}).json()["count"] == 0


def test_a_person_cannot_have_any_number_of_tokens(member, monkeypatch):
    monkeypatch.setattr("labsite.accounts.auth.tokens.MOST_TOKENS", 1)
    issue_token(member, "First")
    assert "Revoke one" in call(member, "post", "me/tokens", {"name": "Second"}).text
    assert member.tokens.count() == 1
