from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hologen.errors import InputError
from labsite.accounts.directory import people
from labsite.accounts.directory.anonymising import anonymise
from labsite.accounts.models import User
from labsite.accounts.signals import anonymising
from labsite.courses.models import Course
from labsite.courses.people import enrolling
from labsite.rigs.models import Rig
from tests.support.apps.courses import DRAFT, Caller

PASSWORD = "a long pass phrase"


def test_only_an_instructor_starts_a_course_and_it_has_a_practice_rig(room, member):
    assert Caller(member).call("POST courses", {"name": "Mine"}).status_code == 403
    assert "name" in room.teacher.refusal("POST courses", {"name": " "})
    rigs = room.enrol("ada").api("GET rigs")["items"]
    assert [rig["id"] for rig in rigs] == [Rig.objects.get(practice=True).pk]


def test_a_code_admits_a_student_until_it_is_ended(room, member, outsider, client):
    code, path = room.course.join_code, f"courses/{room.course.pk}"
    sign_up = client.get(f"/join/{code}").url
    form = {"email": "new@example.edu", "name": "New", "password1": PASSWORD, "password2": PASSWORD}
    assert "Join this course" in client.post(sign_up, form, follow=True).text
    assert User.objects.get(email="new@example.edu", is_active=True).role == "student"
    joined = Caller(member).api("POST courses/join", {"code": f"{code[:5]} {code[5:]}".lower()})
    assert (joined["id"], joined["role"], joined["join_code"]) == (room.course.pk, "student", None)
    room.teacher.api(f"PATCH {path}", {"joinable": False})
    assert room.teacher.api(f"PATCH {path}", {"joinable": True})["join_code"] != code
    assert "No course is open" in Caller(outsider).refusal("POST courses/join", {"code": code})


def test_without_mail_an_instructor_hands_out_links_only_to_unused_accounts_that_the_course_made(room):
    User.objects.create_user("known@example.edu", "student")
    people = f"courses/{room.course.pk}/people"
    new, known = (room.teacher.api(f"POST {people}", {"email": f"{n}@example.edu"}) for n in ("new", "known"))
    assert room.teacher.api(f"POST {people}/{new['id']}/link")["link"].startswith("http")
    assert "Only an operator" in room.teacher.refusal(f"POST {people}/{known['id']}/link")
    Caller(User.objects.get(email="new@example.edu"))
    assert "Only an operator" in room.teacher.refusal(f"POST {people}/{new['id']}/link")


def test_a_course_keeps_its_instructor(room):
    own = f"courses/{room.course.pk}/people/{room.course.enrolments.get().pk}"
    assert "must keep an instructor" in room.teacher.refusal(f"DELETE {own}")
    assert "must keep an instructor" in room.teacher.refusal(f"PATCH {own}", {"role": "student"})


def test_an_assistant_sees_the_work_but_sets_and_releases_nothing(room):
    assistant, path = room.enrol("helper", role="assistant"), room.assign()
    assert assistant.api(f"GET {path}/source")["title"] == DRAFT["title"]
    assert assistant.api(f"GET {path}/board")["count"] == 0
    assert assistant.call(f"PUT {path}", DRAFT).status_code == 403
    assert assistant.call(f"POST {path}/release").status_code == 403


def test_a_copy_has_the_assignments_as_drafts_and_no_students(room):
    room.enrol("ada")
    path = room.assign(due_at="2027-03-01T12:00:00Z", attempts=2, rigs=[Rig.objects.get().pk])
    source = room.teacher.api(f"GET {path}/source")
    copy = Course.objects.get(
        pk=room.teacher.api(f"POST courses/{room.course.pk}/copy", {"name": "Next"})["id"]
    )
    copied = room.teacher.api(f"GET assignments/{copy.assignments.get().pk}/source")
    assert copied == source | {"due_at": None, "published": False}
    assert [each.user for each in copy.enrolments.all()] == [room.teacher.user]


def test_students_see_no_draft_no_solution_and_no_hidden_goal(room):
    student = room.enrol("ada")
    lab = room.teacher.api(f"POST courses/{room.course.pk}/labs", {"lab": "depth"})
    path = f"assignments/{lab['id']}"
    assert student.call(f"GET {path}").status_code == 404
    room.teacher.api(f"PATCH {path}", {"published": True})
    seen = student.call(f"GET {path}").text + student.client.get(f"/{path}").text
    assert "Moving a spot in depth" in seen
    assert not any(secret in seen for secret in ("4840", "4,840", "3872", "3,872", "about 120"))
    assert "4840" in room.teacher.client.get(f"/{path}").text


def test_anonymising_takes_a_name_out_of_its_courses(room):
    student = room.enrol("ada", name="Ada Byron")
    anonymising.send(User, user=student.user, by=room.teacher.user)
    assert "Byron" not in room.teacher.client.get(f"/courses/{room.course.pk}/people").text
    assert not student.user.groups.exists()


@pytest.mark.parametrize("colleague", ["student", "assistant", "instructor"])
def test_a_course_passes_on_when_its_last_instructor_leaves(room, operator, colleague):
    other = User.objects.create_user("other@example.edu", "instructor")
    room.enrol("other", role=colleague)
    room.enrol("helper", role="assistant")
    people.update(operator, room.teacher.user, active=False)
    heir = operator if colleague == "student" else other
    Caller(heir).api(f"POST courses/{room.course.pk}/people", {"email": "new@example.edu"})
    assert operator.enrolments.exists() == (heir == operator)
    assert heir.notices.filter(subject__contains="now the instructor").count() == (colleague != "instructor")


def test_a_course_whose_instructor_left_long_ago_passes_on_when_they_are_anonymised(room, operator):
    room.enrol("ada")
    room.teacher.user.is_active = False
    anonymise(operator, room.teacher.user)
    assert Caller(operator).api(f"GET courses/{room.course.pk}")["role"] == "instructor"


def test_two_instructors_cannot_remove_each_other_at_once(room):
    other = User.objects.create_user("other@example.edu", "instructor")
    room.enrol("other", role="instructor")
    first, second = room.teacher.user.enrolments.get(), other.enrolments.get()
    enrolling.remove(first.user, second)
    with pytest.raises(InputError, match="must keep an instructor"):
        enrolling.remove(other, first)


def test_in_class_time_teams_take_turns_and_the_board_shows_each(bench_room):
    room, now = bench_room, timezone.now()
    slot = {"start": now.isoformat(), "end": (now + timedelta(hours=1)).isoformat()}
    booking = room.teacher.api(f"POST courses/{room.course.pk}/class-time", {"rig": room.hand.rig.pk, **slot})
    ada, bob, cy, path = (
        room.enrol("ada", "Red"),
        room.enrol("bob", "Red"),
        room.enrol("cy", "Blue"),
        room.assign(),
    )
    room.enrol("di", "Green")
    runs = [room.hand.work(room.start(student, path)) for student in (ada, bob, cy)]
    assert [(tile["state"], tile["frame"]) for tile in room.teacher.api(f"GET {path}/board")["items"]] == [
        ("waiting", None),
        ("not started", None),
        ("waiting", None),
    ]
    for _ in range(10):
        for command in room.hand.commands():
            room.hand.answer(command)
        runs = [room.hand.work(run) for run in runs]
    assert [run.owner for run in sorted(runs, key=lambda run: run.started_at)] == [
        ada.user,
        cy.user,
        bob.user,
    ]
    assert {run.booking_id for run in runs} == {booking["id"]}

    blue = room.teacher.api(f"GET {path}/board")["items"][0]
    assert [verdict["passed"] for verdict in blue["work"]["parts"][0]["attempts"][0]["verdicts"]] == [
        True,
        True,
    ]
    picture = f"GET runs/{blue['frame_run']}/frames/{blue['frame']}.png"
    assert room.teacher.call(picture).content.startswith(b"\x89PNG")
    assert ada.call(picture).status_code == 404
    assert "<h2>Red</h2>" in room.teacher.client.get(f"/{path}/projector").text


def test_the_staffs_pages_make_no_more_queries_for_more_students_and_assignments(bench_room):
    room, path = bench_room, bench_room.assign()
    pages = [
        "/",
        f"/{path}/board",
        f"/{path}/marking",
        f"/{path}/projector",
        f"/api/v1/{path}/board",
        *(f"/courses/{room.course.pk}{page}" for page in ("", "/people", "/gradebook")),
        f"/api/v1/courses/{room.course.pk}/gradebook",
    ]
    pages += [f"/api/v1/courses/{room.course.pk}/marks/{kind}.csv" for kind in ("canvas", "gradebook")]
    room.teacher.api(f"POST {path}/release")

    def queries_with(*logins):
        for login in logins:
            room.submit(room.enrol(login), path)
            room.submit_answers(room.enrol(f"{login}-idle"), room.assign(title=login))
        with CaptureQueriesContext(connection) as queries:
            assert {room.teacher.client.get(page).status_code for page in pages} == {200}
        return len(queries)

    assert queries_with("a") == queries_with("b", "c")


def test_an_id_too_large_for_the_database_is_simply_not_found(room):
    course, assignment, huge = f"courses/{room.course.pk}", room.assign(), 10**30
    calls = [f"GET {kind}/{huge}" for kind in ("courses", "assignments", "submissions")]
    calls += [f"DELETE {course}/people/{huge}", f"PUT {assignment}/extensions/{huge}"]
    assert {room.teacher.call(call).status_code for call in calls} == {404}


def test_someone_who_may_no_longer_teach_admits_nobody_to_the_lab(room):
    User.objects.filter(pk=room.teacher.user.pk).update(role="member")
    people = f"courses/{room.course.pk}/people"
    assert room.teacher.call(f"POST {people}", {"email": "new@example.edu"}).status_code == 403
    assert room.teacher.api(f"GET {people}")["count"] == 1


def test_a_full_course_admits_nobody_by_code_or_by_hand(room, member, monkeypatch):
    monkeypatch.setattr("labsite.courses.people.enrolling.MAX_STUDENTS", 1)
    room.enrol("ada")
    assert "at most 1 students" in Caller(member).refusal(
        "POST courses/join", {"code": room.course.join_code}
    )
    assert "may have" in room.teacher.refusal(
        f"POST courses/{room.course.pk}/people", {"email": "b@example.edu"}
    )
    assert not User.objects.filter(email="b@example.edu").exists()


def test_a_time_at_the_end_of_the_calendar_is_refused(room):
    course, never = f"courses/{room.course.pk}", "9999-12-31T23:00:00-12:00"
    slot = {"rig": Rig.objects.get().pk, "start": "2030-01-01T00:00:00Z", "end": never}
    assert "end" in room.teacher.refusal(f"POST {course}/class-time", slot)
    assert "due_at" in room.teacher.refusal(f"POST {course}/assignments", DRAFT | {"due_at": never})


def test_teams_of_one_from_before_they_had_owners_are_given_theirs(room):
    ada, bob = room.enrol("ada"), room.enrol("bob")
    bob.api(f"POST {room.assign()}/parts/1/design")
    room.enrol("bob", "Red")
    room.course.teams.update(alone=None)
    import_module("labsite.courses.migrations.0003_find_owners").find_owners(apps, connection.schema_editor())
    assert [team.alone for team in room.course.teams.order_by("pk")] == [None, ada.user, bob.user, None]
