"""What becomes of work and marks when teams change."""

import re
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from labsite.courses.people.teams import seat
from labsite.runs.models import Share


@pytest.fixture
def path(room):
    return room.assign()


def team_with_answer(room, path, name, *logins):
    members = [room.enrol(login, name, name=login.title()) for login in logins]
    members[0].api(f"PATCH {path}/work", {"answers": {2: f"By {name}"}})
    return members


def answers_of(path, *students):
    return [each.api(f"GET {path}/work")["answers"].get("2") for each in students]


@transaction.atomic
def regroup(room, **teams):
    """All at once, as a roster does."""
    enrolments = room.course.enrolments
    seats = [(enrolments.get(user__email=f"{login}@example.edu"), team) for login, team in teams.items()]
    return seat(room.course, seats)


def marking_rows(room, path):
    rows = re.findall(r'<th scope="row">(.*?)</th>', room.teacher.client.get(f"/{path}/marking").text, re.S)
    return [" ".join(strip_tags(row).split()) for row in rows]


def test_marks_are_listed_against_those_who_submitted_after_teams_change(room, path):
    ada, _ = team_with_answer(room, path, "Red", "ada", "bob")
    cy, _ = team_with_answer(room, path, "Blue", "cy", "di")
    for student, points in ((ada, 4), (cy, 1)):
        submission = room.submit_answers(student, path)
        room.teacher.api(f"PUT {submission}/mark", {"question_points": {2: points}})
    room.teacher.api(f"POST {path}/release")
    regroup(room, bob="Blue", cy="Red", di="Green")
    room.enrol("eve", "Red", name="Eve")

    assert marking_rows(room, path) == ["Blue Cy, Di", "Red Ada, Bob Joined afterwards, with no mark: Eve"]
    board = room.teacher.api(f"GET {path}/board")["items"]
    assert [tile["submitters"] for tile in board] == [["Cy", "Di"], ["Ada", "Bob"]]
    export = room.teacher.call(f"GET courses/{room.course.pk}/marks/moodle.csv").getvalue().decode()
    assert [row.split(",")[2] for row in export.splitlines()[1:]] == ["4.0", "4.0", "1.0", "1.0", ""]


def test_a_submission_keeps_the_name_of_one_who_has_joined_a_team_or_left_the_course(room, path):
    ada = room.enrol("ada", name="Ada")
    submission = room.submit_answers(ada, path)
    room.enrol("ada", "Red")
    assert marking_rows(room, path) == ["Ada"]
    room.teacher.api(f"DELETE {room.place_of(ada)}")
    assert room.teacher.api(f"GET {submission}")["submitters"] == ["Ada"]
    assert "<h1>Ada</h1>" in room.teacher.client.get(f"/{submission}").text


def test_a_submitter_who_changes_team_still_sees_the_run_that_was_marked(bench_room):
    room, path = bench_room, bench_room.assign()
    ada, bob = room.enrol("ada", "Red"), room.enrol("bob", "Red")
    run = f"GET runs/{room.submit(ada, path)['runs'][0]['run']}"
    room.enrol("bob", "Blue")
    assert bob.call(run).status_code == 200

    Share.objects.exclude(person=None).delete()  # As the first release stored it.
    assert bob.call(run).status_code == 404
    migration = import_module("labsite.courses.migrations.0006_share_with_submitters")
    migration.share_with_submitters(apps, connection.schema_editor())
    assert bob.call(run).status_code == 200


@pytest.mark.parametrize("way", ["by its own form", "one member at a time", "by a roster"])
def test_a_renamed_team_keeps_its_design_answers_and_attempts(bench_room, way):
    room, path = bench_room, bench_room.assign(attempts=2)
    ada, bob = team_with_answer(room, path, "Red", "ada", "bob")
    run = room.start(ada, path)
    before = ada.api(f"GET {path}/work")
    if way == "by its own form":
        room.teacher.api(f"PATCH courses/{room.course.pk}/teams/{before['team']}", {"name": "Crimson"})
    elif way == "by a roster":
        assert regroup(room, ada="Crimson", bob="crimson") == ["Red is renamed Crimson, and keeps its work."]
    else:
        for student in (ada, bob):
            room.teacher.api(f"PATCH {room.place_of(student)}", {"team": "Crimson"})
    for student in (ada, bob):
        assert student.api(f"GET {path}/work") == before
        assert student.api(f"POST {path}/parts/1/design")["id"] == run.design_version.design_id
        assert student.user.groups.filter(name="Optics: Crimson").count() == 1
    assert marking_rows(room, path) == ["Crimson Ada, Bob"]


def test_teams_that_pass_their_names_on_or_swap_them_keep_their_own_work(room, path):
    students = [team_with_answer(room, path, name, login)[0] for name, login in (("1", "ada"), ("2", "bob"))]
    for names in (("2", "3"), ("3", "2")):
        regroup(room, ada=names[0], bob=names[1])
        assert answers_of(path, *students) == ["By 1", "By 2"]
        assert tuple(each.user.enrolments.get().team.name for each in students) == names


def test_joining_another_team_renames_nothing(room, path):
    (ada,), cy = team_with_answer(room, path, "Red", "ada"), room.enrol("cy", "Blue")
    regroup(room, ada="Blue")
    assert answers_of(path, ada, cy) == [None, None]
    regroup(room, ada="Red")
    assert answers_of(path, ada) == ["By Red"]


def test_a_team_cannot_take_the_name_of_another_in_use(room, path):
    ada, _ = room.enrol("ada", "Red"), room.enrol("bob", "Blue")
    rename = f"PATCH courses/{room.course.pk}/teams/{ada.user.enrolments.get().team_id}"
    assert "already has a team named “blue”" in room.teacher.refusal(rename, {"name": "blue"})
    room.enrol("bob", "")
    room.teacher.api(rename, {"name": "blue"})
    assert room.enrol("cy", "Blue").user.enrolments.get().team == ada.user.enrolments.get().team


def test_renaming_more_teams_takes_no_more_queries(room, path):
    def queries_for(*logins):
        for login in logins:
            team_with_answer(room, path, f"Old {login}", login)
        seats = [
            (each, f"New {each.pk}") for each in room.course.enrolments.filter(team__name__startswith="Old")
        ]
        with CaptureQueriesContext(connection) as queries:
            assert len(seat(room.course, seats)) == len(logins)
        return len(queries)

    assert queries_for("a") == queries_for("b", "c", "d")
