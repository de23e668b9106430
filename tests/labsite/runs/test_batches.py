import io
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from hardware.messages import Done, Failed, Stop
from hologen.target import Target
from labsite.archive.models import Policy
from labsite.rigs.access import Unavailable
from labsite.rigs.models import Rig
from labsite.runs.rig_link import round_transfer
from tests.support.apps.archive import call
from tests.support.apps.timetables import begin, book_in, run_out, train
from tests.support.phases import WIDTH_UM, grating, submit_own, turns_seen

TURNS = [22, -30, 35, 14, -18, 40, -25]
BATCH = [grating(turns) for turns in TURNS]


@pytest.fixture
def rig(hand_rig, monkeypatch):
    """A list holds two phases."""
    monkeypatch.setattr(round_transfer, "LIST_BYTES", 2 * 128 * 128)
    return hand_rig


def dataset(user, run_id, query=""):
    def array(name):
        answer = call(user, f"GET runs/{run_id}/dataset/{name}.npy{query}")
        data = answer.getvalue()
        assert len(data) == int(answer["Content-Length"])
        return np.load(io.BytesIO(data))

    return array("phases"), array("frames"), call(user, f"GET runs/{run_id}/dataset{query}").json()


def test_a_batch_comes_back_with_each_frame_beside_its_phase(rig, member):
    run = rig.finish(submit_own(rig, member, BATCH, z_um=[0, 20]))
    phases, frames, rows = dataset(member, run.pk)
    assert np.array_equal(phases, BATCH * 2)
    assert (frames.dtype, turns_seen(frames)) == (np.uint16, TURNS * 2)
    assert 0.2 * 4095 < frames.max() < 4095
    assert (rows["phase_index"], rows["z_um"]) == ([*range(7)] * 2, [0] * 7 + [20] * 7)
    assert (len(set(rows["exposure_ms"])), rows["complete"], rows["simulated"]) == (1, True, True)
    assert np.array_equal(dataset(member, run.pk, "?start=2&stop=5")[1], frames[2:5])
    picture = np.array(
        Image.open(io.BytesIO(call(member, f"GET runs/{run.pk}/dataset/frames/1.png").content))
    )
    assert turns_seen([picture.sum(axis=2)]) == [TURNS[1]]
    assert call(member, f"GET runs/{run.pk}/dataset/frames/14.png").status_code == 404


def test_a_data_set_keeps_its_rows_when_the_run_goes_on_to_another_round(rig, member):
    run = rig.work(submit_own(rig, member, BATCH[0]))  # Its first exposure is too long.
    rig.answer(*rig.commands())
    _, frames, rows = dataset(member, run.pk)
    rig.finish(run)
    assert dataset(member, run.pk)[1].max() < frames.max()
    assert np.array_equal(dataset(member, run.pk, f"?last_round={rows['round'][-1]}")[1], frames)


def test_averaged_frames_of_a_window_come_back_as_such(rig, member):
    window = {"left": 100, "top": 90, "width": 40, "height": 20}
    run = rig.finish(submit_own(rig, member, BATCH[:2], window=window, averages=2, exposure_ms=0.01))
    frames = dataset(member, run.pk)[1]
    assert (frames.shape, frames.dtype) == ((2, 20, 40), np.float32)


def test_a_batch_with_a_design_is_measured_phase_by_phase_and_its_last_is_reported(rig, member):
    target = Target.from_rows([(TURNS[-1] * WIDTH_UM, 11 * WIDTH_UM, 0)])
    run = rig.finish(submit_own(rig, member, BATCH, target))
    (light,) = (curve for curve in run.result["curves"] if curve["title"].startswith("Light"))
    (counts,) = light["series"].values()
    assert counts[-1] > 20 * max(counts[:-1])
    assert run.report["predicted"]["efficiency"] > 0.8


def test_the_next_list_is_sent_ahead_and_runs_only_after_the_one_before(rig, member):
    run = rig.work(submit_own(rig, member, BATCH, exposure_ms=0.01))
    (first,) = rig.commands()
    (second,), nothing = map(rig.dispatcher.hear, rig.frames(first))
    assert (second.after, nothing, rig.dispatcher.hear(Done(id=first.id))) == (first.id, [], [])
    (third,) = rig.dispatcher.hear(next(rig.frames(second)))
    assert rig.dispatcher.hear(next(rig.frames(third))) == [Stop()]
    assert "out of turn" in rig.work(run).error
    assert turns_seen(dataset(member, run.pk)[1]) == TURNS[:3]


def cut_off(rig, run, frames):
    rig.work(run)
    (command,) = rig.commands()
    for frame in islice(rig.frames(command), frames):
        rig.dispatcher.hear(frame)
    rig.dispatcher.hear(Failed(id=command.id, cause="device", reason="The camera fell off."))
    return rig.work(run)


def resumed(user, run):
    answer = call(user, f"POST runs/{run.pk}/resume")
    assert answer.status_code == 200, answer.json()
    return user.runs.get(pk=answer.json()["id"])


def test_a_batch_that_is_cut_off_keeps_its_frames_and_is_resumed_from_there(rig, member):
    first = cut_off(rig, submit_own(rig, member, BATCH, exposure_ms=0.01), 1)
    _, kept, rows = dataset(member, first.pk)
    assert (first.state, turns_seen(kept), rows["complete"]) == ("failed", TURNS[:1], False)
    second = cut_off(rig, resumed(member, first), 2)
    assert second.reserved_bytes < first.reserved_bytes
    third = rig.finish(resumed(member, second))
    phases, frames, rows = dataset(member, third.pk)
    assert (turns_seen(frames), rows["complete"]) == (TURNS, True)
    assert np.array_equal(phases, BATCH)
    assert np.array_equal(frames[:1], kept)
    assert ["frame 1 " in third.result["findings"][0], "frame 3 " in third.result["findings"][1]] == [
        True
    ] * 2
    assert call(member, f"POST runs/{third.pk}/resume").status_code == 422


def test_a_batch_that_is_cut_off_while_its_exposure_is_chosen_has_no_rows_and_is_resumed(rig, member):
    first = cut_off(rig, submit_own(rig, member, BATCH[:2]), 2)
    assert dataset(member, first.pk)[1].shape == (0, 160, 176)
    assert turns_seen(dataset(member, rig.finish(resumed(member, first)).pk)[1]) == TURNS[:2]


def test_a_batch_reserves_its_frames_against_the_quota(rig, member):
    Policy.objects.create(quota_mb=1)
    with pytest.raises(Unavailable, match=r"may need 1\.\d MB"):
        submit_own(rig, member, BATCH * 3, exposure_ms=0.01)


def test_a_batch_needs_laser_training_to_start_and_to_be_resumed(rig, member):
    rig.connect(simulated=False)
    Rig.objects.update(operators_only=False)
    with pytest.raises(Unavailable, match="laser training"):
        submit_own(rig, member, BATCH)
    train(member)
    run = cut_off(rig, submit_own(rig, member, BATCH, exposure_ms=0.01), 1)
    train(member, days=-1)
    assert "laser training" in call(member, f"POST runs/{run.pk}/resume").json()["detail"]


def test_anothers_booking_stops_a_batch_and_its_rest_waits_for_that_to_end(rig, member, outsider):
    run = rig.work(submit_own(rig, member, BATCH, exposure_ms=0.01))
    (command,) = rig.commands()
    rig.dispatcher.hear(next(rig.frames(command)))
    begin(booking := book_in(outsider, rig.rig, 600))
    assert rig.commands() == [Stop()]
    rest = rig.work(resumed(member, rig.work(run)))
    assert rig.commands() == []
    run_out(booking)
    assert turns_seen(dataset(member, rig.finish(rest).pk)[1]) == TURNS


def test_batches_take_turns_with_other_peoples_runs(rig, member, outsider):
    first, second = (rig.work(submit_own(rig, member, BATCH[:3], exposure_ms=0.01)) for _ in range(2))
    other, served = rig.work(submit_own(rig, outsider, BATCH[0], exposure_ms=0.01)), []
    while commands := rig.commands():
        served.append(rig.dispatcher.visit.run)
        rig.answer(*commands)
    assert served == [first, other, second]
