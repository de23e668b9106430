import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager
from unittest.mock import patch

import pytest
from asgiref.sync import async_to_sync
from django.db import OperationalError
from django.db.backends.utils import CursorWrapper
from django.utils import timezone

from labsite.accounts.auth.tokens import issue_token
from labsite.accounts.models import Group, User
from labsite.core.database import in_thread
from labsite.core.sockets import MESSAGES_PER_S, Rate, as_text
from labsite.runs.access import may, viewers
from labsite.runs.lifecycle.submit import calibrate
from labsite.runs.live.consumer import RunWatcher
from labsite.runs.live.subscriptions import MAX_BACKLOG, Audience
from labsite.runs.models import Right, Run
from tests.support.people import signed_in
from tests.support.walk import socket_to


@pytest.fixture(autouse=True)
def no_timer(monkeypatch):
    """These tests hold each review themselves, and leave no audience behind."""
    monkeypatch.setattr(Audience, "review_s", 3600)
    yield
    assert Audience.of_run == {}


def token_of(user):
    return {"authorization": f"Bearer {issue_token(user, 'Watching')}"}


@asynccontextmanager
async def watching(run, headers):
    socket = await socket_to(f"/ws/runs/{run.pk}", headers)
    assert (await socket.receive_output(60))["type"] == "websocket.accept"
    yield socket
    if not socket.future.done():
        await socket.send_input({"type": "websocket.disconnect"})
    await socket.wait(60)


async def heard(socket, count):
    """The state of each text message, "preview" for a binary one, and the code of a close."""
    messages = [await socket.receive_output(60) for _ in range(count)]
    return [
        json.loads(each["text"])["state"] if "text" in each else each.get("code", "preview")
        for each in messages
    ]


def test_a_late_watcher_gets_the_planes_so_far_and_never_an_earlier_state(hand_rig, member):
    run, token = hand_rig.work(hand_rig.submit(member)), token_of(member)
    hand_rig.answer(*hand_rig.commands())

    async def watch():
        async with watching(run, token) as early:
            assert await heard(early, 5) == ["analysing", *["analysing", "preview"] * 2]
            with patch("labsite.runs.live.events.broadcast"):
                await in_thread(hand_rig.finish, run)
            async with watching(run, token) as late:
                assert await heard(late, 5) == [*["capturing", "preview"] * 2, "done"]
            assert await heard(early, 1) == ["done"]

    async_to_sync(watch)()


def test_a_review_makes_up_for_lost_events_with_the_planes_before_the_end(hand_rig, member):
    run, token = hand_rig.work(hand_rig.submit(member)), token_of(member)

    async def watch():
        async with watching(run, token) as socket:
            assert await heard(socket, 1) == ["waiting"]
            with patch("labsite.runs.live.events.broadcast"):
                await in_thread(hand_rig.finish, run)
            await Audience.of_run[run.pk].review()
            assert await heard(socket, 5) == [*["waiting", "preview"] * 2, "done"]

    async_to_sync(watch)()


def test_many_people_cost_a_review_as_many_queries_as_two_and_one_who_is_shut_out_goes_alone(
    hand_rig, member
):
    run, group = hand_rig.submit(member), Group.objects.create(name="Class")
    people = [User.objects.create_user(f"{number}@example.org") for number in range(8)]
    group.members.set(people)
    run.shares.create(group=group)
    keys = [
        token_of(user) if number % 2 else {"cookie": f"sessionid={signed_in(user).session.session_key}"}
        for number, user in enumerate(people)
    ]

    async def queries():
        with (
            patch("labsite.runs.live.subscriptions.place_of", return_value=None),
            patch.object(
                CursorWrapper, "execute", autospec=True, side_effect=CursorWrapper.execute
            ) as run_sql,
        ):
            await Audience.of_run[run.pk].review()
        return run_sql.call_count

    async def watch():
        async with AsyncExitStack() as stack:
            sockets, counts = [], []
            for key in keys:
                sockets.append(await stack.enter_async_context(watching(run, key)))
                await heard(sockets[-1], 1)
                counts += [await queries()] if len(sockets) in (2, 8) else []
            assert counts[0] == counts[1] > 0
            await in_thread(group.members.remove, people[-1])
            await queries()
            while (await heard(sockets[-1], 1)) != [4403]:
                pass
            await sockets[-1].wait(60)
            assert len(Audience.of_run[run.pk].members) == 7

    async_to_sync(watch)()


def test_a_runs_viewers_are_exactly_those_who_may_see_it(hand_rig, member, outsider, operator):
    teammate, colleague, named, grouped = (User.objects.create_user(f"{name}@example.org") for name in "abcd")
    Group.objects.create(name="Open", shares_work=True).members.add(member, teammate)
    Group.objects.create(name="Closed").members.add(member, colleague)
    Group.objects.create(name="Elsewhere", shares_work=True).members.add(outsider, grouped)
    (readers := Group.objects.create(name="Readers")).members.add(grouped)
    private, shared, binned = (hand_rig.submit(member) for _ in range(3))
    for run in (shared, binned):
        run.shares.create(person=named, right=Right.MANAGE)
        run.shares.create(group=readers)
    Run.objects.filter(pk=binned.pk).update(binned_at=timezone.now())
    User.objects.create_user("second@example.org", "operator")
    for run in (private, shared, binned, calibrate(operator, hand_rig.rig, "dark", {})):
        assert set(viewers(run.pk)) == {user for user in User.objects.all() if may(user, Right.SEE, run)}
    assert set(viewers(shared.pk)) == {member, teammate, named, grouped}


def test_a_person_opens_only_so_many_watchers_and_one_that_closes_makes_room(
    hand_rig, member, outsider, monkeypatch
):
    monkeypatch.setattr(RunWatcher, "most_open", 2)
    run, token, others = hand_rig.submit(member), token_of(member), token_of(outsider)
    run.shares.create(person=outsider)

    async def first_word(headers):
        async with watching(run, headers) as socket:
            return await heard(socket, 1)

    async def watch():
        async with watching(run, token):
            async with watching(run, token):
                assert [await first_word(each) for each in (token, token, others)] == [
                    [1008],
                    [1008],
                    ["queued"],
                ]
            assert await first_word(token) == ["queued"]

    async_to_sync(watch)()


async def say_it_too_often(socket, audience):
    for _ in range(MESSAGES_PER_S + 1):
        await socket.send_input({"type": "websocket.receive", "text": "ping"})


async def fall_behind(socket, audience):
    for _ in range(2 * MAX_BACKLOG):
        audience.tell(as_text({"state": "queued"}))


async def lose_the_database(socket, audience):
    with patch.object(Audience, "look", side_effect=OperationalError):
        audience.arrivals.put_nowait({"type": "review"})
        await asyncio.wait([audience.task])


@pytest.mark.parametrize(
    ("mishap", "code"),
    [(say_it_too_often, 1008), (fall_behind, 1013), (lose_the_database, 1013)],
)
def test_a_watcher_is_closed_with_a_code_that_says_why(hand_rig, member, mishap, code):
    run, token = hand_rig.submit(member), token_of(member)

    async def watch():
        async with watching(run, token) as socket:
            await heard(socket, 1)
            await mishap(socket, Audience.of_run[run.pk])
            await socket.wait(60)
            assert socket.output_queue.qsize() <= MAX_BACKLOG + 2
            return [socket.output_queue.get_nowait() for _ in range(socket.output_queue.qsize())][-1]["code"]

    with patch("labsite.core.sockets.time", **{"monotonic.return_value": 0}):
        assert async_to_sync(watch)() == code


def test_a_rate_admits_more_once_a_second_has_passed():
    rate = Rate(2)
    with patch("labsite.core.sockets.time", **{"monotonic.side_effect": [0, 0.5, 0.9, 1, 1.4, 1.5]}):
        assert [rate.admits() for _ in range(6)] == [True, True, False, True, False, True]
