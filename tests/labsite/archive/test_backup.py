import json
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management import CommandError, call_command
from django.db import ConnectionHandler, connections
from django.db.migrations.loader import MigrationLoader
from django.test import override_settings

from labsite.archive.backup import tables
from labsite.archive.backup.restoring import INTERRUPTED
from labsite.archive.seals import sealing
from labsite.core import storage
from labsite.runs.lifecycle import states
from labsite.runs.models import FINAL, Frame, Run
from tests.support.files.archives import EXPORTS, send
from tests.support.files.releases import FOLDERS
from tests.support.lab import TARGET_FILE, Lab
from tests.support.processes.services import postgres_server
from tests.support.walk import furnished_world

# One process does all this, as starting Django and migrating take far longer than the work.
ON_POSTGRESQL = """
import shutil
from django.conf import settings
from django.core.management import call_command
call_command("restore", settings.DATA.parent / "first")
call_command("backup", settings.DATA.parent / "second")
call_command("adduser", "new@example.org")  # It gets a key that no restored row has.
call_command("flush", interactive=False)
shutil.rmtree(settings.MEDIA_ROOT)
call_command("restore", settings.DATA.parent / "second")
"""


@contextmanager
def lab_in(data):
    """This process works on another data folder."""
    data.mkdir(exist_ok=True)
    own = connections["default"]
    other = ConnectionHandler({"default": own.settings_dict | {"NAME": data / "lab.sqlite3"}})["default"]
    connections["default"] = other
    try:
        with closing(other), override_settings(DATA=data, MEDIA_ROOT=data / "files"):
            yield other
    finally:
        connections["default"] = own
        ContentType.objects.clear_cache()


def rows_in(backup):
    return [json.loads(line) for line in (backup / "database.jsonl").read_text().splitlines()]


def rows_here():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: list(model._base_manager.order_by("pk").values()) for model in models}


def empty_the_lab():
    call_command("flush", interactive=False)
    shutil.rmtree(settings.MEDIA_ROOT)


@pytest.fixture
def backup(hand_rig, member, tmp_path):
    """Of a lab with one finished run and one that is queued."""
    hand_rig.finish(hand_rig.submit(member))
    hand_rig.submit(member)
    call_command("backup", tmp_path / "backup")
    return tmp_path / "backup"


def test_every_row_and_file_goes_from_sqlite_to_postgresql_and_back(hand_rig, tmp_path, capsys):
    world = furnished_world(hand_rig)
    sealing.seal_run(world.owner, world.run)
    assert send(world.owner, (EXPORTS / "0.1.0.eln").read_bytes()).status_code == 200
    for run in Run.objects.exclude(state__in=FINAL):
        states.cancel(run)
    before = rows_here()
    call_command("backup", tmp_path / "first")
    assert {table for table, _ in rows_in(tmp_path / "first")} == {table for table in before if before[table]}

    with postgres_server() as url:
        lab = Lab.at(tmp_path / "moved", DATABASE_URL=url)
        assert lab.manage("shell", "-c", ON_POSTGRESQL).count("Nothing is missing") == 2
    assert (lab.data / "secret-key").read_text() == (settings.DATA / "secret-key").read_text()

    empty_the_lab()
    call_command("restore", tmp_path / "second")
    assert "Nothing is missing" in capsys.readouterr().out
    assert rows_here() == before


def test_a_backup_is_of_one_moment_and_keeps_no_writer_waiting(member, transactional_db, django_user_model):
    with (
        closing(sqlite3.connect(settings.DATABASES["default"]["NAME"], timeout=0)) as other,
        tables.snapshot(),
    ):
        assert django_user_model.objects.get().role == "member"
        other.execute("UPDATE accounts_user SET role = 'student'")
        other.commit()
        assert django_user_model.objects.get().role == "member"
    assert django_user_model.objects.get().role == "student"


def test_one_flipped_bit_in_a_frame_is_named_and_the_rest_is_restored(backup, tmp_path, capsys):
    frame = Frame.objects.earliest("pk")
    path = backup / "files" / storage.path_of(frame.sha256)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    empty_the_lab()
    with pytest.raises(CommandError, match="Problems found: 1"):
        call_command("restore", backup)
    assert f"is damaged: files/plane-{frame.plane}.tif of run" in capsys.readouterr().out
    assert list(Run.objects.order_by("pk").values_list("state", "error")) == [
        ("done", ""),
        ("failed", INTERRUPTED),
    ]
    with pytest.raises(CommandError, match=frame.sha256):
        call_command("backup", tmp_path / "next")
    empty_the_lab()


def test_nothing_is_overwritten_and_no_damaged_or_unfinished_backup_is_restored(backup):
    with pytest.raises(CommandError, match="is not empty"):
        call_command("backup", backup)
    with pytest.raises(CommandError, match="already has people or rigs"):
        call_command("restore", backup)
    empty_the_lab()
    index = json.loads((backup / "backup.json").read_text())
    (backup / "backup.json").write_text(json.dumps(index | {"migrations": [["runs", "9999_future"]]}))
    with pytest.raises(CommandError, match="newer Hololab"):
        call_command("restore", backup)
    with (backup / "database.jsonl").open("a") as file:
        file.write("\n")
    with pytest.raises(CommandError, match="is damaged, so nothing was restored"):
        call_command("restore", backup)
    (backup / "backup.json").unlink()
    with pytest.raises(CommandError, match="not a finished backup"):
        call_command("restore", backup)
    assert not Run.objects.exists()


def test_a_backup_of_the_first_release_restores_through_the_migrations(tmp_path, django_db_blocker, capsys):
    with django_db_blocker.unblock():
        with lab_in(shutil.copytree(FOLDERS / "0.1.0", tmp_path / "old")):
            call_command("backup", tmp_path / "backup")
        with lab_in(tmp_path / "new") as database:
            call_command("restore", tmp_path / "backup")
            loader = MigrationLoader(database)
    assert "Nothing is missing or damaged. Files: 17" in capsys.readouterr().out
    assert set(loader.applied_migrations) == set(loader.graph.nodes)


def test_a_lab_is_backed_up_while_it_works(lab, person, transactional_db, tmp_path, capsys):
    done, busy = (
        person.finished(person.submit(TARGET_FILE))["id"],
        person.submit(TARGET_FILE, feedback=30, averages=64),
    )
    lab.manage("backup", tmp_path / "backup")
    person.call(f"runs/{busy}/cancel", {})
    call_command("restore", tmp_path / "backup")
    assert "Nothing is missing" in capsys.readouterr().out
    assert Run.objects.get(pk=done).report | {"warnings": []} == person.api(f"runs/{done}/report")
