"""docs/tutorials/instructor.md, step by step."""

from datetime import date, timedelta
from types import SimpleNamespace

from playwright.sync_api import expect

from tests.support.manual.blocks import first_block
from tests.support.pages.editor import Editor

TITLE = "Gratings and the Fourier plane"
ANSWER = "The square wave's third harmonic puts ghosts at 975 and 244, each with 1/9 of a spot's power."
WINDOW = {"width": 1180, "height": 760}
RUN_MS = 180_000


def play(studio):
    teacher = studio.open(viewport=WINDOW)
    publish(teacher)
    student = studio.open(SimpleNamespace(link=enrol(teacher)), viewport=WINDOW)
    get_stuck(studio, student)
    watch(studio, teacher)
    submit(student)
    mark(studio, teacher)
    release(studio, teacher, student)


def press(page, name, role="button"):
    (control := page.get_by_role(role, name=name, exact=True).first).wait_for()
    page.wait_for_load_state()
    control.click()


def top(height):
    return {"x": 0, "y": 0, "width": WINDOW["width"], "height": height}


def publish(page):
    press(page, "Courses", "link")
    page.get_by_label("Name", exact=True).fill("Optics")
    press(page, "Start the course")
    press(page, f"Add {TITLE}")
    press(page, "Edit", "link")
    expect(page.get_by_label("Title", exact=True)).to_have_value(TITLE)
    friday = date.today() + timedelta(days=11 - date.today().weekday())
    page.get_by_label("Due", exact=True).fill(f"{friday}T12:00")
    press(page, "Save the assignment")
    press(page, "Publish")
    expect(page.get_by_text("Students see this page")).to_be_visible()


def enrol(page):
    """Gives Ada's link."""
    press(page, "Optics", "link")
    press(page, "People and teams", "link")
    page.get_by_label("Or type one student on each line").fill(first_block("tutorials_instructor", "csv"))
    press(page, "Preview")
    press(page, "Enrol 3 students")
    press(page, "Get their link")
    link = page.get_by_role("row", name="Ada Lind").get_by_label("Their link", exact=True)
    expect(link).to_be_visible()
    return link.input_value()


def get_stuck(studio, page):
    for field in page.locator("[type=password]").all():
        field.fill("a long pass phrase")
    press(page, "Save and sign in")
    page.locator("#due").get_by_role("link", name=TITLE).click()
    page.get_by_label("Answer to question 1").fill("731.5")
    for runs in (1, 2, 3):
        press(page, "Run")
        expect(page.locator("#part-1 .verdicts .error")).to_have_count(2 * runs, timeout=RUN_MS)
        expect(page.locator("#part-1 .verdicts .error").nth(1)).to_be_in_viewport(ratio=1)
        if runs == 1:
            studio.shoot("attempt", page.locator("#part-1"))


def watch(studio, page):
    press(page, "Assignments", "link")
    press(page, "Live board", "link")
    expect(page.locator("#stuck")).to_contain_text("Ada Lind")
    page.wait_for_load_state()
    studio.shoot("board", page, clip=top(440))
    page.locator(".board .stuck").click()
    expect(page.locator("#chosen")).to_contain_text("Measured 20 pixels")


def submit(page):
    press(page, "Open the design")
    editor = Editor(page).ready()
    editor.click(*editor.spots()[0])
    editor.enter("x (µm)", 731.5)
    editor.button("Run").click()
    expect(page.locator(".verdicts .success")).to_have_count(2, timeout=RUN_MS)
    press(page, "Back to the assignment", "link")
    expect(page.get_by_label("Submit this one").first).to_be_checked()
    page.get_by_label("Answer to question 3").fill(ANSWER)
    press(page, "Submit")
    press(page, "Yes")
    expect(page.get_by_text("The criteria give 4 points")).to_be_visible()


def mark(studio, page):
    press(page, "Marking", "link")
    press(page, "Start marking", "link")
    page.get_by_label("Text", exact=True).fill("Give the units.")
    page.get_by_label("Points, such as").fill("-0.5")
    press(page, "Add")
    page.get_by_role("group", name="Saved comments").wait_for()
    page.wait_for_load_state()
    page.keyboard.type("f1")
    expect(page.locator("#total")).to_have_text("5.5")
    studio.shoot("marking", page)
    page.keyboard.press("Control+Enter")


def release(studio, page, student):
    press(page, "Release the marks")
    press(page, "Yes")
    expect(page.get_by_role("heading", name="Marks are released")).to_be_visible()
    press(page, "Gradebook and exports", "link")
    expect(page.locator(".gradebook tbody td a")).to_have_text("5.5")
    studio.shoot("gradebook", page, clip=top(500))
    student.reload()
    expect(student.locator(".beside")).to_contain_text("Give the units.")

    press(page, "Assignments", "link")
    page.get_by_text("Archive the course").click()
    press(page, "Archive")
    press(page, "Yes")
    expect(page.get_by_text("This course is archived.")).to_be_visible()
