"""docs/tutorials/researcher.md, step by step. The README shows its pictures `views` and `capture`."""

import re
from datetime import datetime, timedelta

from playwright.sync_api import expect

from tests.support.pages.editor import Editor

WINDOW = {"width": 1360, "height": 860}


def play(studio):
    page = studio.open(color_scheme="dark", device_scale_factor=1.25, viewport=WINDOW)
    editor = Editor(page)
    draw(studio, editor)
    run(editor)
    read(studio, page)
    compare(studio, editor)
    book(page)
    prepare(editor)
    share(studio, page)


def visit(page, name):
    page.get_by_role("navigation", name="Site").get_by_role("link", name=name).click()


def draw(studio, editor):
    page = editor.page
    visit(page, "Designs")
    page.get_by_role("link", name="New design").click()
    editor.ready().button("Write a word").click()
    editor.field("Your word").fill("LIGHT")
    editor.button("Add").click()
    expect(page.locator("#problem-count")).to_have_text("Fits the rig")

    expect(page.get_by_role("button", name="Plane 5 ")).to_be_in_viewport(ratio=0.9)
    page.get_by_role("button", name="Plane 3 ").click()
    editor.click(*editor.spots(2)[0])
    editor.enter("Power", 0.5)
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(page.locator("#preview")).to_have_attribute("data-state", "done")
    # The picture gives the 3D view more room.
    page.get_by_role("separator", name="Width of the 3D view").focus()
    editor.press(*4 * ["ArrowRight"])
    page.locator(":focus").blur()
    editor.next_frame()
    studio.shoot("editor", page)
    view = page.get_by_role("separator", name="Width of the 3D view").bounding_box()
    upper = {"x": 0, "y": 0, "width": WINDOW["width"], "height": view["y"] + view["height"]}
    studio.shoot("views", page, clip=upper)


def run(editor):
    editor.button("Run").click()
    expect(editor.page.locator("#pictures")).to_have_attribute("aria-busy", "false", timeout=180_000)


def read(studio, page):
    expect(page.locator("#verdict")).to_contain_text("It worked well.")
    studio.shoot("report", page)
    captured = page.locator("#pictures figure:has([data-kind=captured])")
    captured.first.scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Fit")).to_be_in_viewport()
    first, last = captured.first.bounding_box(), captured.last.bounding_box()
    row = first | {"width": last["x"] + last["width"] - first["x"]}
    studio.shoot("capture", page, clip=row)


def compare(studio, editor):
    page = editor.page
    page.get_by_role("link", name="Open the design").click()
    editor.ready().button("Options").click()
    page.locator("#options [name=method]").select_option("superposition")
    editor.press("Escape")
    run(editor)
    visit(page, "Runs")
    for number in (1, 2):
        page.locator(f"[name=run][value='{number}']").check()
    page.get_by_role("button", name=re.compile("^Compare")).click()
    expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false")
    studio.shoot("comparison", page, clip={"x": 0, "y": 0, "width": WINDOW["width"], "height": 440})


def book(page):
    visit(page, "Calendar")
    page.get_by_role("button", name="New booking").click()
    page.get_by_label("Title").fill("First light")
    start = page.locator("#booking").get_by_label("Start")
    start.fill(f"{datetime.fromisoformat(start.input_value()) + timedelta(days=1):%Y-%m-%dT%H:%M}")
    page.get_by_role("button", name="Book", exact=True).click()
    expect(page.get_by_text(re.compile("^Booked "))).to_be_visible()


def prepare(editor):
    page = editor.page
    visit(page, "Designs")
    page.get_by_role("link", name="LIGHT").first.click()
    editor.ready().button("Options").click()
    page.locator("#options [name=method]").select_option("network")
    page.locator("#when").select_option(index=1)
    editor.press("Escape")
    editor.button("Prepare").click()
    expect(page.get_by_text("Prepared").first).to_be_visible(timeout=180_000)


def share(studio, page):
    page.goto("/runs/1")
    page.get_by_role("link", name=re.compile("^Share")).click()
    page.locator("[name=creators]").fill("Maria Rossi\nLi Wei")
    page.locator("[name=licence]").select_option("cc-by-4.0")
    with page.expect_navigation():
        page.get_by_role("button", name="Save authors and licence").click()
    page.get_by_role("button", name="Make a public link").click()
    expect(page.get_by_text("BibTeX").first).to_be_visible()
    studio.shoot("sharing", page.locator("section", has_text="BibTeX").last)
