import base64
import io
import json
from contextlib import ExitStack
from datetime import timedelta
from unittest.mock import patch

import cv2
import numpy as np
import pytest
import tifffile
from asgiref.sync import async_to_sync

from hardware.messages import Stop
from hologen.errors import InputError, checked
from labsite.accounts.auth.tokens import issue_token
from labsite.accounts.models import User
from labsite.console import holding
from labsite.console.commands import View, live_command
from labsite.console.socket import COMMANDS_PER_S, IN_FLIGHT
from labsite.core.database import in_thread
from labsite.rigs.access import Unavailable
from labsite.runs import files
from labsite.runs.lifecycle import ending
from tests.support.apps.timetables import book_in
from tests.support.lab import TARGET_FILE, wait_for
from tests.support.walk import socket_to


def view(**fields):
    return {"type": "view", "exposure_ms": 0.05, **fields}


def image(data, **fields):
    return view(show="image", image={"data": base64.b64encode(data).decode(), **fields})


def sent_to_slm(hand_rig, command):
    return live_command(checked(View, command), hand_rig.rig, first=True).pattern


def test_an_own_phase_is_corrected_once_and_a_stored_frame_is_not_corrected_again(hand_rig, member):
    run = hand_rig.work(hand_rig.submit(member))
    shown = hand_rig.commands()[0].patterns[0]
    for name in ("phase.png", "slm.png"):
        assert np.array_equal(sent_to_slm(hand_rig, image(files.read(run, name))), shown)
    bitmap = cv2.imencode(".bmp", shown)[1]
    assert np.array_equal(sent_to_slm(hand_rig, image(bitmap, corrected=True)), shown)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (image(cv2.imencode(".png", np.zeros((64, 128), np.uint8))[1]), "never resized"),
        (image(b"not a picture"), "not a PNG"),
        (view(z_um=4001), "-4000 to 4000"),
        (view(exposure_ms=9000), "0.002 to 2000"),
        (view(window={"left": 170, "top": 0, "width": 10, "height": 10}), "right edge"),
        (view(window={"left": 10**400, "top": 0, "width": 10, "height": 10}), "left"),
        (view(show="pattern", pattern={"x_um": 900}), "may reach"),
    ],
)
def test_what_the_rig_cannot_do_is_refused_with_its_limits(hand_rig, command, words):
    with pytest.raises(InputError, match=words):
        sent_to_slm(hand_rig, command)


def test_the_console_and_runs_take_turns(hand_rig, member, outsider):
    holding.take(member, hand_rig.rig.pk, "mine")
    assert hand_rig.dispatcher.admit_console("mine")
    hand_rig.work(hand_rig.submit(outsider))
    assert hand_rig.commands() == []
    holding.release(hand_rig.rig.pk, "mine")
    assert [command.type for command in hand_rig.commands()] == ["stop", "captures"]
    with pytest.raises(Unavailable, match="A run is using"):
        holding.take(member, hand_rig.rig.pk, "mine")


def test_only_an_operator_takes_the_console_from_someone_else(hand_rig, member, outsider, operator):
    holding.take(member, hand_rig.rig.pk, "first")
    with pytest.raises(Unavailable, match="has control"):
        holding.take(outsider, hand_rig.rig.pk, "second")
    holding.take(operator, hand_rig.rig.pk, "third")
    assert [hand_rig.dispatcher.admit_console(key) for key in ("first", "second", "third")] == [
        False,
        False,
        True,
    ]


def test_an_emergency_stop_takes_the_console_away(hand_rig, member, outsider):
    holding.take(member, hand_rig.rig.pk, "mine")
    hand_rig.dispatcher.admit_console("mine")
    ending.raise_stop(outsider, hand_rig.rig)
    assert hand_rig.commands() == [Stop()]
    assert not hand_rig.dispatcher.admit_console("mine")


def test_the_console_says_on_the_watcher_s_clock_until_when_the_rig_is_booked(hand_rig, member, outsider):
    booking = book_in(outsider, hand_rig.rig, 0)
    User.objects.filter(pk=member.pk).update(time_zone="Asia/Tokyo")

    async def status():
        token = await in_thread(issue_token, member, "Script")
        console = await socket_to(f"/ws/rigs/{hand_rig.rig.pk}/console", {"authorization": f"Bearer {token}"})
        _accepted, first = await console.receive_output(60), await console.receive_output(60)
        await console.send_input({"type": "websocket.disconnect"})
        await console.wait(60)
        return json.loads(first["text"])

    assert f"until {booking.end + timedelta(hours=9):%H:%M}" in async_to_sync(status)()["barred"]


def receive(console, kind, **wanted):
    """The next such message. Frames on the way are acknowledged, as the page does."""
    while True:
        data = console.recv(60)
        if isinstance(data, bytes):
            console.send('{"type": "seen"}')
        elif (message := json.loads(data))["type"] == kind and wanted.items() <= message.items():
            return message


def test_spectators_see_the_view_but_cannot_touch_it_and_a_stalled_one_gets_no_backlog(lab, person):
    other = lab.add_person()
    with ExitStack() as stack:
        holder, spectator, stalled = (
            stack.enter_context(who.socket("rigs/1/console")) for who in (person, other, other)
        )
        receive(holder, "status", running=False)
        holder.send('{"type": "take"}')
        receive(holder, "status", holding=True)
        holder.send(json.dumps(view(z_um=0)))
        receive(spectator, "frame", shows="Scattered light")
        holder.send(json.dumps(view(show="pattern", pattern={"x_um": 100, "y_um": -80}, exposure_ms=0.01)))
        holder.send('{"type": "keep"}')
        kept = receive(holder, "kept")["run"]
        receive(spectator, "frame", shows="Grating: a spot at (100, -80, 0) µm")
        frame = tifffile.imread(io.BytesIO(person.api(f"runs/{kept}/files/frame.tif")))
        row, column = np.unravel_index(frame.argmax(), frame.shape)
        assert (frame.dtype, frame.shape) == (np.uint16, (160, 176))
        assert (column, row) == pytest.approx((87.5 + 100 / 3.45, 79.5 - 80 / 3.45), abs=12)
        spectator.send('{"type": "keep"}')
        assert "Take control" in receive(spectator, "refused")["detail"]
        spectator.send(json.dumps(view(z_um=-500)))
        assert "Take control" in receive(spectator, "refused")["detail"]
        holder.send("[" * 5000)
        assert "JSON" in receive(holder, "refused")["detail"]
        holder.send("[not json")
        assert "JSON" in receive(holder, "refused")["detail"]
        holder.send(json.dumps(view(exposure_ms=0.1)))
        for _ in range(10 * IN_FLIGHT):
            frame = receive(holder, "frame", exposure_ms=0.1)
            assert abs(frame["z_um"]) < 1
            assert frame["shows"].startswith("Grating")

        stalled.send(json.dumps(view()))
        backlog = list(iter(lambda: "Take control" in str(data := stalled.recv(60)) or data, True))
        assert sum(isinstance(data, bytes) for data in backlog) == IN_FLIGHT

        run_id = other.submit(TARGET_FILE)
        wait_for(lambda: other.api(f"runs/{run_id}")["state"] == "waiting", "the run to wait")
    assert other.finished(run_id)["state"] == "done"


def test_a_flood_of_commands_is_refused(hand_rig, member):
    async def refusals(*commands):
        token = await in_thread(issue_token, member, "Script")
        console = await socket_to(f"/ws/rigs/{hand_rig.rig.pk}/console", {"authorization": f"Bearer {token}"})
        for command in commands:
            await console.send_input({"type": "websocket.receive", "text": command})
        await console.send_input({"type": "websocket.disconnect"})
        await console.wait(60)
        sent = [console.output_queue.get_nowait() for _ in range(console.output_queue.qsize())]
        return [
            json.loads(message["text"])["detail"] for message in sent if "refused" in message.get("text", "")
        ]

    with patch("labsite.core.sockets.time", **{"monotonic.return_value": 0}):
        flood = ['{"type": "release"}'] * (COMMANDS_PER_S + 1)
        assert async_to_sync(refusals)(*flood) == ["The console takes at most 20 commands a second."]
