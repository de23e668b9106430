"""The whole path through real processes and sockets."""

import json
import signal
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from hardware import messages
from tests.support.lab import MANAGE, ROOT, TARGET_FILE, embedded_lab, wait_for
from tests.support.optics.benches import record, recorded, write_rig
from tests.support.processes.services import production_lab


def pictures(events):
    return [event for event in events if isinstance(event, bytes)]


def check_a_whole_run(person):
    run_id = person.submit(TARGET_FILE)
    live, late = list(person.watch(run_id)), list(person.watch(run_id))
    assert live[-1]["state"] == late[-1]["state"] == "done", live[-1]
    assert pictures(live)[-2:] == pictures(late)
    assert [picture[:4] for picture in pictures(late)] == [b"\x89PNG"] * 2
    assert person.api(f"runs/{run_id}/report")["ideal"]["uniformity"] > 0.5
    return run_id


def test_watchers_get_each_plane_before_the_end_however_late_they_come(person):
    run_id = check_a_whole_run(person)
    assert person.api(f"runs/{run_id}/report")["measured"]["uniformity"] > 0.9


def test_a_run_passes_on_redis_and_postgresql_with_separate_processes(tmp_path):
    with production_lab(tmp_path) as lab:
        operator = lab.add_person("operator")
        wait_for(lambda: operator.api("rigs")["items"][0]["online"], "the rig")
        for procedure in ("dark", "camera"):
            run = operator.api("rigs/1/calibrations", {"procedure": procedure})
            assert operator.finished(run["id"])["error"] is None
        run_id = check_a_whole_run(operator)
        assert len(operator.api(f"runs/{run_id}")["calibrations"]) == 2
    assert not (tmp_path / "lab.sqlite3").exists()
    assert [log.name for log in tmp_path.glob("*.log") if "Traceback" in log.read_text()] == []


def test_feedback_is_plotted_as_it_goes(person):
    events = [
        event for event in person.watch(person.submit(TARGET_FILE, feedback=2)) if isinstance(event, dict)
    ]
    assert [figures["round"] for figures in events[-1]["rounds"]] == [0, 1, 2]


def test_a_runs_socket_is_for_its_owner_alone(lab, person):
    run_id = person.submit(TARGET_FILE)
    for headers in ({}, {"Authorization": "Bearer wrong"}, lab.add_person().headers):
        with pytest.raises(InvalidStatus, match="403"):
            person.socket(f"runs/{run_id}", additional_headers=headers)


def test_a_session_opens_sockets_only_from_the_labs_own_pages_and_only_until_signing_out(lab, person):
    path = f"runs/{person.submit(TARGET_FILE)}"
    with closing(HTTPConnection("127.0.0.1", lab.port)) as browser:
        browser.request("GET", person.link.removeprefix(lab.url))
        cookies = [line.partition(";")[0] for line in browser.getresponse().headers.get_all("Set-Cookie")]
    headers = {"Cookie": "; ".join(cookies)}
    for origin in (None, "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            person.socket(path, additional_headers=headers, origin=origin)
    with person.socket(path, additional_headers=headers, origin=lab.url) as watcher:
        assert "state" in json.loads(watcher.recv(60))
        with closing(HTTPConnection("127.0.0.1", lab.port)) as browser:
            csrf = dict(cookie.split("=") for cookie in cookies)["csrftoken"]
            browser.request("POST", "/sign-out", headers=headers | {"X-CSRFToken": csrf})
            assert browser.getresponse().status == 302
        with pytest.raises(ConnectionClosed, match="4403"):
            list(iter(lambda: watcher.recv(60), None))


def test_the_rig_socket_needs_a_rig_token_and_the_same_protocol(lab, person):
    with pytest.raises(InvalidStatus, match="403"):
        person.socket("rig")
    token = lab.manage("addrig", "An old worker").split()[-1]
    with person.socket("rig", additional_headers={"Authorization": f"Bearer {token}"}) as worker:
        worker.send(messages.encode(messages.Hello.model_construct(protocol=0)))
        assert "pip install --upgrade" in messages.decode_from_site(worker.recv(60)).reason


def test_a_port_in_use_is_named_and_leaves_the_running_lab_alone(lab, person, tmp_path):
    env = lab.env | {"HOLOLAB_DATA": str(tmp_path)}
    second = subprocess.run([*MANAGE, "lab", "--port", lab.port], env=env, capture_output=True, text=True)
    assert "Choose another with --port" in second.stderr
    assert "Traceback" not in second.stderr
    assert person.api("rigs")["items"][0]["online"]


def test_a_killed_lab_keeps_its_reports_and_takes_up_its_runs_at_the_next_start(tmp_path):
    slow_stage = write_rig(tmp_path, stage={"settle_ms": 500})
    with embedded_lab(tmp_path, slow_stage, HOLOLAB_LEASE_S="5") as lab:
        person = lab.add_person()
        report = person.api(f"runs/{person.finished(person.submit(TARGET_FILE))['id']}/report")
        interrupted = person.submit(TARGET_FILE, feedback=30)
        wait_for(lambda: person.api(f"runs/{interrupted}")["state"] == "capturing", "the capture")
        behind = person.submit(TARGET_FILE)
        wait_for(lambda: person.api(f"runs/{interrupted}")["state"] == "capturing", "the capture")
        lab.process.kill()
    with embedded_lab(tmp_path) as lab:
        person.url = lab.url
        assert person.api("runs/1/report") == report
        assert person.finished(behind)["state"] == "done"
        lab.process.send_signal(signal.SIGINT)
        assert lab.process.wait(60) == 0
    assert "Traceback" not in lab.log.read_text()


def test_a_request_past_the_limit_is_refused_before_it_is_read(lab):
    with closing(HTTPConnection("127.0.0.1", lab.port, timeout=60)) as client:
        client.request("POST", "/api/v1/designs", b"{", {"Content-Length": str(2**40)})
        response = client.getresponse()
        assert (response.status, json.load(response)) == (
            413,
            {"detail": "A request may have at most 32 MB."},
        )


def test_a_stage_that_hangs_fails_the_run_and_the_rig_shows_why(tmp_path):
    rig_file = write_rig(tmp_path, **recorded(simulator={"hang_on_move": 2}, stage={"timeout_s": 1}))
    with embedded_lab(tmp_path, rig_file, PYTHONPATH=str(ROOT)) as lab:
        person = lab.add_trained_operator()
        error = person.finished(person.submit(TARGET_FILE))["error"]
        assert "The stage did not reach" in error
        assert record(tmp_path, "stage", "shutter")[-4:-2] == ["shutter open", "shutter closed"]
        assert record(tmp_path, "stage", "shutter")[-1] == "stage halted"
        fault = wait_for(lambda: person.api("rigs/1")["fault"], "the fault")
        assert fault in error
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        browser.open(person.link, timeout=60).close()
        with browser.open(f"{lab.url}/rigs/1", timeout=60) as page:
            assert fault in page.read().decode()
