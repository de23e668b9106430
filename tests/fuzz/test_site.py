"""The readers that need a lab's database. Django's test client raises whatever would be a 500."""

import json
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from hypothesis import example, given
from hypothesis import strategies as st

from hardware import messages
from hologen.errors import InputError, checked
from labsite.accounts.models import User
from labsite.archive.search.queries import Search
from labsite.bookings.rules.recurrence import Repeat
from labsite.bookings.times import Span
from labsite.console.commands import Command, View, live_command
from labsite.runs.models import Run
from tests.fuzz.damage import ODD, damaged_bytes, damaged_values, seeded
from tests.support.apps.courses import DRAFT, Classroom
from tests.support.files.archives import EXPORTS, files_of, relisted, send, sha256
from tests.support.people import signed_in

ARCHIVED = files_of((EXPORTS / "0.1.0.eln").read_bytes())
ZONES = st.sampled_from(["UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"]).map(ZoneInfo)
ASSIGNMENT = DRAFT | {"due_at": "2099-01-01T00:00Z", "attempts": 2, "rigs": []}
VIEW = {
    "type": "view",
    "exposure_ms": 1,
    "z_um": 0,
    "window": {"left": 0, "top": 0, "width": 8, "height": 8},
    "show": "pattern",
    "pattern": {"x_um": 50, "y_um": 0, "z_um": 0, "charge": 1, "power": 1},
}
IMAGE = {"type": "view", "exposure_ms": 1, "show": "image", "image": {"data": "AAAA", "corrected": False}}


def is_answered(response):
    return response.status_code < 400 or (response.status_code < 500 and response.json()["detail"])


def post(client, path, body):
    return client.post(f"/api/v1/{path}", json.dumps(body), "application/json")


@pytest.fixture
def classroom(db):
    return Classroom.new()


@seeded(25)
@given(damaged_values(ASSIGNMENT))
@example(ASSIGNMENT)
def test_an_odd_assignment_is_refused_or_can_be_shown(classroom, draft):
    client = classroom.teacher.client
    with transaction.atomic():
        response = post(client, f"courses/{classroom.course.pk}/assignments", draft)
        assert is_answered(response)
        if response.status_code == 200 or draft == ASSIGNMENT:
            assert client.get(f"/assignments/{response.json()['id']}").status_code == 200
        transaction.set_rollback(True)


@seeded(25)
@given(st.dictionaries(st.sampled_from(list(Search.model_fields)), st.sampled_from(ODD), max_size=2))
def test_an_odd_search_is_answered_by_the_api_and_the_page(member, asked):
    client, query = signed_in(member), {name: str(v).encode(errors="replace") for name, v in asked.items()}
    assert is_answered(client.get("/api/v1/search", query))
    assert client.get("/archive", query).status_code < 500


@seeded(25)
@given(data=st.data())
def test_an_odd_series_of_bookings_is_made_or_refused(hand_rig, member, data):
    day = datetime.now(UTC).date() + timedelta(days=2)
    repeat = {"every": "week", "until": str(day + timedelta(days=8)), "time_zone": "Europe/Berlin"}
    times = {"start": f"{day}T10:00Z", "end": f"{day}T11:00Z"}
    sound, client = {"rig": hand_rig.rig.pk, "title": "A", "repeat": repeat, **times}, signed_in(member)
    with transaction.atomic():
        response = post(client, "bookings", data.draw(damaged_values(sound)))
        assert is_answered(response)
        if response.status_code >= 400:  # The damage is to blame, and nothing was booked.
            assert post(client, "bookings", sound).status_code < 300
        transaction.set_rollback(True)


@seeded(30)
@given(
    st.datetimes(datetime(2024, 1, 1), datetime(2030, 1, 1)), st.integers(1, 600), st.integers(0, 98), ZONES
)
def test_a_daily_series_has_one_slot_a_day_whatever_the_clocks_do(start, minutes, days, zone):
    start = start.replace(tzinfo=UTC, microsecond=0)
    repeat = Repeat(every="day", until=start.astimezone(zone).date() + timedelta(days=days))
    spans = repeat.spans(Span(start, start + timedelta(minutes=minutes)), zone)
    assert len(spans) == days + 1
    assert all(span.start < span.end <= later.start for span, later in pairwise(spans))


@seeded(30)
@given(damaged_values(VIEW, IMAGE))
@example(VIEW)
@example(VIEW | {"window": VIEW["window"] | {"left": 10**400}})
def test_an_odd_console_command_is_refused_or_fit_for_the_rig(hand_rig, command):
    try:
        view = checked(Command, json.dumps(command)).root
        assert isinstance(view, View)
        live = live_command(view, hand_rig.rig, first=True)
    except InputError:
        assert command != VIEW
        return
    assert messages.decode_from_site(messages.encode(live)).pattern.shape == (128, 128)


@seeded(8)
@given(st.sampled_from(sorted(ARCHIVED)), st.data())
def test_an_archive_with_a_damaged_file_is_imported_whole_or_not_at_all(member, path, data):
    """The record is given the new hash, so that the damage gets as far as the file's own reader."""
    old, new = ARCHIVED[path], data.draw(damaged_bytes([ARCHIVED[path]]))
    files = {
        name: content.replace(sha256(old).encode(), sha256(new).encode())
        for name, content in ARCHIVED.items()
    }
    with transaction.atomic():
        response = send(member, relisted(files | {path: new}))
        assert is_answered(response)
        assert Run.objects.count() == len(response.json().get("runs", []))
        transaction.set_rollback(True)


@pytest.fixture
def backup(transactional_db, tmp_path):
    User.objects.create_user("kept@example.org")
    call_command("backup", tmp_path / "backup")
    return {path: path.read_bytes() for path in sorted((tmp_path / "backup").glob("*.json*"))}


@seeded(8)
@given(data=st.data())
def test_a_damaged_backup_is_restored_whole_or_not_at_all(backup, data):
    spoilt = data.draw(st.sampled_from(list(backup)))
    for path, content in backup.items():
        path.write_bytes(data.draw(damaged_bytes([content])) if path == spoilt else content)
    User.objects.all().delete()
    try:
        call_command("restore", spoilt.parent)
    except CommandError:
        assert not User.objects.exists()
    else:
        assert User.objects.get().email == "kept@example.org"
