"""What makes the lab fit to be served beyond one machine."""

import logging
import os
import re
import subprocess

import pytest
from django.core.management import CommandError, call_command
from django.test import AsyncClient, Client
from prometheus_client.parser import text_string_to_metric_families
from websockets.frames import Frame, Opcode

from labsite.accounts.auth.tokens import issue_link, issue_token
from labsite.celery import QUEUES
from labsite.core.logs import RunFormatter
from labsite.rigs.control import add_rig
from labsite.serving import throttle
from labsite.serving.server import FrameHeaders
from tests.support.lab import MANAGE, ROOT
from tests.support.processes.ports import free_port


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def test_the_deployment_check_is_clean_with_every_line_of_the_example_in_use(tmp_path):
    lines = re.findall(r"^#?(HOLOLAB_\w+)=(.*)", (ROOT / "deploy" / "example.env").read_text(), re.MULTILINE)
    env = {**os.environ, **dict(lines), "HOLOLAB_DATA": str(tmp_path)}
    result = subprocess.run([*MANAGE, "check", "--deploy"], env=env, capture_output=True, text=True)
    assert result.stdout + result.stderr == "System check identified no issues (0 silenced).\n"


@pytest.mark.parametrize(("url", "cause"), [("http", "HTTPS only"), ("https", "DEBUG")])
def test_a_public_address_is_not_served_without_https_or_with_debug_pages(settings, monkeypatch, url, cause):
    settings.SITE_URL, settings.DEBUG = f"{url}://lab.example.org", True
    monkeypatch.setattr("uvicorn.Server.run", lambda server: pytest.fail("It served"))
    with pytest.raises(CommandError, match=cause):
        call_command("serve", port=free_port())


@pytest.mark.parametrize(("file", "worker"), [("compose.yaml", "-Q {} "), ("systemd/hololab.target", "@{}.")])
def test_each_deployment_starts_a_worker_for_every_queue(file, worker):
    text = (ROOT / "deploy" / file).read_text()
    assert [queue for queue in QUEUES if worker.format(queue) not in text] == []


def test_only_the_import_map_may_be_inline_and_its_nonce_is_new_each_time(db, client):
    nonces = set()
    for page in (client.get("/sign-in"), client.get("/nothing")):
        (nonce,) = re.findall(r'nonce="(.+?)"', page.text)
        assert f"script-src 'self' 'nonce-{nonce}'" in page["Content-Security-Policy"].split("; ")
        assert not re.search("unsafe-(inline|eval)", page["Content-Security-Policy"])
        nonces.add(nonce)
    assert len(nonces) == 2


def test_a_process_without_its_redis_is_alive_but_not_ready(db, client, settings, tmp_path):
    assert client.get("/health/ready").status_code == 200
    redis = {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": f"unix://{tmp_path}/absent",
    }
    settings.CACHES = {"default": redis}
    answer = client.get("/health/ready")
    assert (answer.status_code, answer.json()) == (503, {"database": True, "cache": False, "files": True})
    assert client.get("/health/live").status_code == 200


def test_metrics_need_their_secret_count_runs_and_name_no_link(hand_rig, member, client, settings):
    assert client.get("/metrics", headers=bearer("")).status_code == 403
    settings.METRICS_TOKEN = "for Prometheus"
    assert client.get("/metrics", headers=bearer("a guess")).status_code == 403
    hand_rig.submit(member)
    client.get(link := issue_link(member))
    text = client.get("/metrics", headers=bearer("for Prometheus")).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert (values["hololab_runs", "queued"], values["hololab_runs", "done"]) == (1, 0)
    assert values["hololab_rig_online", hand_rig.rig.name] == 1
    assert values["hololab_request_seconds_count", "/sign-in/<str:secret>", "3xx"] >= 1
    assert link not in text


def test_log_lines_about_a_run_carry_its_id_whoever_writes_them(
    hand_rig, member, caplog, monkeypatch, settings
):
    def failing_solve(*arguments, **options):
        logging.getLogger("library").warning("Something odd")
        raise RuntimeError

    run = hand_rig.submit(member)
    caplog.set_level(logging.INFO, "labsite")
    caplog.handler.setFormatter(RunFormatter(settings.LOGGING["formatters"]["plain"]["format"]))
    monkeypatch.setattr("hologen.solve", failing_solve)
    hand_rig.work(run)
    said = re.findall(rf" run={run.pk}: (\w+ \w+)", caplog.text)
    assert said == ["Now solving", "Something odd", "Failed while", "Now failed"]


def test_a_runaway_script_is_stopped_for_the_minute_and_nobody_else_is(
    member, outsider, settings, monkeypatch
):
    settings.REQUESTS_PER_MINUTE = 3
    monkeypatch.setattr(throttle, "time", lambda: 6045)
    client, runaway = Client(), bearer(issue_token(member, "Runaway"))
    answers = [client.get("/api/v1/me", headers=runaway) for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert (answers[-1]["Retry-After"], "3 requests a minute" in answers[-1].json()["detail"]) == ("15", True)
    rig, _ = add_rig(None, "Bench", simulated=True)
    assert client.post(f"/api/v1/rigs/{rig.pk}/stop", headers=runaway).json()["emergency_stop"]
    assert client.get("/api/v1/me", headers=bearer(issue_token(outsider, "Calm"))).status_code == 200
    guesses = [client.get("/sign-in", headers=bearer(number)).status_code for number in range(4)]
    assert guesses == [200, 200, 200, 429]
    monkeypatch.setattr(throttle, "time", lambda: 6060)
    assert client.get("/api/v1/me", headers=runaway).status_code == 200


@pytest.mark.parametrize("piece", [1, 3, 7, 1000, 10**6])
def test_a_sockets_frames_are_found_however_their_bytes_are_cut(piece):
    sent = [(Opcode.BINARY, size) for size in (0, 125, 126, 65535, 65536)] + [
        (Opcode.PING, 4),
        (Opcode.CONT, 0),
    ]
    wire = b"".join(Frame(opcode, b"\x7f" * size).serialize(mask=True) for opcode, size in sent)
    headers = FrameHeaders()
    assert [each for at in range(0, len(wire), piece) for each in headers.read(wire[at : at + piece])] == sent


async def test_a_static_file_comes_whole_from_memory_and_still_in_parts_or_not_at_all(settings):
    settings.SERVESTATIC_USE_FINDERS = True
    client, path = AsyncClient(), "vendor/three/three.module.js"
    whole = (ROOT / "static" / path).read_bytes()

    async def blocks(**headers):
        return [block async for block in await client.get(f"/static/{path}", headers=headers)]

    assert await blocks() == await blocks() == [whole]
    assert await blocks(Range="bytes=5-9") == [whole[5:10]]
    known = {"If-None-Match": (await client.head(f"/static/{path}"))["ETag"]}
    assert (await client.get(f"/static/{path}", headers=known)).status_code == 304
