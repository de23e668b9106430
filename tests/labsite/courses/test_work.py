import csv
import io
from datetime import timedelta

import pytest
from django.db.models import ProtectedError
from django.utils import timezone

from hardware import messages
from labsite.courses import figures
from labsite.designs.models import Design
from labsite.designs.versions import save_version
from labsite.rigs.retiring import retire
from labsite.runs import files, rounds
from labsite.runs.lifecycle import states
from labsite.runs.lifecycle.hooks import costs_of
from labsite.runs.models import Run, State
from tests.support.apps.courses import DRAFT, SPACING_UM, Caller
from tests.support.lab import TARGET
from tests.support.phases import grating, upload


@pytest.fixture
def room(bench_room):
    return bench_room


def attempts_of(student, path):
    return student.api(f"GET {path}/work")["parts"][0]


def part_with(**changes):
    return {"parts": [DRAFT["parts"][0] | changes]}


def test_criteria_are_judged_on_measured_figures_and_on_the_prediction_made_before_the_run(room):
    ada, path = room.enrol("ada"), room.assign()
    run = room.attempt(ada, path, prediction=SPACING_UM * 1.03)
    ada.api(f"PATCH {path}/work", {"answers": {1: str(SPACING_UM)}})
    even, spacing = attempts_of(ada, path)["attempts"][0]["verdicts"]
    assert (even["criterion"], even["passed"]) == ("Uniformity at least 0.8 in 2 planes", True)
    assert not spacing["passed"]
    assert run.attempt.figures["spacing_um"] == pytest.approx(SPACING_UM, abs=1)
    assert run.attempt.figures["uniformity"] == run.report["measured"]["uniformity"]
    assert "Back to the assignment" in ada.client.get(run.get_absolute_url()).text
    room.attempt(ada, path)
    assert [attempt["points"] for attempt in attempts_of(ada, path)["attempts"]] == [5, 3]


def test_a_part_for_an_own_phase_takes_nothing_that_the_labs_methods_made(room):
    ada, path, rig = room.enrol("ada"), room.assign(**part_with(own_phase=True)), room.hand.rig
    ada.api(f"PATCH {path}/work", {"answers": {1: "1"}})
    start, body = f"POST {path}/parts/1/runs", {"rig": rig.pk}
    assert "one phase of your own" in ada.refusal(start, body | {"method": "wgs"})
    solved = room.hand.work(room.start(room.teacher, path))
    for stem in ("phase", "slm"):
        copied = upload(ada.user, rig, rounds.named_levels(solved, stem))
        assert "One of the lab's methods made" in ada.refusal(start, body | {"upload": copied.pk})
    batch = upload(ada.user, rig, [grating(1), grating(2)])
    assert "one phase of your own" in ada.refusal(start, body | {"upload": batch.pk})
    own, other = body | {"upload": upload(ada.user, rig, grating(1)).pk}, room.assign(title="Solved")
    assert "is done with the method" in ada.refusal(f"POST {other}/parts/1/runs", own)
    assert attempts_of(ada, path)["used"] == 0
    ada.api(start, own)
    assert attempts_of(ada, path)["used"] == 1


def test_a_run_that_could_not_count_is_refused_at_no_cost(room):
    ada, path = room.enrol("ada"), room.assign(**part_with(may_change="depths"))
    start, body = f"POST {path}/parts/1/runs", {"rig": room.hand.rig.pk, "method": "wgs"}
    assert "Answer question 1" in ada.refusal(start, body)
    assert "asks for a number" in ada.refusal(f"PATCH {path}/work", {"answers": {1: "nan"}})
    ada.api(f"PATCH {path}/work", {"answers": {1: "1"}})
    assert "wgs or gs" in ada.refusal(start, body | {"method": "sgd"})
    assert "no rounds of camera feedback" in ada.refusal(start, body | {"feedback": 2})
    design = Design.objects.get(pk=ada.api(f"POST {path}/parts/1/design")["id"])
    save_version(design, ada.user, TARGET.shifted(5, 0, 0), 1)
    assert "only the planes' depths" in ada.refusal("POST runs", body | {"design": design.pk})
    assert not Run.objects.exists()
    save_version(design, ada.user, TARGET.shifted(0, 0, 100), 2)
    by_name = body | {"design": design.pk, "procedure": "feedback"}
    assert "no rounds of camera feedback" in ada.refusal("POST runs", by_name)
    ada.api("POST runs", body | {"design": design.pk})
    assert attempts_of(ada, path)["used"] == 1


def test_the_staff_can_run_a_solution_as_often_as_they_like_and_are_on_no_list(room):
    questions = [{"prompt": "How far?", "kind": "number", "solution": "212"}]
    path = room.assign(**part_with(solution={"method": "wgs"}), questions=questions, attempts=1)
    runs = [room.teacher.api(f"POST {path}/parts/1/solution", {"rig": room.hand.rig.pk}) for _ in range(2)]
    room.hand.finish(Run.objects.get(pk=runs[0]["id"]))
    assert attempts_of(room.teacher, path)["attempts"][1]["points"] == 5
    assert room.teacher.api(f"GET {path}/board")["items"] == []
    room.teacher.api(f"DELETE {path}")


def test_only_the_allowed_rigs_take_attempts(room):
    other = type(room.hand.rig).objects.create(name="Bench B", operators_only=False)
    ada, path = room.enrol("ada"), room.assign(rigs=[other.pk])
    assert "is done on Bench B" in ada.refusal(
        f"POST {path}/parts/1/runs", {"rig": room.hand.rig.pk, "method": "gs"}
    )


def test_an_assignment_whose_rig_is_retired_says_so_and_does_not_come_to_allow_every_rig(room, operator):
    other = type(room.hand.rig).objects.create(name="Bench B", operators_only=False)
    ada, path = room.enrol("ada"), room.assign(rigs=[other.pk])
    assert "Tells the instructors of Optics that “Five spots” may need another rig." in retire(
        operator, other
    )
    assert room.teacher.user.notices.first().url == f"/{path}/edit"
    assert "Bench B (retired)" in room.teacher.client.get(f"/{path}/edit").text
    assert "has been retired" in ada.client.get(f"/{path}").text
    assert "has been retired" in ada.refusal(
        f"POST {path}/parts/1/runs", {"rig": room.hand.rig.pk, "method": "gs"}
    )


def test_each_run_of_a_sweep_is_an_attempt(room):
    ada, path = room.enrol("ada"), room.assign(attempts=3)
    first = room.start(ada, path)
    body = {"design": first.design_version.design_id, "rig": first.rig_id, "methods": ["wgs"]}
    assert "has 2 left" in ada.refusal("POST sweeps", body | {"seeds": [1, 2, 3]})
    assert "is done with the method" in ada.refusal("POST sweeps", body | {"methods": ["wgs", "sgd"]})
    ada.api("POST sweeps", body | {"seeds": [1, 2]})
    assert attempts_of(ada, path)["used"] == 3
    assert [(run.group_id, run.shares.count()) for run in Run.objects.all()] == 3 * [(first.group_id, 2)]


def test_runs_say_how_many_attempts_they_spend(room):
    ada, path = room.enrol("ada"), room.assign(attempts=5)
    runs = [room.start(ada, path, seed=seed) for seed in range(4)]
    assert costs_of(runs[1:]) == ["Uses 3 of your team's 5 attempts at part 1 of Five spots, and leaves 1."]
    unlimited = room.start(ada, room.assign(title="Free"))
    assert costs_of([unlimited, room.start(room.teacher, path), room.hand.submit(ada.user)]) == []


def test_a_page_asks_about_the_last_attempt_wherever_it_is_started(room):
    ada, path = room.enrol("ada"), room.assign(attempts=3)
    first = room.start(ada, path)
    body = {"design": first.design_version.design_id, "rig": first.rig_id, "method": "wgs"}
    assert ada.asked("POST runs", body) == []
    assert ada.asked("POST runs", body) == [
        "Uses 1 of your team's 3 attempts at part 1 of Five spots, and leaves none."
    ]
    assert attempts_of(ada, path)["used"] == 2


def test_a_team_shares_its_attempts_and_a_rigs_failure_costs_none(room):
    ada, bob, path = room.enrol("ada", "Red"), room.enrol("bob", "red"), room.assign(attempts=1)
    again = f"POST {path}/parts/1/runs", {"rig": room.hand.rig.pk, "method": "wgs"}
    failing = room.hand.work(room.start(ada, path))
    assert "used all 1 attempts" in bob.refusal(*again)
    (command,) = room.hand.commands()
    room.hand.dispatcher.hear(
        messages.Failed(id=command.id, cause="device", reason="The stage did not arrive.")
    )
    assert room.hand.work(failing).state == State.FAILED
    states.cancel(room.start(bob, path))
    assert attempts_of(ada, path)["used"] == 0

    peeked = room.hand.work(room.start(bob, path))
    room.hand.dispatcher.hear(next(room.hand.frames(*room.hand.commands())))
    states.cancel(peeked)
    peeked.delete()
    assert "used all 1 attempts" in ada.refusal(*again)
    team = ada.api(f"GET {path}/work")["team"]
    room.teacher.api(f"PUT {path}/extensions/{team}", {"extra_attempts": 1})
    assert ada.api(*again)["state"] == "queued"


def test_where_simulated_runs_do_not_count_they_are_free_rehearsals(room):
    ada, path = room.enrol("ada"), room.assign(simulated_counts=False, attempts=1)
    run = room.attempt(ada, path)
    assert attempts_of(ada, path)["used"] == 0
    assert attempts_of(ada, path)["attempts"][0]["points"] == 5
    assert "is simulated" in ada.refusal(f"POST {path}/submission", {"runs": [run.pk]})


def test_ruling_out_simulated_runs_holds_for_those_made_before_and_can_be_undone(room):
    ada, path = room.enrol("ada"), room.assign(attempts=1)
    hand_in = f"POST {path}/submission", {"runs": [room.attempt(ada, path).pk]}
    room.teacher.api(f"PUT {path}", DRAFT | {"simulated_counts": False})
    assert "is simulated" in ada.refusal(*hand_in)
    assert attempts_of(ada, path)["used"] == 0
    rehearsal = room.attempt(ada, path)
    room.teacher.api(f"PUT {path}", DRAFT)
    assert "was a rehearsal" in ada.refusal(hand_in[0], {"runs": [rehearsal.pk]})
    assert ada.api(*hand_in)["automatic_points"] == 5


def test_a_spot_that_stayed_dark_spoils_its_planes_uniformity(room, monkeypatch):
    run = room.attempt(room.enrol("ada"), room.assign())
    rows = list(csv.DictReader(io.StringIO(files.read(run, "spots.csv").decode())))
    rows.append(rows[0] | {"measured_counts": "-3", "error_x_um": "", "error_y_um": ""})
    table = "\n".join(",".join(cells) for cells in [rows[0], *(row.values() for row in rows)])
    monkeypatch.setattr(files, "read", lambda run, name: table.encode())
    before, after = run.attempt.figures["by_plane"][0], figures.measure(run)["by_plane"][0]
    assert before["uniformity"] > 0.8
    assert (after["uniformity"], after["spots"]) == (0, before["spots"])


def test_a_team_that_began_with_an_earlier_starter_gets_the_new_one(room):
    ada, path = room.enrol("ada"), room.assign(**part_with(may_change="depths"))
    ada.api(f"POST {path}/parts/1/design")
    moved = TARGET.shifted(5, 0, 0)
    changed = part_with(may_change="depths", starter=moved.model_dump(mode="json"))
    room.teacher.api(f"PUT {path}", DRAFT | changed)
    assert room.start(ada, path).target.planes == moved.planes


def test_a_student_who_is_alone_again_finds_their_own_work(room):
    ada, path = room.enrol("ada"), room.assign()
    run = room.start(ada, path)
    room.enrol("ada", "Red")
    room.enrol("ada", "")
    assert [each["run"] for each in attempts_of(ada, path)["attempts"]] == [run.pk]


def test_the_last_to_leave_a_team_does_not_see_the_work_of_those_who_join_it(room):
    ada, path = room.enrol("ada", "Red"), room.assign()
    design = ada.api(f"POST {path}/parts/1/design")
    room.enrol("cy", "Blue")
    room.enrol("ada", "Blue")
    assert room.enrol("bob", "Red").api(f"POST {path}/parts/1/design") == design
    assert ada.call(f"GET designs/{design['id']}").status_code == 404


def test_work_is_seen_by_the_team_and_the_staff_and_private_work_by_neither(room):
    ada, bob, cy, path = room.enrol("ada", "Red"), room.enrol("bob", "Red"), room.enrol("cy"), room.assign()
    run, private = room.start(ada, path), room.hand.submit(ada.user)
    for each, expected in ((run, [200, 200, 404]), (private, [404, 404, 404])):
        for thing in (f"runs/{each.pk}", f"designs/{each.design_version.design_id}"):
            assert [who.call(f"GET {thing}").status_code for who in (bob, room.teacher, cy)] == expected
    assert cy.api(f"GET {path}/work")["answers"] == {}
    room.teacher.api(f"DELETE courses/{room.course.pk}/people/{bob.user.enrolments.get().pk}")
    assert bob.call(f"GET runs/{run.pk}").status_code == 404


def test_only_the_teams_own_attempt_can_be_submitted(room):
    ada, cy, path = room.enrol("ada"), room.enrol("cy"), room.assign()
    theirs, private = room.attempt(ada, path), room.hand.finish(room.hand.submit(cy.user))
    for run_id in (theirs.pk, private.pk, 10**6):
        assert "not one of your team's attempts" in cy.refusal(f"POST {path}/submission", {"runs": [run_id]})
    assert "not ended with a report" in cy.refusal(
        f"POST {path}/submission", {"runs": [room.start(cy, path).pk]}
    )


def test_a_submission_is_frozen_and_its_run_cannot_be_deleted(room):
    ada, bob, path = room.enrol("ada", "Red"), room.enrol("bob", "Red"), room.assign()
    submitted = room.submit(ada, path)
    run = Run.objects.get()
    assert "no longer be changed" in bob.refusal(f"PATCH {path}/work", {"answers": {2: "Later"}})
    assert "no longer be changed" in bob.refusal(f"POST {path}/submission", {"runs": [run.pk]})
    assert "are fixed" in room.teacher.refusal(f"PUT {path}", DRAFT | part_with(criteria=[]))
    assert "cannot be deleted" in room.teacher.refusal(f"DELETE {path}")
    room.teacher.api(f"PUT {path}", DRAFT | {"handout": "A better one"})
    assert "submission" in ada.refusal("POST bin/runs", {"runs": [run.pk]})
    with pytest.raises(ProtectedError):
        run.delete()
    assert bob.api(f"GET submissions/{submitted['id']}") == submitted


def test_nobody_gets_two_marks_by_changing_team(room):
    ada, bob, path = room.enrol("ada"), room.enrol("bob", "Red"), room.assign()
    alone = room.submit(ada, path)
    room.enrol("ada", "Red")
    together = room.submit(bob, path)
    assert [each.pk for each in ada.user.submissions.all()] == [alone["id"]]
    assert [each.pk for each in bob.user.submissions.all()] == [together["id"]]


def test_after_the_due_time_only_an_extension_reopens_the_work(room):
    now = timezone.now()
    ada, cy, path = (
        room.enrol("ada"),
        room.enrol("cy"),
        room.assign(due_at=(now - timedelta(minutes=1)).isoformat()),
    )
    assert "due time has passed" in ada.refusal(f"POST {path}/submission")
    team = ada.api(f"GET {path}/work")["team"]
    room.teacher.api(f"PUT {path}/extensions/{team}", {"until": (now + timedelta(days=1)).isoformat()})
    assert room.submit(ada, path)["automatic_points"] == 5
    assert "due time has passed" in cy.refusal(f"POST {path}/parts/1/design")


@pytest.mark.parametrize(
    ("criterion", "cause"),
    [
        ({"figure": "beauty", "value": 1}, "no figure 'beauty'"),
        ({"figure": "uniformity"}, "either a value or"),
        ({"figure": "uniformity", "question": 2}, "must ask for a number"),
        ({"figure": "ssim", "value": 1, "planes": 2}, "not measured plane by plane"),
        ({"figure": "ssim", "value": 1, "spot": 2}, "not measured spot by spot"),
        ({"figure": "answer", "question": 1}, "and the right value"),
        ({"figure": "focus_z_um", "test": "near", "value": 0}, "leaves no margin"),
        ({"figure": "uniformity", "value": 90}, "never above 1"),
    ],
)
def test_a_criterion_that_nothing_could_meet_is_refused(room, criterion, cause):
    body = DRAFT | part_with(criteria=[criterion])
    assert cause in room.teacher.refusal(f"POST courses/{room.course.pk}/assignments", body)


def test_a_reopened_submission_is_made_again_with_whoever_is_in_the_team_now(room):
    ada, path = room.enrol("ada", "Red"), room.assign()
    first = room.submit(ada, path, prediction=1)
    room.teacher.api(f"POST {path}/release")
    bob, reopen = room.enrol("bob", "Red"), f"POST submissions/{first['id']}/reopen"
    assert room.enrol("helper", role="assistant").call(reopen).status_code == 403
    room.enrol("ada", "Blue")
    assert "would lose their mark" in room.teacher.refusal(reopen)
    room.enrol("ada", "Red")
    room.teacher.api(f"PUT {path}", DRAFT | {"due_at": "2020-01-01T00:00:00Z"})
    assert "must be in the future" in room.teacher.refusal(reopen)
    room.teacher.api(reopen, {"until": (timezone.now() + timedelta(days=1)).isoformat()})

    assert "open to you again" in bob.user.notices.first().subject
    assert (ada.api(f"GET {path}/work")["answers"], attempts_of(ada, path)["used"]) == ({"1": "1"}, 1)
    second = room.submit(bob, path)
    assert (first["automatic_points"], second["automatic_points"]) == (3, 5)
    assert [who.user.submissions.get().pk for who in (ada, bob)] == [second["id"]] * 2


def test_an_answer_is_not_written_over_by_a_teammate_who_has_not_seen_it(room):
    ada, bob, work = room.enrol("ada", "Red"), room.enrol("bob", "Red"), f"{room.assign()}/work"
    ada.api(f"PATCH {work}", {"answers": {2: "An essay"}, "seen": {2: ""}})
    assert bob.call(f"PATCH {work}", {"answers": {2: "Hm"}, "seen": {2: ""}}).status_code == 409
    assert bob.api(f"GET {work}")["answers"] == {"2": "An essay"}
    bob.api(f"PATCH {work}", {"answers": {2: "An essay, improved"}, "seen": {2: "An essay"}})


def test_answers_alone_are_found_again_after_a_time_in_a_team_or_out_of_the_course(room):
    ada, path = room.enrol("ada"), room.assign()
    ada.api(f"PATCH {path}/work", {"answers": {2: "Because"}})
    room.enrol("ada", "Red")
    room.teacher.api(f"DELETE courses/{room.course.pk}/people/{ada.user.enrolments.get().pk}")
    assert room.enrol("ada").api(f"GET {path}/work")["answers"] == {"2": "Because"}


def test_a_run_that_an_operator_cancels_costs_no_attempt(room, operator):
    ada, path = room.enrol("ada"), room.assign()
    run = room.hand.work(room.start(ada, path))
    room.hand.dispatcher.hear(next(room.hand.frames(*room.hand.commands())))
    Caller(operator).api(f"POST runs/{run.pk}/cancel")
    assert attempts_of(ada, path)["used"] == 0
