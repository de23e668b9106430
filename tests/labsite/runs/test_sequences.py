"""Runs that play, answered by a real worker in this process."""

import csv
import io
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image

from hardware.messages import MAX_CAPTURES, MAX_SEQUENCE_BYTES, MAX_SEQUENCE_FRAMES, Frame, Load, Played
from hologen.errors import InputError
from hologen.procedures.bench.playback import MOST_BYTES, MOST_PATTERNS, MOST_PICTURES, Playback
from hologen.target import Target
from labsite.archive.seals.sealing import seal_run
from labsite.runs import files, rounds
from labsite.runs.models import Run
from tests.support.apps.timetables import book_in
from tests.support.files.archives import exported, send
from tests.support.optics.benches import small_rig
from tests.support.optics.worker import BenchWorker
from tests.support.people import signed_in
from tests.support.phases import grating, submit_own

PHASES = [grating(turns) for turns in (9, 14, 19, 24, 29)]


@pytest.fixture
def finish(hand_rig):
    """`meddle` may change the worker's answers to a command."""

    def finish(run, meddle=lambda answers: answers):
        while not hand_rig.work(run).finished:
            waiting = hand_rig.commands()
            for command in waiting:
                finish.commands.append(command)
                for answer in meddle(worker.serve(command)) if command.type != "stop" else ():
                    waiting += hand_rig.dispatcher.hear(answer)
        return run

    finish.commands = []
    with ExitStack() as stack:
        worker = BenchWorker(stack, small_rig())
        yield finish


def submit_sequence(rig, user, phases=PHASES, **parameters):
    return submit_own(rig, user, phases, procedure="sequence", parameters={"dwell_ms": 2} | parameters)


def table(run, name):
    return list(csv.DictReader(io.StringIO(files.read(run, name).decode())))


def figure(run, key):
    return next(row["value"] for row in run.result["figures"] if row["key"] == key)


def test_a_sequence_is_loaded_in_parts_played_and_filmed(hand_rig, member, finish, monkeypatch):
    monkeypatch.setattr("labsite.runs.rig_link.round_transfer.LIST_BYTES", 2 * 128 * 128)
    run = finish(submit_sequence(hand_rig, member, dwell_ms=[2, 3, 4, 5, 6], picture_every=2, corrected=True))
    assert run.state == "done", run.error
    loads = [command.patterns for command in finish.commands if isinstance(command, Load)]
    assert [len(patterns) for patterns in loads] == [2, 2, 1]
    assert np.array_equal(np.concatenate(loads), PHASES)
    stamps = table(run, "frames.csv")
    assert [(row["dwell_ms"], bool(row["picture_ms"])) for row in stamps] == [
        (str(k + 2), k % 2 == 0) for k in range(5)
    ]
    assert {row["simulated_rig"] for row in stamps} == {"1"}
    raw = signed_in(member).get(f"/api/v1/runs/{run.pk}/dataset/frames.npy")
    assert len(np.load(io.BytesIO(b"".join(raw)))) == 3
    (film,) = run.result["films"]
    assert film["frames"] == [1, 3, 5]
    width, height = film["tile_px"]
    sheet = np.array(Image.open(io.BytesIO(files.read(run, "film.png"))))
    first, second = (sheet[:height, k * width : (k + 1) * width].max(axis=0).argmax() for k in (0, 1))
    # Ten turns more move the spot by ten times λf / D.
    assert (second - first) * film["width_um"] / width == pytest.approx(10 * 5320 / 1024, abs=5)
    # The first grating has 9 turns in x and 11 in y, which count from the zero order.
    spot = np.unravel_index(sheet[:height, :width].argmax(), (height, width))[::-1]
    apart_um = (np.add(spot, 0.5) - film["zero_order_px"][:2]) * film["width_um"] / width
    assert apart_um == pytest.approx([9 * 5320 / 1024, 11 * 5320 / 1024], abs=5)


def test_late_frames_and_missed_pictures_are_reported_and_the_rest_keep_their_labels(
    hand_rig, member, finish
):
    def meddle(answers):
        if not isinstance(answers[0], Played):
            return answers
        stamps = {"shown_ms": (0, 10, 45, 55, 69), "pictured": (0, 4), "taken_ms": (1, 70)}
        last = answers[-2].model_copy(update={"index": 1})
        return [answers[0].model_copy(update=stamps), answers[1], last, answers[-1]]

    run = finish(submit_sequence(hand_rig, member, dwell_ms=10, exposure_ms=0.005), meddle)
    assert [row["late"] for row in table(run, "frames.csv")] == list("00100")
    assert (figure(run, "late_frames"), figure(run, "frames_per_s")) == (1, pytest.approx(4000 / 69, 1e-3))
    warnings = " ".join(signed_in(member).get(f"/api/v1/runs/{run.pk}").json()["warnings"])
    assert "The longest delay was 25.0 ms, at frame 3" in warnings
    assert "too slow for 3 of the 5 pictures" in warnings
    assert [frame.capture.pattern for frame in rounds.last_taken(run).frames] == [0, 4]


def test_pictures_that_outlast_their_frames_are_reported(hand_rig, member, finish):
    run = finish(submit_sequence(hand_rig, member, PHASES[:3], dwell_ms=[2, 9, 2], exposure_ms=3))
    assert "during the exposure of 1 of the pictures" in " ".join(run.result["warnings"])


@pytest.mark.parametrize(
    "meddle",
    [
        lambda stamps, rest: rest[-1:],
        lambda stamps, rest: rest,
        lambda stamps, rest: [stamps.model_copy(update={"shown_ms": (0,)}), *rest],
        lambda stamps, rest: [stamps, *(answer for answer in rest if not isinstance(answer, Frame))],
    ],
)
def test_a_rig_that_answers_a_sequence_wrongly_fails_the_run(hand_rig, member, finish, meddle):
    run = submit_sequence(hand_rig, member, PHASES[:2], exposure_ms=0.005)
    finish(run, lambda answers: meddle(answers[0], answers[1:]) if answers[1:] else answers)
    assert (run.state, run.error[:7]) == ("failed", "The rig")


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"dwell_ms": [2, 2]}, "2 dwell times for 5 phases"),
        ({"dwell_ms": 61_000}, "take 305 s, but this rig's shutter may be open for only 300 s"),
        ({"picture_delay_ms": 2}, "would show a later frame"),
        ({"z_um": 9000}, "travels only from"),
        ({"exposure_ms": 3000}, "this camera allows only"),
    ],
)
def test_a_sequence_that_cannot_work_is_refused_before_it_is_queued(hand_rig, member, parameters, words):
    with pytest.raises(InputError, match=words):
        submit_sequence(hand_rig, member, **parameters)


def test_a_sequence_does_not_start_if_it_would_play_into_anothers_booking(hand_rig, member, outsider):
    book_in(outsider, hand_rig.rig, 200)
    hand_rig.work(submit_sequence(hand_rig, member, dwell_ms=50_000, exposure_ms=0.005))
    assert hand_rig.commands() == []
    hand_rig.work(submit_sequence(hand_rig, member, dwell_ms=50, exposure_ms=0.005))
    assert [command.type for command in hand_rig.commands()] == ["load"]


def test_procedures_know_the_limits_of_the_rig_protocol():
    assert (MOST_PATTERNS, MOST_BYTES, MOST_PICTURES) == (
        MAX_SEQUENCE_FRAMES,
        MAX_SEQUENCE_BYTES,
        MAX_CAPTURES,
    )


def test_a_frame_is_late_by_half_a_dwell_time_or_by_a_refresh():
    playback = Playback(dwell_ms=(10, 10, 1000, 1000, 5), shown_ms=(0, 14, 30, 1046, 2064))
    assert playback.late.tolist() == [False, False, True, False, True]


def exported_and_imported(run, member, outsider):
    seal = seal_run(member, run)
    answer = send(outsider, exported(member, f"runs/{run.pk}/export.eln"))
    assert answer.status_code == 200, answer.json()
    copy = Run.objects.get(pk=answer.json()["runs"][0])
    assert copy.seal.sha256 == seal.sha256
    assert copy.rounds.last().playback == run.rounds.last().playback
    return signed_in(outsider).get(f"/runs/{copy.pk}").content.decode()


def test_a_sealed_sequence_is_exported_and_imported_with_its_stamps(hand_rig, member, outsider, finish):
    page = exported_and_imported(finish(submit_sequence(hand_rig, member)), member, outsider)
    assert "Film (simulated rig)" in page


def test_a_move_is_played_sealed_and_imported_with_each_traps_power(hand_rig, member, outsider, finish):
    spots = [
        {"x_um": 60, "y_um": 95, "moves": [(66, 95, 0)]},
        {"x_um": 130, "y_um": 61},
        {"x_um": -71, "y_um": 120},
    ]
    parameters = {"dwell_ms": 1, "picture_every": 10}
    target = Target(planes=[{"z_um": 0, "spots": spots}])
    run = finish(hand_rig.submit(member, target, procedure="move", parameters=parameters))
    assert run.state == "done", run.error
    assert list(run.result["films"][0]["traps"]) == ["Trap 1", "Trap 2", "Trap 3"]
    assert figure(run, "lowest_power_percent") > 85
    assert np.array_equal(finish.commands[-2].patterns[0], rounds.named_levels(run, "slm")[0])
    assert "power over time" in exported_and_imported(run, member, outsider)
