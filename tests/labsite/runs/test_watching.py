import json
from unittest.mock import AsyncMock

from asgiref.sync import async_to_sync

from labsite.accounts.tokens import issue_token
from labsite.runs.watcher import RunWatcher


def greeting(user, run):
    """What a watcher gets on connecting: the state of each text message, and "preview" for a binary one."""
    headers = [(b"authorization", f"Bearer {issue_token(user, 'Watching')}".encode())]
    send = AsyncMock()
    watcher = RunWatcher({"headers": headers, "url_route": {"kwargs": {"run_id": run.pk}}}, send)
    watcher.join = AsyncMock()
    async_to_sync(watcher.connect)()
    _accepted, *sent = (call.args[0] for call in send.call_args_list)
    return [json.loads(message["text"])["state"] if "text" in message else "preview" for message in sent]


def test_a_late_watcher_gets_the_planes_so_far_and_never_an_earlier_state(steady_rig, member):
    run = steady_rig.work(steady_rig.submit(member))
    steady_rig.answer(*steady_rig.commands())
    assert greeting(member, run) == ["analysing", *["analysing", "preview"] * 2]
    steady_rig.finish(run)
    assert greeting(member, run) == [*["capturing", "preview"] * 2, "done"]
