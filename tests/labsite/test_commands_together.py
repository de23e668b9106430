"""Commands that meet on one data folder."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.support.files.releases import FOLDERS
from tests.support.lab import MANAGE, SMALL_BENCH, Lab, Person, running, wait_for
from tests.support.processes.services import postgres_cluster


def attempt(lab, *arguments):
    return subprocess.run([*MANAGE, *arguments], env=lab.env, capture_output=True, text=True, timeout=120)


@pytest.fixture(scope="module")
def first_start(tmp_path_factory):
    """A new lab that is given only its port, and a person who was added while it started."""
    lab = Lab.at(tmp_path_factory.mktemp("first"))
    del lab.env["HOLOLAB_URL"]
    with running(
        [*MANAGE, "lab", "--port", lab.port, "--rig", SMALL_BENCH], lab.log, env=lab.env
    ) as lab.process:
        wait_for((lab.data / "port").exists, "the start")
        link, token = lab.manage("adduser", "early@example.org", "--role", "operator", "--token").split()[-2:]
        wait_for(lambda: "/sign-in/" in lab.log.read_text() or lab.process.poll(), "the sign-in link")
        yield lab, Person(lab.url, "early@example.org", link, token)


def test_a_person_can_be_added_during_the_first_start(first_start):
    lab, person = first_start
    assert "Traceback" not in lab.log.read_text()
    assert person.api("me")["email"] == person.email


def test_links_name_the_real_port_from_the_first_start(first_start):
    lab, person = first_start
    links = f"{person.link} {person.api('calendar-feed', {})}"
    assert re.findall(r"http://[\d.:]+", links) == [lab.url] * 2


@pytest.mark.parametrize("command", [("lab", "--port", "0"), ("practice",)])
def test_a_second_lab_on_one_data_folder_is_refused_and_the_first_goes_on(first_start, command):
    lab, person = first_start
    second = attempt(lab, *command)
    assert second.returncode == 1
    assert f"already running on {lab.data}, at {lab.url}" in second.stderr
    assert person.api("rigs/1")["online"]


def test_the_lab_starts_a_rig_again_that_has_exited(first_start):
    lab, person = first_start

    def epoch():
        with closing(sqlite3.connect(lab.data / "lab.sqlite3")) as database:
            return database.execute("SELECT epoch FROM rigs_rig").fetchone()

    before, threads = epoch(), Path(f"/proc/{lab.process.pid}/task")
    (child,) = " ".join(path.read_text() for path in threads.glob("*/children")).split()
    os.kill(int(child), signal.SIGTERM)
    wait_for(lambda: epoch() > before and person.api("rigs/1")["online"], "the rig")
    assert "It starts again" in lab.log.read_text()


def test_an_older_folder_is_backed_up_as_it_is_and_migrated_by_the_first_of_several_commands(tmp_path):
    lab = Lab.at(shutil.copytree(FOLDERS / "0.1.0", tmp_path / "data"))

    def migrations():
        with closing(sqlite3.connect(lab.data / "lab.sqlite3")) as database:
            return database.execute("SELECT app, name FROM django_migrations").fetchall()

    old = migrations()
    lab.manage("backup", tmp_path / "backup")
    assert migrations() == old
    with ExitStack() as stack:
        logs = {name: tmp_path / name for name in ("verify", "migrate")}
        both = [stack.enter_context(running([*MANAGE, name], log, env=lab.env)) for name, log in logs.items()]
        assert [each.wait(120) for each in both] == [0, 0], [log.read_text() for log in logs.values()]
    assert "Nothing is missing" in logs["verify"].read_text()
    assert len(old) < len(migrations()) == len(set(migrations()))


def test_on_postgresql_commands_with_folders_of_their_own_migrate_in_turn(tmp_path):
    with postgres_cluster() as serve, serve() as url, ExitStack() as stack:
        started = []
        for command in (["migrate"], ["adduser", "early@example.org"]):
            lab = Lab.at(tmp_path / command[0], DATABASE_URL=url)
            started.append((stack.enter_context(running([*MANAGE, *command], lab.log, env=lab.env)), lab.log))
        for process, log in started:
            assert process.wait(120) == 0, log.read_text()


def test_postgresql_compiles_no_query(tmp_path):
    ask = "from django.db import connection as c; print(c.cursor().execute('SHOW jit').fetchone()[0])"
    with postgres_cluster() as serve, serve() as url:
        assert Lab.at(tmp_path, DATABASE_URL=url).manage("shell", "-v0", "-c", ask) == "off\n"


def test_a_folder_with_no_lab_does_not_pass_as_verified(tmp_path):
    assert "There is no lab in" in attempt(Lab.at(tmp_path), "verify").stderr
