"""From a new course to its gradebook, as instructor and as student: all that needs the pages' scripts."""

from urllib.parse import urljoin

from playwright.sync_api import expect

from tests.support.lab import ROOT, TARGET_FILE, embedded_lab

PASSWORD = "a long pass phrase"
# Repeats the first item of a list until there are so many, and tells whether all are inside the window.
FITS = """(list, count) => {
  while (list.children.length < count) list.append(list.firstElementChild.cloneNode(true));
  return [...list.children].every((item) => item.getBoundingClientRect().bottom <= innerHeight);
}"""


def press(page, name):
    (button := page.get_by_role("button", name=name, exact=True)).first.wait_for()
    page.wait_for_load_state()
    button.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def api(page, method, path, body=None):
    """With the page's session. As for any program, the lab asks no question first."""
    token = page.locator("[name=csrf-token]").get_attribute("content")
    url = urljoin(page.url, f"/api/v1/{path}")
    answer = page.request.fetch(url, method=method, data=body, headers={"X-CSRFToken": token})
    assert answer.ok, answer.text()
    return answer.json() if answer.body() else None


def import_roster(teacher, url):
    """Gives the links of the two students."""
    api(teacher, "POST", "courses", {"name": "Optics"})
    teacher.goto(f"{url}/courses/1/people")
    teacher.get_by_label("A CSV file").set_input_files(ROOT / "tests/data/rosters/canvas.csv")
    press(teacher, "Preview")
    expect(teacher.locator("#preview")).to_contain_text("Canvas's test student")
    press(teacher, "Enrol 2 students")
    teacher.get_by_label("Role of Sample Eins").wait_for()
    teacher.wait_for_load_state()
    for link in (links := teacher.get_by_label("Their link", exact=True).all()):
        teacher.get_by_role("button", name="Get their link").first.click()
        expect(link).to_be_visible()
    return [link.input_value() for link in links]


def write_assignment(teacher, url):
    api(teacher, "POST", "designs", TARGET_FILE)
    teacher.goto(f"{url}/courses/1/assignments/new")
    teacher.get_by_label("Title", exact=True).fill("Five spots")
    teacher.get_by_label("Due", exact=True).fill("2090-01-05T14:00")
    teacher.get_by_label("Attempts at each part").fill("1")
    teacher.get_by_label("Students can see").check()
    teacher.locator("[name=handout]").fill(
        r"$$\begin{aligned} X &= \frac{a}{b} \\ 1000 Y &= 0 \end{aligned}$$"
    )
    press(teacher, "Preview the handout")
    expect(signs := teacher.locator("#handout-preview mo", has_text="=")).to_have_count(2)
    above, below = (sign.bounding_box() for sign in signs.all())
    assert (above["x"], above["y"] < below["y"]) == (below["x"], True)
    teacher.get_by_label("Starter design").select_option(label="Five spots")
    press(teacher, "Add a criterion")
    spacing = teacher.locator("[data-list=criteria] > li").last
    spacing.get_by_label("Measured figure").select_option("spacing_um")
    spacing.get_by_label("Must be").select_option("near")
    spacing.get_by_label("Value", exact=True).fill("")
    spacing.get_by_label("Or the answer to question").fill("1")
    press(teacher, "Add a question")
    press(teacher, "Add a question")
    prediction = teacher.locator("[data-list=questions] > li").first
    prediction.get_by_label("Kind of answer").select_option("number")
    prediction.get_by_label("Points that you give").fill("0")
    (value := teacher.get_by_label("Value", exact=True).first).fill("80")
    press(teacher, "Save the assignment")
    expect(teacher.get_by_role("alert")).to_contain_text("Part 1, Criterion 1, “Value” could never be met")
    expect(value).to_have_attribute("aria-invalid", "true")
    value.fill("0.8")
    press(teacher, "Save the assignment")
    follow(teacher, "Live board")


def sign_in(student, link):
    student.goto(link)
    for field in student.locator("[type=password]").all():
        field.fill(PASSWORD)
    student.locator("[type=password]").last.press("Enter")
    student.get_by_role("heading", name="What is due").wait_for()


def write_from_two_windows(student):
    """As two teammates do, who each go on typing without having seen the other's newest words."""
    with student.context.new_page() as other:
        other.goto(student.url)
        for page in (student, other):
            page.get_by_label("Answer to question 2").focus()
        for page, words in [(other, "Theirs"), (student, "Mine"), (other, " first"), (student, " next")]:
            page.keyboard.type(words)
            expect(page.locator(".question[data-saved] textarea")).to_have_count(1)
    expect(student.get_by_label("Answer to question 2")).to_have_value("Theirs first\n\nMine next")


def get_stuck_and_submit(student, teacher):
    due = student.locator("#due").get_by_role("link", name="Five spots")
    expect(due).to_contain_text("Due Thu 5 Jan 2090, 23:00")  # Tokyo is nine hours ahead of the teacher.
    due.click()
    student.get_by_label("Answer to question 1").fill("150,5")
    student.get_by_label("Method").select_option("wgs")
    press(student, "Run")
    press(student, "Yes")
    expect(student.locator(".verdicts .error")).to_have_text("Fail")
    expect(student.locator(".verdicts .error")).to_be_in_viewport()
    expect(teacher.locator("#stuck")).to_contain_text("predicted 150.5 µm")
    assert teacher.locator(".board").evaluate(FITS, 30)
    press(teacher, "Give one more attempt")
    expect(teacher.locator("#stuck")).to_contain_text("Nobody is stuck")
    write_from_two_windows(student)
    press(student, "Submit")
    press(student, "Yes")
    expect(student.get_by_text("The criteria give 0 points")).to_be_visible()


def project(teacher, url):
    teacher.set_viewport_size({"width": 1920, "height": 1080})
    teacher.goto(f"{url}/assignments/1/projector?reveal=on")
    for count in (3, 5, 9, 14, 20):
        assert teacher.locator("#stage .verdicts").evaluate(FITS, count), count
    teacher.set_viewport_size({"width": 800, "height": 600})
    teacher.goto(f"{url}/assignments/1/projector?follow=console-1")
    with teacher.expect_popup() as console:
        follow(teacher, "the console")
    press(console.value, "Take control")
    expect(teacher.locator("#live")).to_be_visible()
    console.value.close()


def mark_by_keyboard(teacher, url):
    def keys(heading, *pressed):
        expect(teacher.get_by_role("heading", level=1)).to_have_text(heading)
        teacher.wait_for_load_state()
        for key in pressed:
            teacher.keyboard.press(key)

    api(teacher, "POST", "assignments/1/saved-comments", {"text": "Give the units.", "points": -0.25})
    teacher.goto(f"{url}/submissions/1")
    keys("Sample Eins", "f", "1", "1", "1", "c", *"Ok", "Escape")
    expect(teacher.locator("#total")).to_have_text("0.75")
    keys("Sample Eins", "u")
    keys("Sample Zwei-Müller", "p", *"0,5", "k")
    keys("Sample Eins")
    expect(teacher.locator("[name=comment]")).to_have_value("Give the units. (−0.25)\n\nOk")
    api(teacher, "PATCH", "submissions/1/mark", {"adjustment": 0.25})
    keys("Sample Eins", "1", "j")
    expect(teacher.get_by_role("alert")).to_contain_text("Someone has changed “Adjustment”")
    keys("Sample Eins", "j")
    keys("Sample Zwei-Müller", "Control+Enter")
    follow(teacher, "Gradebook and exports")
    expect(teacher.locator(".gradebook tbody td a")).to_have_text(["1.25", "0.5"])


def edit_what_another_has_changed(teacher, url):
    """The form saves only what was changed in it."""
    api(teacher, "POST", "courses/1/labs", {"lab": "weighting"})
    teacher.goto(f"{url}/assignments/2/edit")
    source = api(teacher, "GET", "assignments/2/source")
    api(teacher, "PATCH", "assignments/2", {"attempts": None})
    teacher.get_by_label("Title of the part").first.fill("GS alone")
    press(teacher, "Save the assignment")
    teacher.wait_for_url("**/assignments/2")
    source["parts"][0]["title"] = "GS alone"
    assert api(teacher, "GET", "assignments/2/source") == source | {"attempts": None}


def test_a_course_goes_from_its_roster_to_its_gradebook(tmp_path, new_page, complaints):
    with embedded_lab(tmp_path) as lab:
        teacher = new_page(lab, viewport={"width": 1366, "height": 680}, timezone_id="UTC")
        student = new_page(viewport={"width": 390, "height": 844}, timezone_id="Asia/Tokyo")
        first, second = import_roster(teacher, lab.url)
        write_assignment(teacher, lab.url)
        sign_in(student, first)
        get_stuck_and_submit(student, teacher)
        student.context.clear_cookies()
        sign_in(student, second)
        api(student, "PATCH", "assignments/1/work", {"answers": {"2": "Because"}})
        api(student, "POST", "assignments/1/submission", {"runs": []})
        student.context.close()
        project(teacher, lab.url)
        mark_by_keyboard(teacher, lab.url)
        edit_what_another_has_changed(teacher, lab.url)
        teacher.context.close()
    complaints[:] = [text for text in complaints if "409" not in text and "422" not in text]
