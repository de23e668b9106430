"""Mail against an SMTP server on loopback that delays, refuses or is away."""

from datetime import timedelta

import pytest
from django.utils import timezone

from labsite.accounts import outbox
from labsite.accounts.directory import anonymising, people
from labsite.accounts.models import Mail, Notice, User
from labsite.accounts.notifications import tell
from tests.support.apps.courses import Classroom
from tests.support.people import signed_in
from tests.support.processes.ports import free_port

ADA = "ada@example.edu"


def wait(minutes):
    for mail in Mail.objects.all():
        mail.due_at -= timedelta(minutes=minutes)
        mail.save()
    outbox.deliver()


def test_mail_that_is_put_off_is_tried_again_and_arrives_once(inbox, operator):
    inbox.refusals[ADA] = "451 Greylisted"
    ada = people.invite(operator, ADA, "member")
    assert "451 Greylisted" in signed_in(operator).get(ada.get_absolute_url()).text
    inbox.refusals.clear()
    wait(0)
    assert inbox == []
    wait(1)
    wait(1000)
    assert [message["To"] for message in inbox] == [ADA]
    assert not Notice.objects.exists()


def test_a_refused_invitation_is_told_to_who_invited_and_to_the_operators(inbox, operator):
    room, inbox.refusals[ADA] = Classroom.new(), f"550 <{ADA}> is unknown"
    ada, _ = room.enrol("ada").user, room.enrol("bob")
    assert [message["To"] for message in inbox] == ["bob@example.edu"]
    for reader in (operator, room.teacher.user):
        assert "550" in reader.notices.get(subject="Mail was not delivered").body
    assert room.teacher.client.get(f"/courses/{room.course.pk}/people").text.count("Mail not delivered") == 1
    assert "is unknown" in signed_in(operator).get(ada.get_absolute_url()).text
    tell([ada], "News")
    assert (operator.notices.count(), Mail.objects.count()) == (1, 0)

    people.update(operator, ada := User.objects.get(email=ADA), active=False)
    anonymising.anonymise(operator, ada)
    assert ADA not in str([*Notice.objects.values(), *User.objects.values()])


@pytest.mark.parametrize("returns", [True, False])
def test_mail_waits_a_day_for_a_server_that_is_away(inbox, operator, member, settings, returns):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    tell([member], "First")
    tell([member], "Second")
    assert operator.notices.first().subject == "The lab cannot send mail"
    for _ in range(8):
        wait(480)
    assert Mail.objects.filter(due_at__gt=timezone.now()).count() == 2
    if returns:
        settings.EMAIL_PORT = port
    wait(480)
    assert [message["Subject"] for message in inbox] == returns * ["[Hololab] First", "[Hololab] Second"]
    assert operator.notices.filter(subject="Mail was not delivered").exists() != returns
    assert not Mail.objects.exists()


def test_a_refused_password_link_is_not_said_to_be_on_its_way(inbox, operator, member, client):
    inbox.refusals[member.email] = "552 Mailbox full"
    page = client.post("/password", {"email": member.email}, follow=True).text
    assert "on its way" not in page
    assert "ask an operator" in page
    assert "Mailbox full" in operator.notices.get().body

    inbox.refusals.clear()
    tell([member], "News")
    assert "not delivered" not in signed_in(operator).get(member.get_absolute_url()).text
