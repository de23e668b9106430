"""A script's hold against the lab's rules. The test plays both the script and the rig's socket."""

import json
from contextlib import asynccontextmanager

import numpy as np
import pytest
from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer

from hardware import messages
from labsite.accounts.auth.tokens import issue_token
from labsite.archive.models import Entry, Quota
from labsite.console import holding
from labsite.console.script_socket import IN_FLIGHT, ScriptSocket
from labsite.core.database import in_thread
from labsite.rigs.calibrations import setup_of
from labsite.rigs.events import group_of
from labsite.runs.lifecycle import ending
from labsite.runs.models import Frame, Run, State
from labsite.runs.rig_link.consumer import RigSocket
from tests.support.apps.timetables import book_in
from tests.support.holding import grating
from tests.support.walk import socket_to


class Script:
    def __init__(self, socket, hand_rig, channel):
        self.socket, self.hand_rig, self.channel = socket, hand_rig, channel

    async def send(self, pixels=b"", **request):
        data = json.dumps(request).encode() + b"\n" + pixels
        await self.socket.send_input({"type": "websocket.receive", "bytes": data})

    async def answer(self):
        message = await self.socket.receive_output(60)
        return json.loads(message.get("text") or message["bytes"].partition(b"\n")[0])

    async def ask(self, number=0, **options):
        await self.send(grating(100, 80).tobytes(), type="capture", id=number, exposure_ms=0.01, **options)

    async def next_event(self, kind):
        while (event := await get_channel_layer().receive(self.channel))["type"] != kind:
            pass
        return event

    async def at_the_rig(self):
        event = await self.next_event("rig.capture")
        return messages.decode_from_site(event["data"]), event["reply_to"]

    async def reply(self, command, channel, answer=None):
        data = messages.encode(answer or next(self.hand_rig.frames(command)))
        await get_channel_layer().send(channel, {"type": "capture.answer", "data": data})

    async def capture(self, **options):
        await self.ask(**options)
        await self.reply(*await self.at_the_rig())
        return await self.answer()


@asynccontextmanager
async def script_of(user, hand_rig):
    layer, token = get_channel_layer(), await in_thread(issue_token, user, "Script")
    await layer.group_add(group_of(hand_rig.rig.pk), channel := await layer.new_channel())
    socket = await socket_to(f"/ws/rigs/{hand_rig.rig.pk}/hold", {"authorization": f"Bearer {token}"})
    await socket.receive_output(60)
    script = Script(socket, hand_rig, channel)
    await script.send(type="take")
    try:
        yield script
    finally:
        await socket.send_input({"type": "websocket.disconnect"})
        await socket.wait(60)
        await layer.group_discard(group_of(hand_rig.rig.pk), channel)


def test_several_phases_reach_the_rig_before_any_frame_and_its_refusal_spares_the_others(hand_rig, member):
    async def loop():
        async with script_of(member, hand_rig) as script:
            await script.answer()
            for number in range(IN_FLIGHT):
                await script.ask(number, corrected=number > 5)
            (first, channel), *others = [await script.at_the_rig() for _ in range(IN_FLIGHT)]
            await script.reply(
                first, channel, messages.Failed(id=first.id, cause="limit", reason="Too bright.")
            )
            for waiting in others:
                await script.reply(*waiting)
            return first, others[-1][0], [await script.answer() for _ in range(IN_FLIGHT)]

    first, last, (refusal, *frames) = async_to_sync(loop)()
    assert (refusal["id"], refusal["detail"]) == (0, "Too bright.")
    assert [frame["id"] for frame in frames] == list(range(1, IN_FLIGHT))
    assert np.array_equal(last.patterns[0], grating(100, 80))
    assert np.array_equal(first.patterns[0], setup_of(hand_rig.rig).shown(grating(100, 80)))
    assert not np.array_equal(first.patterns[0], last.patterns[0])
    rounds = Run.objects.get(state=State.DONE).rounds.all()
    assert [(row.uncorrected, row.frames.count()) for row in rounds] == [(True, 5), (False, 2)]


@pytest.mark.parametrize(
    ("interfere", "words"),
    [
        (lambda rig, other: ending.raise_stop(other, rig), "emergency stop"),
        (lambda rig, other: book_in(other, rig, 0), "booked by someone else"),
    ],
)
def test_a_stop_or_a_booking_ends_the_hold_and_its_frames_are_kept(
    hand_rig, member, outsider, interfere, words
):
    async def loop():
        async with script_of(member, hand_rig) as script:
            await script.answer()
            await script.capture()
            await in_thread(interfere, hand_rig.rig, outsider)
            ended = await script.answer()
        async with script_of(member, hand_rig) as again:
            return ended, await again.answer()

    ended, refused = async_to_sync(loop)()
    run = Run.objects.get()
    assert (ended["type"], refused["type"], run.state) == ("ended", "refused", State.FAILED)
    assert all(words in text for text in (ended["detail"], refused["detail"], run.error))
    assert Frame.objects.count() == 1
    assert Entry.objects.get().stored_bytes > 128 * 128


def test_a_capture_that_the_channel_layer_loses_is_refused_and_a_slow_one_is_waited_for(
    hand_rig, member, monkeypatch
):
    monkeypatch.setattr(ScriptSocket, "review_s", 0.05)

    async def loop():
        async with script_of(member, hand_rig) as script:
            await script.answer()
            for number in range(2):
                await script.ask(number)
            _, (slow, channel) = [await script.at_the_rig() for _ in range(2)]
            rig_socket = RigSocket({}, None)
            rig_socket.consoles.askers[slow.id] = channel
            inquiry = await script.next_event("rig.inquiry")
            await rig_socket.dispatch(inquiry)
            await rig_socket.consoles.answer(next(hand_rig.frames(slow)))
            await rig_socket.dispatch(inquiry)  # It crossed the answer.
            await script.ask(2)
            await script.reply(*await script.at_the_rig())
            return [await script.answer() for _ in range(3)]

    answers = async_to_sync(loop)()
    assert [(each["id"], each["type"]) for each in answers] == [(0, "refused"), (1, "frame"), (2, "frame")]
    assert "was lost" in answers[0]["detail"]


def test_a_hold_stops_capturing_at_the_quota(hand_rig, member):
    Quota.objects.create(person=member, quota_mb=1)
    fitting = 10**6 // (176 * 160 * 2 + 128 * 128)

    async def loop():
        async with script_of(member, hand_rig) as script:
            await script.answer()
            for number in range(fitting + 1):
                await script.ask(number)
            return await script.answer()

    refusal = async_to_sync(loop)()
    assert (refusal["id"], "quota" in refusal["detail"]) == (fitting, True)


def test_a_hold_that_captured_nothing_frees_the_rig(hand_rig, member, outsider):
    async def loop():
        async with script_of(member, hand_rig) as script:
            await script.answer()

    async_to_sync(loop)()
    assert Run.objects.get().state == State.CANCELLED
    holding.take(outsider, hand_rig.rig.pk, "next")
