from django.core.management import call_command
from django.test import Client, RequestFactory

from labsite.accounts.auth import sign_up as joining
from labsite.accounts.directory import group_admin, people
from labsite.accounts.models import AuditEntry, Group, User
from tests.support.apps.accounts import PASSWORD, TWICE, choose_password, link_in, sign_in, who, with_password
from tests.support.bookings import call
from tests.support.people import signed_in

ADA = "ada@example.org"


def sign_up(client, path="/sign-up", **more):
    return client.post(path, {"email": ADA.title(), "name": "Ada", **TWICE, **more}, follow=True)


def approve(operator):
    ada = User.objects.get(email=ADA)
    call(operator, "patch", f"people/{ada.pk}", {"role": "instructor", "active": True})


def test_an_invitation_arrives_by_smtp_and_its_link_works_once(inbox, operator, client):
    answer = call(operator, "post", "people", {"email": ADA, "role": "student"})
    (message,) = inbox
    assert (message["To"], answer.json()["link"]) == (ADA, None)
    choose_password(client, link_in(message))
    assert client.get("/api/v1/me").json()["role"] == "student"
    assert "used or has expired" in Client().get(link_in(message)).text


def test_without_mail_the_operator_is_shown_the_invitation_to_copy(operator, client):
    link = call(operator, "post", "people", {"email": ADA, "role": "member"}).json()["link"]
    choose_password(client, link)
    assert who(client) == ADA


def test_inviting_a_known_address_changes_nobody(operator, member):
    page = call(operator, "post", "people", {"email": member.email.upper(), "role": "operator"})
    assert "already exists" in page.text
    assert User.objects.filter(role="operator").get() == operator


def test_someone_who_signs_up_gets_in_only_once_an_operator_approves(operator, client):
    assert "Waiting for an operator" in sign_up(client, role="operator", is_active="on").text
    assert "Waiting for an operator" in sign_in(client, ADA).text
    assert (who(client), User.objects.get(email=ADA).role) == (None, "member")
    assert operator.notices.get().subject == f"{ADA} asks to join the lab"
    approve(operator)
    listed = signed_in(operator).get("/people", {"q": ADA}).text
    assert ("Not signed in yet" in listed, "Invited" in listed) == (True, False)
    sign_in(client, ADA)
    assert client.get("/api/v1/me").json()["role"] == "instructor"


def test_a_sign_up_is_not_told_that_a_refused_mail_was_sent(inbox, operator, client):
    inbox.refusals[ADA] = "550 Unknown"
    sign_up(client)
    approve(operator)
    page = sign_in(client, ADA).text
    assert ("will try to mail" in page, " sent" in page) == (True, False)
    assert "Sign in with your password" in client.get("/sign-up/confirm/expired").text


def test_where_mail_is_sent_an_approved_person_must_also_confirm_their_address(inbox, operator, client):
    sign_up(client)
    approve(operator)
    sign_in(client, ADA)
    assert who(client) is None
    client.post(link_in(inbox[-1]))
    assert who(client) == ADA


def test_a_declined_sign_up_leaves_neither_name_nor_address(operator, client):
    sign_up(client)
    call(operator, "delete", f"people/{User.objects.get(email=ADA).pk}")
    assert User.objects.get() == operator
    assert "ada" not in str([*AuditEntry.objects.values(), *operator.notices.values()]).lower()


def test_declining_a_sign_up_erases_nothing_else_that_bears_its_name(operator, member, client):
    group_admin.add_member(operator, group_admin.save_group(operator, Group(), "Optics", False), member)
    sign_up(client, name="Optics")
    call(operator, "delete", f"people/{User.objects.get(email=ADA).pk}")
    assert not User.objects.filter(email=ADA).exists()
    assert [entry.subject for entry in AuditEntry.objects.filter(kind="group")] == ["Optics", "Optics"]
    assert member.notices.get().subject == "You are now in the group Optics"


def test_a_vouched_visitor_becomes_a_student_at_once_and_returns_to_the_page(client):
    request = RequestFactory().get("/notices")
    request.session = client.session
    address = joining.sign_up_vouched(request).url
    request.session.save()
    assert sign_up(client, address).redirect_chain[-1][0] == "/notices"
    assert client.get("/api/v1/me").json()["role"] == "student"


def test_a_roster_admits_a_waiting_address_but_not_the_password_that_anyone_may_have_set(operator, client):
    sign_up(client)
    ada = people.admit_students(operator, {ADA: ""})[0][ADA]
    sign_in(client, ADA)
    assert (ada.is_active, ada.role, who(client)) == (True, "student", None)


def test_adduser_gives_no_role_to_the_password_of_an_unchecked_sign_up(client):
    sign_up(client)
    call_command("adduser", ADA, "--role", "operator")
    sign_in(client, ADA)
    assert (User.objects.get(is_active=True).role, who(client)) == ("operator", None)


def test_a_roster_changes_nobody_who_is_in_the_lab_or_was_removed_from_it(operator, member):
    people.update(operator, member, active=False)
    for user in (operator, member):
        found = people.admit_students(operator, {user.email: ""})[0][user.email]
        assert (found.role, found.is_active) == (user.role, user.is_active)


def test_a_reset_link_is_mailed_to_known_addresses_only_and_ends_other_sessions(inbox, member, client):
    elsewhere = signed_in(member)
    answers = [client.post("/password", {"email": address}).url for address in (ADA, member.email)]
    (message,) = inbox
    choose_password(client, link_in(message))
    assert (answers[0], who(client), who(elsewhere)) == (answers[1], member.email, None)


def test_without_mail_a_reset_tells_the_operators_once_and_shows_the_visitor_no_link(
    operator, member, client
):
    for _ in range(2):
        assert (
            "operators have been told" in client.post("/password", {"email": member.email}, follow=True).text
        )
    assert operator.notices.get().url == f"/people/{member.pk}"


def test_five_wrong_passwords_pause_one_account_and_no_other(member, outsider, client):
    for user in (member, outsider):
        with_password(user)
    for _ in range(5):
        sign_in(client, member.email, "wrong")
    assert "Too many failed" in sign_in(client, member.email).text
    sign_in(client, outsider.email)
    assert who(client) == outsider.email


def test_a_class_at_one_address_signs_in_together_though_each_mistypes_once(client):
    attempts = ["wrong", PASSWORD]
    for number in range(31):
        student = with_password(User.objects.create_user(f"student{number}@example.org", "student"))
        client.cookies.clear()
        answers = [client.post("/sign-in", {"login": student.email, "password": tried}) for tried in attempts]
        assert [answer.status_code for answer in answers] == [200, 302]
