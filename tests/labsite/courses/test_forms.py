"""A form changes only what it was asked to, and says first what cannot be undone."""

import pytest

from tests.support.apps.courses import DRAFT


@pytest.fixture
def path(room):
    return room.assign()


def edit(**fields):
    """Each is a pair: as the form was opened, and as it is sent."""
    was = {name: old for name, (old, _) in fields.items()}
    return {name: new for name, (_, new) in fields.items()} | {"was": was}


def test_two_open_forms_for_an_assignment_keep_each_others_changes_or_meet_a_conflict(room, path):
    opened = room.teacher.api(f"GET {path}/source")
    easier, harder = ([opened["parts"][0] | {"title": title}] for title in ("Easier", "Harder"))
    room.teacher.api(f"PATCH {path}", edit(attempts=(None, 3), parts=(opened["parts"], easier)))
    room.teacher.api(f"PATCH {path}", edit(handout=(opened["handout"], "New"), rigs=([], [])))
    assert room.teacher.call(f"PATCH {path}", edit(parts=(opened["parts"], harder))).status_code == 409
    assert room.teacher.api(f"GET {path}/source") == opened | {
        "attempts": 3,
        "parts": easier,
        "handout": "New",
    }
    assert "must ask for a number" in room.teacher.refusal(f"PATCH {path}", {"questions": []})


def test_two_open_forms_for_a_course_or_a_person_do_too(room):
    course, ada = f"courses/{room.course.pk}", room.place_of(room.enrol("ada"))
    room.teacher.api(f"PATCH {course}", edit(name=("Optics", "Waves")))
    assert room.teacher.call(f"PATCH {course}", edit(name=("Optics", "Rays"))).status_code == 409
    assert room.teacher.api(f"PATCH {course}", {"joinable": False})["name"] == "Waves"
    room.teacher.api(f"PATCH {ada}", edit(team=("", "Red")))
    assert room.teacher.call(f"PATCH {ada}", edit(team=("", "Blue"))).json()["current"] == {"team": "Red"}


def test_one_markers_two_open_forms_for_a_mark_do_too(room, path):
    mark = f"PATCH {room.submit_answers(room.enrol('ada'), path)}/mark"
    room.teacher.api(mark, edit(question_points=({}, {2: 3})))
    saved = room.teacher.api(mark, edit(comment=("", "Good")))["mark"]
    assert (saved["total"], saved["comment"]) == (3, "Good")
    assert room.teacher.call(mark, edit(question_points=({}, {2: 1}))).status_code == 409
    assert room.teacher.api(mark, edit(question_points=({2: 3}, {2: 4})))["mark"]["total"] == 4


def test_two_open_forms_for_an_extension_do_too(room):
    due, later = "2090-01-01T00:00:00Z", "2090-02-01T00:00:00Z"
    ada, path = room.enrol("ada"), room.assign(due_at=due, attempts=1)
    extend = f"PATCH {path}/extensions/{ada.user.enrolments.get().team_id}"
    room.teacher.api(extend, edit(until=(due, later)))
    room.teacher.api(extend, edit(extra_attempts=(0, 2)))
    assert room.teacher.call(extend, edit(until=(due, None))).status_code == 409
    work = ada.api(f"GET {path}/work")
    assert (work["due_at"], work["allowed_attempts"]) == (later, 3)


def test_a_misspelt_field_is_refused_and_undoes_no_extension(room):
    ada, path, course = room.enrol("ada", "Red"), room.assign(attempts=1), f"courses/{room.course.pk}"
    team = ada.user.enrolments.get().team_id
    room.teacher.api(f"PUT {path}/extensions/{team}", {"extra_attempts": 2})
    for call in (
        f"PUT {path}/extensions/{team}",
        f"PATCH {path}",
        f"PATCH {course}",
        f"PATCH {course}/teams/{team}",
        f"PATCH {room.place_of(ada)}",
        f"PATCH {room.submit_answers(ada, path)}/mark",
    ):
        assert "extra_atempts" in room.teacher.refusal(call, {"extra_atempts": 3})
    assert ada.api(f"GET {path}/work")["allowed_attempts"] == 3


def test_a_mark_with_blank_points_or_above_full_marks_is_asked_about(room, path):
    submission = room.submit_answers(room.enrol("ada"), path)
    mark = f"PATCH {submission}/mark"
    assert room.teacher.asked(mark, {"comment": "Hm"}) == ["Question 2 has no points, and counts as 0."]
    assert room.teacher.asked(mark, {"question_points": {2: 4}, "adjustment": 5.5}) == [
        "The mark is 9.5 of 9 points, which is more than full marks."
    ]
    assert room.teacher.api(f"GET {submission}")["mark"]["revision"] == 0
    assert room.teacher.asked(mark, {"question_points": {2: 0}}) == []


def test_blank_points_are_named_before_release_and_beside_the_exports(room, path):
    submission = room.submit_answers(room.enrol("ada", name="Ada"), path)
    assert room.teacher.api(f"PUT {submission}/mark", {"comment": "Hm"})["mark"]["unmarked_questions"] == [2]
    assert "Partly marked" in room.teacher.client.get(f"/{path}/marking").text
    assert "Ada has no points for question 2, which counts as 0." in room.teacher.asked(
        f"POST {path}/release"
    )
    assert not room.teacher.api(f"GET {path}")["released"]
    room.teacher.api(f"POST {path}/release")
    assert "The files count it as 0" in room.teacher.client.get(f"/courses/{room.course.pk}/gradebook").text


def test_submitting_lists_what_is_missing_and_what_would_earn_more(bench_room):
    room, path = bench_room, bench_room.assign()
    ada, _ = room.enrol("ada", "Red", name="Ada"), room.enrol("bob", "Red", name="Bob")
    poor, good, running = (
        room.attempt(ada, path, prediction=1),
        room.attempt(ada, path),
        room.start(ada, path),
    )
    assert ada.asked(f"POST {path}/submission") == [
        "Submits Five spots for Ada, Bob. Nothing can change afterwards.",
        "Part 1 has no run, so it earns 0 of 5 points.",
        f"Run {running.pk} of part 1 has not ended, and is left out.",
        "Question 2 has no answer.",
    ]
    asked = ada.asked(f"POST {path}/submission", {"runs": [poor.pk]})
    assert asked[1] == f"Part 1 earns 3 points with run {poor.pk}. Run {good.pk} would earn 5."
    assert ada.api(f"GET {path}/work")["submission"] is None


def test_the_last_attempt_and_new_terms_for_work_already_done_are_asked_about(bench_room):
    part = DRAFT["parts"][0] | {"may_change": "depths"}
    room, path = bench_room, bench_room.assign(attempts=2, parts=[part])
    ada, run = room.enrol("ada"), (f"POST {path}/parts/1/runs", {"rig": room.hand.rig.pk, "method": "gs"})
    ada.api(f"PATCH {path}/work", {"answers": {1: "1"}})
    assert ada.asked(*run) == []
    assert ada.asked(*run) == ["Uses 1 of your team's 2 attempts at part 1 of Five spots, and leaves none."]
    assert ada.api(f"GET {path}/work")["parts"][0]["used"] == 1
    changed = part | {"criteria": [], "starter": {"planes": [{"z_um": 5}]}}
    assert room.teacher.asked(f"PATCH {path}", {"parts": [changed]}) == [
        "The new starter of part 1 replaces the design of 1 team.",
        "Part 1 has 1 attempt, to be judged by the new criteria.",
    ]


def test_what_an_instructor_cannot_undo_is_listed_first_and_not_yet_done(room, path):
    ada, bob = room.enrol("ada", "Red", name="Ada"), room.enrol("bob", "Blue", name="Bob")
    submission, course = room.submit_answers(ada, path), f"courses/{room.course.pk}"
    room.teacher.api(f"PUT {submission}/mark", {"question_points": {2: 3}, "comment": "Good"})
    calls = [
        (
            f"DELETE {room.place_of(ada)}",
            {},
            "submission of Five spots is kept, but their mark leaves the gradebook",
        ),
        (f"PATCH {room.place_of(ada)}", {"team": "Blue"}, "Ada leaves Red, which keeps its designs"),
        (f"PATCH {room.place_of(bob)}", {"team": "Red"}, "Bob gets no mark for what Red has submitted"),
        (f"PATCH {room.place_of(bob)}", {"role": "assistant"}, "sees all solutions"),
        (f"PATCH {course}", {"joinable": False}, f"The code {room.course.join_code} and its link stop"),
        (f"DELETE {room.assign(title='Next')}", {}, "Deletes Next, with its handout"),
        (f"POST {submission}/reopen", {}, "Discards the submission of Ada, with its 3 points"),
    ]
    shown = (course, f"{course}/people", f"{course}/assignments", submission)
    before = [room.teacher.api(f"GET {each}") for each in shown]
    for call, body, words in calls:
        assert words in " ".join(room.teacher.asked(call, body))
    assert [room.teacher.api(f"GET {each}") for each in shown] == before


def test_a_page_asks_before_a_due_time_in_the_past_is_set_or_published(room):
    past, question = "2001-01-05T12:00:00Z", "The due time is in the past"
    ada, path = room.enrol("ada"), room.assign()
    draft = room.assign(title="Old", due_at=past, published=False)
    extension = f"{path}/extensions/{ada.user.enrolments.get().team_id}"
    for request, body in [
        (f"POST courses/{room.course.pk}/assignments", DRAFT | {"title": "New", "due_at": past}),
        (f"PATCH {path}", {"due_at": past}),
        (f"PATCH {draft}", {"published": True}),
        (f"PATCH {extension}", {"until": past}),
        (f"PUT {extension}", {"until": past}),
    ]:
        (asked,) = room.teacher.asked(request, body)
        assert asked.startswith(question)
    assert (room.course.assignments.count(), room.teacher.api(f"GET {path}")["due_at"]) == (2, None)
    assert room.teacher.asked(f"PATCH {path}", {"due_at": "2090-01-05T12:00:00Z"}) == []
    assert room.teacher.asked(f"PATCH {draft}", {"title": "Older"}) == []


@pytest.mark.parametrize(("url", "is_local"), [("http://127.0.0.1:8000", True), ("https://lab.test", False)])
def test_the_pages_with_invitations_say_if_their_links_work_only_on_this_computer(
    room, settings, url, is_local
):
    settings.SITE_URL = url
    room.teacher.api(f"PATCH courses/{room.course.pk}", {"joinable": True})
    for end in ("", "/people"):
        page = room.teacher.client.get(f"/courses/{room.course.pk}{end}").text
        assert ("work only on this computer" in page) == is_local
