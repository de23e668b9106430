"""Each fault strikes real processes while there is a run in every state.

`pytest tests/faults -sv` prints how long each recovery takes.
"""

import hashlib
import itertools
import json
import re
import resource
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
import redis
from django.test import override_settings
from playwright.sync_api import expect

from hardware.messages import HEARTBEAT_S, SILENCE_S
from labsite.core import storage
from labsite.runs.lifecycle.states import AFTER_TICKS
from tests.support.lab import FINAL, MANAGE, SMALL_BENCH, TARGET_FILE, running, wait_for
from tests.support.optics.benches import record, recorded, write_rig
from tests.support.processes.deployments import deployment

STATES = ("analysing", "capturing", "waiting", "solving", "queued")
LINK_LOST = "link to the rig was lost"
FRAME_BYTES = 176 * 160 * 2
PLANES = 2


class Stage:
    """One deployment, shared by all the faults, each of which must leave it in working order."""

    def __init__(self, site):
        self.site, self.folder, self.person = site, site.folder, site.people[0]
        self.design = self.person.api("designs", TARGET_FILE)["id"]
        self.seeds, self.runs, self.session = itertools.count(1), {}, None

    def submit(self, **options):
        """Each has a phase and an exposure of its own, by which the camera's record tells it apart."""
        seed = next(self.seeds)
        body = {
            "design": self.design,
            "rig": 1,
            "method": "gs",
            "seed": seed,
            "exposure_ms": 0.05 + seed / 1e5,
        }
        return self.person.api("runs", body | options)["id"]

    def state(self, run_id):
        return (self.site.ask(f"runs/{run_id}") or {}).get("state")

    def stop_at(self, gate):
        (self.folder / f"{gate}.reached").unlink(missing_ok=True)
        (self.folder / f"{gate}.gate").touch()
        run_id = self.submit()
        self.reach(gate)
        return run_id

    def reach(self, gate):
        wait_for((self.folder / f"{gate}.reached").exists, f"the gate {gate}")
        (self.folder / f"{gate}.reached").unlink()

    def fill(self):
        self.runs = {"analysing": self.stop_at("analyse"), "capturing": self.stop_at("camera")}
        self.runs["waiting"] = waiting = self.submit()
        wait_for(lambda: self.state(waiting) == "waiting", "a run to wait")
        self.runs |= {"solving": self.stop_at("solve"), "queued": self.submit()}
        assert tuple(map(self.state, self.runs.values())) == STATES
        assert self.shutter() == "open"

    def open_gates(self):
        for gate in self.folder.glob("*.gate"):
            gate.unlink()

    def shutter(self):
        return record(self.folder, "shutter")[-1].split()[1]

    def outcome(self, run_id):
        wait_for(lambda: self.state(run_id) in FINAL, f"run {run_id} to end")
        run = wait_for(lambda: self.site.ask(f"runs/{run_id}"), "the site")
        exposures = record(self.folder, "exposed").count(f"exposed {run['parameters']['exposure_ms']}")
        assert exposures == PLANES if run["state"] == "done" else exposures <= PLANES
        assert run["state"] == "done" or (run["state"] == "failed" and run["error"])
        for file in run["files"]:
            content = self.person.api(f"runs/{run_id}/files/{file['name']}")
            assert hashlib.sha256(content).hexdigest() == file["sha256"]
        return run["error"] or "done"

    def failures(self):
        """What holds after any fault. Gives the reasons of failed runs, by the state they were in."""
        self.open_gates()
        started = time.monotonic()
        outcomes = {state: self.outcome(run_id) for state, run_id in self.runs.items()}
        self.site.await_rig(1)
        failed = {state: outcome for state, outcome in outcomes.items() if outcome != "done"}
        seconds = time.monotonic() - started
        print(f"\nRecovered in {seconds:.1f} s. Failed: {', '.join(failed) or 'none'}.")
        assert self.outcome(self.submit()) == "done"
        assert self.shutter() == "closed"
        with override_settings(MEDIA_ROOT=self.folder / "files"):
            for path in self.folder.glob("files/??/*"):
                assert hashlib.sha256(storage.get(path.name)).hexdigest() == path.name
        return failed


@contextmanager
def staged(folder, production):
    rig_file = write_rig(folder, **recorded(camera={"driver": "tests.support.processes.gates:GatedCamera"}))
    env = {"HOLOLAB_LEASE_S": "4", "HOLOLAB_STORAGE": "tests.support.processes.gates.GatedStorage"}
    with deployment(folder, production, {"rig": rig_file}, **env) as site:
        yield Stage(site)


@pytest.fixture(scope="class")
def shared(request, tmp_path_factory):
    with staged(tmp_path_factory.mktemp("faults"), request.cls.production) as stage:
        yield stage


@pytest.fixture
def stage(shared):
    shared.runs = {}
    yield shared
    shared.open_gates()


@pytest.fixture
def watch(stage, new_page, complaints):
    """Opens the page of the run in a state. While the lab is away, it may fail to connect."""

    def open_page(state):
        page = new_page(None if stage.session else stage.person, storage_state=stage.session)
        stage.session = page.context.storage_state()  # A sign-in link works once.
        page.goto(f"{stage.person.url}/runs/{stage.runs[state]}")
        expect(page.locator("#status")).not_to_contain_text("Connecting")
        return page

    yield open_page
    complaints[:] = [
        text for text in complaints if not re.search("WebSocket connection|Failed to load", text)
    ]


def shows_the_end(page):
    expect(page.get_by_role("button", name="Run again")).to_be_visible()


class EitherDeployment:
    def test_killing_the_web_process_costs_only_the_capture_and_the_browser_catches_up(self, stage, watch):
        stage.fill()
        page = watch("queued")
        expect(page.locator("#status")).to_contain_text("in the queue")
        stage.site.kill(self.web)
        wait_for(lambda: stage.shutter() == "closed", "the shutter")
        ((state, reason),) = stage.failures().items()
        assert (state, LINK_LOST in reason) == ("capturing", True)
        shows_the_end(page)

    def test_killing_the_rig_worker_closes_the_shutter_and_costs_only_the_capture(self, stage, watch):
        stage.fill()
        page = watch("capturing")
        stage.site.kill("rig")
        wait_for(lambda: stage.shutter() == "closed", "the shutter")
        expect(page.get_by_text(LINK_LOST)).to_be_visible()
        ((state, reason),) = stage.failures().items()
        assert (state, LINK_LOST in reason) == ("capturing", True)

    def test_a_link_cut_in_the_middle_of_a_frame_keeps_the_whole_ones(self, stage):
        stage.fill()
        stage.site.relay.bytes_left = 1.5 * FRAME_BYTES
        stage.open_gates()
        first = f"runs/{stage.runs['capturing']}/files/plane-0.tif"
        wait_for(lambda: stage.site.ask(first), "the first frame")
        wait_for(lambda: stage.shutter() == "closed", "the shutter")
        stage.site.relay.cut.set()
        ((state, reason),) = stage.failures().items()
        assert (state, LINK_LOST in reason) == ("capturing", True)
        names = {file["name"] for file in stage.person.api(f"runs/{stage.runs[state]}")["files"]}
        assert names == {"phase.png", "slm.png", "plane-0.tif"}

    def test_a_full_disk_fails_runs_with_that_reason_and_leaves_no_part_of_a_file(self, stage):
        """The kernel refuses every write past a file's first bytes, the embedded lab's database included."""
        stage.fill()
        drafts = set(stage.folder.glob("files/drafts/*"))
        writers = [pid for name, pid in stage.site.pids.items() if name not in ("rig", "beat")]
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        try:
            for pid in writers:
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (64, limits[1]))
            stage.open_gates()
            wait_for(lambda: stage.shutter() == "closed", "the shutter")
            wait_for(lambda: len(drafts - set(stage.folder.glob("files/drafts/*"))) == 2, "two failed writes")
            time.sleep(1.5)  # A tick and a heartbeat meet the full disk too.
        finally:
            for pid in writers:
                resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
        reasons = stage.failures()
        assert "capturing" in reasons
        assert all("disk is full" in reason for reason in reasons.values()), reasons
        assert set(stage.folder.glob("files/drafts/*")) <= drafts

    def test_a_run_that_kills_its_worker_three_times_fails_and_those_behind_it_go_on(self, stage):
        fatal, behind = stage.stop_at("solve"), None
        for death in (1, 2, 3):
            if death > 1:
                stage.reach("solve")
            if death == 3:
                stage.site.await_rig(1)
                behind = stage.submit()
            stage.site.kill(self.solver)
            stage.site.sql(f"UPDATE runs_run SET lease_until = created_at WHERE id = {fatal}")
        stage.open_gates()
        assert "crashed 3 times" in stage.outcome(fatal)
        assert stage.outcome(behind) == "done"
        stage.site.await_rig(1)


class TestEmbedded(EitherDeployment):
    """The web server and the Celery workers are one process here."""

    production, web, solver = False, "lab", "lab"

    def test_a_write_lock_that_outlasts_leases_and_silence_is_waited_out_in_the_dark(self, stage):
        stage.fill()
        exposures, dialled = (len(record(stage.folder, "exposed")), stage.site.log("rig").count("Connected"))
        with stage.site.locked_sqlite():
            time.sleep(3 * HEARTBEAT_S)
            stage.open_gates()
            time.sleep(SILENCE_S - HEARTBEAT_S)
            assert (stage.shutter(), len(record(stage.folder, "exposed"))) == ("closed", exposures)
        assert stage.failures() == {}
        assert stage.site.log("rig").count("Connected") == dialled

    def test_the_lab_starts_its_practice_rig_and_restarts_a_simulated_rig_that_is_killed(self, stage):
        stage.site.lab.manage("shell", "-c", "from labsite.rigs.practice import *; practice_rig()")
        stage.site.await_rig(3)
        children = subprocess.check_output(["pgrep", "-P", str(stage.site.pids["lab"])], text=True).split()
        subprocess.run(["kill", "-9", *children], check=True)
        wait_for(lambda: not stage.person.api("rigs/3")["online"], "the loss to show")
        for rig_id in (2, 3):
            do_homework(stage.person, rig_id)


def do_homework(person, rig_id):
    body = {"design": person.api("designs", TARGET_FILE)["id"], "rig": rig_id, "method": "wgs"}
    accepted = wait_for(lambda: person.call("runs", body)[1].get("id"), "the rig to take a run")
    run = person.finished(accepted)
    assert (run["state"], run["simulated"], len(run["calibrations"])) == ("done", True, 6)


class TestProduction(EitherDeployment):
    production, web, solver = True, "web", "solve"

    def test_killing_the_celery_workers_and_the_scheduler_costs_no_run(self, stage):
        stage.fill()
        stage.site.kill("solve", "analyse", "beat")
        assert stage.failures() == {}

    def test_redis_restarted_empty_costs_no_run_and_open_pages_and_sockets_hear_the_end(self, stage, watch):
        stage.fill()
        page = watch("capturing")
        events = stage.person.watch(stage.runs["queued"])
        assert next(events)["state"] == "queued"
        with stage.site.without_redis():
            (stage.folder / "camera.gate").unlink()
            wait_for(lambda: stage.state(stage.runs["capturing"]) != "capturing", "the capture")
        assert stage.failures() == {}
        *earlier, last = events
        assert (sum(isinstance(event, bytes) for event in earlier), last["state"]) == (PLANES, "done")
        shows_the_end(page)

    def test_postgresql_restarted_costs_at_most_the_capture_and_the_browser_catches_up(self, stage, watch):
        stage.fill()
        page = watch("queued")
        with stage.site.without_postgres():
            stage.open_gates()
            wait_for(lambda: stage.shutter() == "closed", "the shutter")
        assert set(stage.failures()) <= {"capturing"}
        shows_the_end(page)

    def test_tasks_that_are_delivered_twice_work_once(self, stage):
        stage.fill()
        (stage.folder / "camera.gate").unlink()
        with redis.from_url(stage.site.urls["REDIS_URL"]) as broker:
            for job in ("solve", "analyse"):
                queue = f"{job}\x06\x16{AFTER_TICKS}"  # Kombu keeps a list for each priority.
                broker.rpush(queue, *wait_for(partial(broker.lrange, queue, 0, -1), f"a task to {job}") * 2)
        assert stage.failures() == {}

    def test_a_run_planned_for_three_hours_from_now_runs_once(self, stage):
        start = datetime.now(UTC) + timedelta(hours=3)
        slot = {"rig": 1, "start": start.isoformat(), "end": (start + timedelta(hours=1)).isoformat()}
        run_id = stage.submit(booking=stage.person.api("bookings", slot)["id"])
        wait_for(lambda: stage.state(run_id) == "waiting", "the solve")
        assert stage.outcome(stage.submit()) == "done"
        assert stage.state(run_id) == "waiting"
        with redis.from_url(stage.site.urls["REDIS_URL"]) as broker:
            assert not any(json.loads(held)[0]["headers"]["eta"] for held in broker.hvals("unacked"))
        stage.site.sql("UPDATE bookings_booking SET start = start - interval '3 hours'")
        assert stage.outcome(run_id) == "done"

    def test_one_command_gives_courses_their_practice_rig(self, stage):
        lab = stage.site.lab
        lab.manage("shell", "-c", "from labsite.rigs.practice import *; practice_rig()")
        with running([*MANAGE, "practice", "--rig", SMALL_BENCH], stage.folder / "practice.log", env=lab.env):
            stage.site.await_rig(2)
            do_homework(stage.person, 2)
