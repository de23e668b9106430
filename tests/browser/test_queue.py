"""Preparing runs, ordering them, and the hand-over of an open console."""

import json
import re
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.lab import TARGET_FILE
from tests.support.pages.accessibility import serious_findings


@pytest.fixture
def book(person):
    """Bookings of the shared lab's rig, which are given up again."""
    made = []

    def book(after):
        start = datetime.now(UTC) + after
        slot = {"rig": 1, "start": start.isoformat(), "end": (start + timedelta(hours=1)).isoformat()}
        made.append(person.api("bookings", slot)["id"])
        return made[-1]

    yield book
    for booking in made:
        person.call(f"bookings/{booking}/cancel", {})


def test_runs_are_prepared_in_the_editor_then_ordered_and_cancelled_in_the_queue(page, person, book):
    booking = book(timedelta(days=20))
    first = person.submit(TARGET_FILE | {"name": "Earlier"}, booking=booking)
    page.goto(f"{person.url}/designs/{person.api('designs', TARGET_FILE)['id']}?rig=1&booking={booking}")
    expect(page.get_by_role("button", name="Prepare", exact=True)).to_be_visible()
    page.get_by_role("button", name="Prepare", exact=True).click()
    expect(page.locator("#status")).to_contain_text("It starts with its booking")
    page.get_by_role("link", name="Queue", exact=True).click()
    names = page.locator("#queue tbody a")
    expect(names).to_have_text(["Earlier", "Five spots"])
    page.get_by_role("button", name="Move up").click()
    expect(names).to_have_text(["Five spots", "Earlier"])
    person.api(f"runs/{first}/cancel", {})
    expect(names).to_have_text(["Five spots"])
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_text("No run of yours waits here")).to_be_visible()


def test_a_prepared_run_names_its_start_on_the_readers_clock_and_tells_of_an_ended_share_or_a_sign_out(
    new_page, lab, person, book, complaints
):
    booking = book(timedelta(days=20))
    run = person.submit(TARGET_FILE, method="wgs", booking=booking)
    page = new_page(person, timezone_id="Asia/Tokyo")
    page.goto(f"{person.url}/runs/{run}")
    start = datetime.fromisoformat(person.api(f"bookings/{booking}")["start"]).astimezone(UTC)
    expect(page.locator("#status")).to_contain_text(f"20 days, at {start + timedelta(hours=9):%H:%M} on")

    colleague = lab.add_person()
    person.api(f"runs/{run}/shares", {"email": colleague.email, "right": "see"})
    shared = new_page(colleague)
    shared.goto(f"{person.url}/runs/{run}")
    expect(shared.locator("#status")).to_contain_text("It starts with its booking")
    person.api(f"runs/{run}/shares/{person.api(f'runs/{run}/shares')['items'][0]['id']}", method="DELETE")

    other_tab = page.context.new_page()
    other_tab.goto(f"{person.url}/account")
    other_tab.get_by_role("button", name="Sign out", exact=True).click()
    expect(page.locator("#trouble")).to_contain_text("You are signed out")
    expect(shared.locator("#trouble")).to_contain_text("its share has ended")
    page.close()
    shared.close()
    complaints[:] = [text for text in complaints if not re.search("401|404|WebSocket", text)]


def test_a_run_shows_its_planes_and_each_error_of_feedback_and_is_cancelled(new_page, person, book):
    run = person.submit(TARGET_FILE, method="wgs", booking=book(timedelta(days=20)))
    page, sockets = new_page(person, viewport={"width": 390, "height": 900}), []
    rounds = [{"round": k, "error": 0.1 / (k + 1), "disc_spread": 0.02} for k in range(3)]
    snapshot = {"state": "capturing", "label": "Feedback round 3 of 6", "rounds": rounds, "waiting_for": ""}

    def greet(socket):
        sockets.append(socket)
        socket.send(json.dumps(snapshot))
        socket.send(json.dumps({"type": "plane", "plane": 1}))
        socket.send(cv2.imencode(".png", np.zeros((4, 4), np.uint8))[1].tobytes())

    page.route_web_socket(
        "**/ws/runs/*", lambda socket: socket.connect_to_server() if sockets else greet(socket)
    )
    page.goto(f"{person.url}/runs/{run}")
    expect(page.locator(".arrivals img:visible")).to_have_attribute("alt", "Plane 2 as captured")
    expect(page.locator("#feedback .scatterlayer .point")).to_have_count(6)
    expect(page.locator("#feedback .legend")).to_contain_text("Error of the pictures and shapes")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#verdict")).to_contain_text("The run was cancelled.")
    page.get_by_role("button", name="Run again").click()
    expect(page.locator("#against")).to_contain_text(f"Solved again from run {run}")


def test_an_open_console_loses_control_when_someone_elses_booking_begins(new_page, lab, person, book):
    page = new_page(lab.add_person())
    page.goto(f"{lab.url}/rigs/1/console")
    page.locator("#take").click()
    expect(page.locator("#status")).to_contain_text("You have control")
    booking = book(timedelta(seconds=2))
    expect(page.locator("#status")).to_contain_text("booked by someone else")
    expect(page.locator("#take")).to_be_disabled()
    person.api(f"bookings/{booking}/cancel", {})
    expect(page.locator("#take")).to_be_enabled()
