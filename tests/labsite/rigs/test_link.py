"""The two ends of a rig's socket, joined in memory."""

import asyncio
from contextlib import asynccontextmanager
from unittest.mock import Mock

import numpy as np
import pytest

from hardware import messages
from hardware.link.channel import LARGEST_PIECE, LARGEST_WINDOW, Channel, Silence
from hardware.messages import Done, Frame, Heartbeat, Jog, Live, Piece, ProtocolError, Status, Stop
from labsite.runs.rig_link.consumer import RigSocket

LEVELS = np.random.default_rng(1).integers(256, size=(2000, 2000), dtype=np.uint8)


@asynccontextmanager
async def joined():
    """The site's socket and the rig's channel."""
    up, down, site = asyncio.Queue(), asyncio.Queue(), RigSocket({}, None)
    site.dispatcher = Mock()
    async with (
        Channel(down.put, up.get, messages.decode_from_rig, 60) as site.link,
        Channel(up.put, down.get, messages.decode_from_site, 60) as rig,
        asyncio.timeout(60),
    ):
        yield site, rig


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


@pytest.mark.asyncio
async def test_a_heartbeat_passes_a_long_command_and_commands_stay_whole_and_in_order():
    async with joined() as (site, rig):
        site.tell([Live(id="long", exposure_ms=1, pattern=LEVELS), Jog(id="short", z_um=0)])
        await turns(5)
        site.tell([Heartbeat(emergency_stop="now")])
        heartbeat, long, short = [await rig.receive() for _ in range(3)]
    assert (heartbeat.emergency_stop, long.id, short.id) == ("now", "long", "short")
    assert np.array_equal(long.pattern, LEVELS)


@pytest.mark.asyncio
async def test_a_command_that_a_stop_overtakes_never_arrives():
    async with joined() as (site, rig):
        site.tell([Live(id="begun", exposure_ms=1, pattern=LEVELS), Jog(id="waiting", z_um=0)])
        await turns(5)
        site.tell([Stop(), Jog(id="later", z_um=1)])
        assert [await rig.receive() for _ in range(2)] == [Stop(), Jog(id="later", z_um=1)]


@pytest.mark.asyncio
async def test_of_views_that_wait_only_the_newest_is_sent_with_what_the_others_set(monkeypatch):
    async def admitted(*arguments):
        return True

    monkeypatch.setattr("labsite.runs.rig_link.consumer.in_thread", admitted)
    changes = ({"pattern": LEVELS, "z_um": 1}, {"z_um": 2}, {})
    async with joined() as (site, rig):
        for number, change in enumerate(changes, 1):
            view = Live(id=str(number), exposure_ms=number, **change)
            await site.rig_live({"key": "", "shows": f"View {number}", "data": messages.encode(view)})
        view = await rig.receive()
    assert (view.id, view.exposure_ms, view.z_um) == ("3", 3, 2)
    assert np.array_equal(view.pattern, LEVELS)
    assert site.consoles.title_of("3") == "View 1"


@pytest.mark.asyncio
async def test_a_site_that_reads_nothing_holds_frames_back_but_not_the_status():
    frame = Frame(id="run", index=0, pixels=LEVELS.astype(np.uint16), z_um=0, exposure_ms=1)
    async with joined() as (site, rig):
        await rig.send(Done(id="unread"))
        sending = asyncio.create_task(rig.send(frame))
        await turns(1000)
        rig.post(Status(aligning=True))
        await turns(10)
        assert not sending.done()
        assert [(await site.link.receive()).type for _ in range(3)] == ["done", "status", "frame"]


def piece(size):
    return Piece(data=np.zeros(size, np.uint8), first=False, last=False)


@pytest.mark.asyncio
@pytest.mark.parametrize(
    ("sent", "error", "words"),
    [
        ([], Silence, "stopped answering"),
        ([Done(id="whole")], ProtocolError, "must come in pieces"),
        ([piece(LARGEST_PIECE)] * (2 + LARGEST_WINDOW // LARGEST_PIECE), ProtocolError, "receipt"),
    ],
)
async def test_a_peer_that_is_silent_or_breaks_the_rules_ends_the_link(sent, error, words):
    wire = asyncio.Queue()
    for message in sent:
        wire.put_nowait(messages.encode(message))
    async with Channel(asyncio.Queue().put, wire.get, messages.decode_from_rig, 0.1) as channel:
        with pytest.raises(error, match=words):
            await channel.receive()
