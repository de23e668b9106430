from playwright.sync_api import expect

from tests.support.pages.editor import Editor

SAVES = "**/api/v1/designs/*/versions"


def first_x(author, design, version=None):
    path = f"designs/{design}"
    target = author.api(f"{path}/versions/{version}") if version else author.api(path)["target"]
    return target["planes"][0]["spots"][0]["x_um"]


def expect_only(complaints, word):
    assert complaints
    assert all(word in complaint for complaint in complaints)
    complaints.clear()


def test_edits_save_themselves_and_an_old_version_is_restored_and_duplicated(editor, author, design):
    editor.enter("Spot 1 x", -70)
    expect(editor.page.locator("#saved")).to_have_text("Saved")
    assert first_x(author, design) == -70

    editor.button("History").click()
    editor.page.get_by_role("radio", name="Version 1").check()
    editor.button("Restore").click()
    editor.saved()
    assert [first_x(author, design, version) for version in (1, 2, 3)] == [-100, -70, -100]

    editor.button("Duplicate").dblclick()
    expect(editor.page.locator("#message")).to_contain_text("the copy")
    editor.enter("Spot 1 x", -50)
    assert (first_x(author, editor.saved()), first_x(author, design)) == (-50, -100)
    assert editor.target["name"] == "Triangle (copy)"

    # Saving leaves the typist in the field.
    editor.field("Name of the design").fill("Sa")
    editor.press("Control+s", "a")
    expect(editor.field("Name of the design")).to_have_value("Saa")


def test_work_outlives_a_lost_connection_and_a_closed_tab(editor, author, design, complaints):
    page, url = editor.page, editor.page.url
    page.context.set_offline(True)
    editor.enter("Spot 1 x", -70)
    expect(page.locator("#saved")).to_have_text("Not saved, but kept in this browser")
    page.context.set_offline(False)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert first_x(author, design) == -70

    page.context.set_offline(True)
    editor.enter("Spot 1 x", -60)
    page.close()
    page.context.set_offline(False)
    again = Editor(page.context.new_page()).open(f"{url}?rig=1")
    expect(again.field("Spot 1 x")).to_have_value("-60")
    assert first_x(author, again.saved()) == -60
    expect_only(complaints, "ERR_INTERNET_DISCONNECTED")


def test_unsaved_edits_of_a_design_whose_share_has_ended_are_offered_as_a_copy(
    author, design, person, page, lab, complaints
):
    (share,) = author.api(f"designs/{design}/shares", {"email": person.email, "may_edit": True})
    guest = Editor(page).open(f"{lab.url}/designs/{design}")
    page.route(SAVES, lambda route: route.abort())
    guest.enter("Spot 1 x", -70)
    expect(page.locator("#saved")).to_have_text("Not saved, but kept in this browser")
    page.goto(f"{lab.url}/runs")
    author.call(f"designs/{design}/shares/{share['id']}", method="DELETE")

    page.goto(f"{lab.url}/designs/{design}")
    expect(page.locator("#drafts")).to_contain_text("Your changes to “Triangle”")
    page.get_by_role("link", name="Go to Designs").click()
    expect(page).to_have_url(f"{lab.url}/designs")
    expect(page.locator("#drafts")).to_contain_text("Your changes to “Triangle”")
    page.get_by_role("button", name="Open them as a copy").dblclick()
    expect(guest.ready().field("Spot 1 x")).to_have_value("-70")
    assert [row["name"] for row in person.api("designs")["items"]] == ["Triangle (copy)"]
    assert (first_x(author, design), page.evaluate("localStorage.length")) == (-100, 0)
    assert all("ERR_FAILED" in complaint or "404" in complaint for complaint in complaints)
    complaints.clear()


def test_a_second_tab_never_overwrites_unasked(editor, author, design, complaints):
    def conflict(theirs_um, mine_um):
        stored = author.api(f"designs/{design}")
        stored["target"]["planes"][0]["spots"][0]["x_um"] = theirs_um
        author.api(f"designs/{design}/versions", {"base": stored["version"], "target": stored["target"]})
        editor.enter("Spot 1 x", mine_um)
        expect(editor.page.locator("#conflict")).to_contain_text(f"has saved version {stored['version'] + 1}")
        assert first_x(author, design) == theirs_um

    conflict(-11, -12)
    editor.button("Make mine the newest").click()
    expect(editor.page.locator("#saved")).to_have_text("Saved")
    assert [first_x(author, design, version) for version in (2, 3)] == [-11, -12]

    conflict(-21, -22)
    editor.button("Load the other version").click()
    expect(editor.field("Spot 1 x")).to_have_value("-21")
    expect(editor.button("Undo")).to_be_disabled()
    editor.button("Discard").click()
    editor.button("Yes").click()
    expect(editor.page.locator("#drafts")).to_be_empty()

    conflict(-31, -32)
    editor.button("Save mine as a copy").click()
    expect(editor.page.locator("#message")).to_contain_text("the copy")
    assert (first_x(author, design), first_x(author, editor.saved())) == (-31, -32)
    expect_only(complaints, "409")


def test_an_idle_tab_follows_the_newest_version_and_a_drag_begun_before_it_undoes_nothing(editor):
    other = Editor(editor.page.context.new_page()).open(editor.page.url)
    other.enter("Spot 1 x", -70)
    other.saved()
    editor.page.mouse.move(*editor.pixel(0, 120))
    editor.page.mouse.down()
    editor.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(editor.field("Spot 1 x")).to_have_value("-70")
    editor.page.mouse.move(*editor.pixel(50, 50))
    editor.page.mouse.up()
    editor.press("Control+z")
    assert editor.spots()[0] == (-70, -80)


def test_a_guest_edits_while_allowed_and_then_goes_on_in_a_copy(
    editor, author, design, person, page, complaints
):
    def share(right):
        editor.page.locator("#share [name=may_edit]").select_option(label=right)
        editor.enter("Email address", person.email.upper())
        expect(editor.page.locator("#shares")).to_contain_text(f"{person.email} may {right}")

    editor.button("Share").click()
    share("edit")
    guest = Editor(page).open(editor.page.url)
    guest.enter("Spot 1 x", -70)
    assert guest.saved() == design

    share("view")
    guest.enter("Spot 1 x", -60)
    assert (first_x(person, guest.saved()), first_x(author, design)) == (-60, -70)
    expect(page.locator("#message")).to_contain_text("a copy of your own")
    expect_only(complaints, "403")

    editor.button(f"Remove {person.email}").click()
    question = editor.page.get_by_role("dialog", name="Are you sure?")
    expect(question).to_contain_text("can no longer open, run or copy “Triangle”")
    question.get_by_role("button", name="Yes").click()
    expect(editor.page.locator("#shares")).to_have_text("You have not shared this design.")
    assert person.call(f"designs/{design}")[0] == 404
