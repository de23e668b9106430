"""An archived course can be read and restored, and nothing in it changes."""

import json
from types import SimpleNamespace

from django.core.serializers.json import DjangoJSONEncoder

from labsite.accounts.directory import people
from labsite.runs.models import Run
from tests.support.apps.courses import Caller
from tests.support.routes import courses as table

STILL_ALLOWED = ("/archive", "/copy", "/handout")


def test_every_call_that_would_change_an_archived_course_is_refused(hand_rig, operator, member, outsider):
    world = SimpleNamespace(
        operator=operator, owner=member, teammate=outsider, hand_rig=hand_rig, rig=hand_rig.rig
    )
    table.furnish(world)
    teacher, student, course = Caller(operator), Caller(member), f"courses/{world.course.pk}"
    rows = [(*key.format(**vars(world)).split(), route) for key, route in table.ROUTES.items()]
    marks = teacher.api(f"GET {course}/gradebook")
    assert teacher.api(f"POST {course}/archive")["archived"]
    for method, path, route in rows:
        if method == "GET" and "owner" in route:
            assert student.client.get(path).status_code < 400 or path.startswith("/join"), path
        # A platform's calls fail sooner, in a lab that has none.
        elif (
            method != "GET"
            and path.count("/") > 3
            and path.split("/")[4].isdigit()
            and "platform" not in path
        ):
            body = getattr(route, "json", None) or {}
            body = json.dumps(body(world) if callable(body) else body, cls=DjangoJSONEncoder)
            if form := getattr(route, "form", None):
                answer = teacher.client.post(path, form(world))
            else:
                caller = student if path.endswith("/submission") else teacher
                answer = caller.client.generic(method, path, body, "application/json")
            assert (b"is archived" in answer.content) != path.endswith(STILL_ALLOWED), path
            teacher.api(f"POST {course}/archive")
    assert not teacher.api(f"POST {course}/archive", {"archived": False})["archived"]
    assert teacher.api(f"GET {course}/gradebook") == marks
    teacher.api(f"PATCH {course}", {"name": "Waves"})


def test_an_archived_course_admits_nobody_counts_no_attempt_and_still_passes_on(bench_room, member, operator):
    room, path = bench_room, bench_room.assign()
    ada, course = room.enrol("ada"), f"courses/{room.course.pk}"
    design = ada.api(f"POST {path}/parts/1/design")["id"]
    room.submit_answers(room.enrol("bob"), path)
    assert room.teacher.asked(f"POST {course}/archive") == [
        "1 team can no longer submit “Five spots”.",
        "“Five spots” has 1 submission still to mark.",
        "The marks for “Five spots” are not released, so the students do not see them.",
    ]
    room.teacher.api(f"POST {course}/archive")
    assert "No course is open" in Caller(member).refusal("POST courses/join", {"code": room.course.join_code})
    run = ada.api("POST runs", {"design": design, "rig": room.hand.rig.pk})
    assert Run.objects.filter(pk=run["id"], attempt=None).exists()
    people.update(operator, room.teacher.user, active=False)
    assert Caller(operator).api(f"GET {course}")["role"] == "instructor"
