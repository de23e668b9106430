"""The gradebook, the counts, what is due, and saved comments."""

import csv
import io
import re
from datetime import timedelta

import pytest
from django.template import Context, Template
from django.utils import timezone
from django.utils.html import strip_tags

from labsite.courses.models import Assignment


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


def extend(room, path, student, days):
    room.teacher.api(
        f"PUT {path}/extensions/{student.user.enrolments.get().team_id}", {"until": in_days(days)}
    )


def home_of(person):
    section = Template("{% load coursework %}{% due_section user %}").render(Context({"user": person.user}))
    return " ".join(strip_tags(section.replace("<", " <")).split())


@pytest.fixture
def term(room):
    """Week 1 is over. Red is marked, Cy submitted late, Di has an extension, and Eve has none."""
    ada, _ = room.enrol("ada", "Red", name="Ada"), room.enrol("bob", "Red", name="Bob")
    cy, di, _ = (room.enrol(login, name=login.title()) for login in ("cy", "di", "eve"))
    first, second = room.assign(title="Week 1"), room.assign(title="Week 2", due_at=in_days(7))
    room.assign(title="A draft", published=False)
    for path, points in ((first, 3), (second, 1.5)):
        room.teacher.api(f"PUT {room.submit_answers(ada, path)}/mark", {"question_points": {2: points}})
    room.teacher.api(f"PATCH {first}", {"due_at": in_days(0)})
    for student in (cy, di):
        extend(room, first, student, 1)
    room.submit_answers(cy, first)
    return f"courses/{room.course.pk}"


def test_the_gradebook_has_each_students_marks_and_counts_the_teams(room, term):
    book = room.teacher.api(f"GET {term}/gradebook")
    assert [(each["title"], each["counts"]) for each in book["assignments"]] == [
        ("Week 1", {"teams": 4, "submitted": 2, "marked": 1, "late": 1, "missing": 1, "mean": 3}),
        ("Week 2", {"teams": 4, "submitted": 1, "marked": 1, "late": 0, "missing": 0, "mean": 1.5}),
    ]
    assert [(row["name"], row["entries"][0]["status"], row["total"]) for row in book["items"]] == [
        ("Ada", "marked", 4.5),
        ("Bob", "marked", 4.5),
        ("Cy", "to_mark", 0),
        ("Di", "open", 0),
        ("Eve", "missing", 0),
    ]
    assert room.teacher.api(f"GET {term}/gradebook?offset=2&limit=1")["items"] == book["items"][2:3]


def test_the_board_and_the_pile_have_team_2_before_team_10_and_students_alone_by_name(room):
    path, names = room.assign(), ["Abe", "Team 2", "team 9", "Team 10", "Zoe"]
    submissions = {}
    for login, name in enumerate(reversed(names)):
        student = room.enrol(f"s{login}", name if " " in name else "", name=name)
        submissions[name] = room.submit_answers(student, path)
    assert [tile["name"] for tile in room.teacher.api(f"GET {path}/board")["items"]] == names
    pages = [room.teacher.client.get(f"/{submissions[name]}").text for name in names]
    following = re.findall(r'data-key="j" href="/(.*?)"', "".join(pages))
    assert following == [submissions[name] for name in names[1:]]


def test_a_released_mark_is_shown_as_unfinished_until_it_is_given_and_is_announced_once(room):
    ada, path = room.enrol("ada"), room.assign()
    room.teacher.api(f"POST {path}/release")
    submission = room.submit_answers(ada, path)
    pages = (f"/{submission}", f"/courses/{room.course.pk}")
    assert all("0 of 9 points so far" in ada.client.get(page).text for page in pages)
    for change in ({"question_points": {2: 3}}, {}, {"question_points": {2: 3}}):
        room.teacher.api(f"PATCH {submission}/mark", change)
    assert all("3 of 9 points<" in ada.client.get(page).text for page in pages)
    assert ada.user.notices.filter(subject__startswith="Your mark").count() == 1


def test_the_gradebooks_file_also_has_the_marks_that_are_not_released(room, term):
    text = room.teacher.call(f"GET {term}/marks/gradebook.csv").getvalue().decode("utf-8-sig")
    header, possible, ada, _, cy, _, eve = csv.reader(io.StringIO(text))
    assert header[3:] == ["Week 1", "Week 1 (status)", "Week 2", "Week 2 (status)", "Total"]
    assert possible[3:] == ["9.0", "", "9.0", "", "18.0"]
    assert ada == ["Ada", "ada@example.edu", "Red", "3.0", "Marked", "1.5", "Marked", "4.5"]
    assert (cy[3:5], eve[3:5]) == (["0.0", "To mark, late"], ["", "Missing"])


def test_what_is_due_is_listed_soonest_first_with_the_teams_own_extension(room):
    ada, bob = room.enrol("ada", "Red"), room.enrol("bob", "Red")
    days = {"Forgotten": -30, "Missed": -1, "Extended": 1, "Soon": 2, "Done": 3}
    paths = {title: room.assign(title=title, due_at=in_days(day)) for title, day in days.items()}
    room.assign(title="Any time")
    room.assign(title="A draft", published=False)
    extend(room, paths["Extended"], ada, 5)
    bob.api(f"PATCH {paths['Soon']}/work", {"answers": {2: "So far"}})
    room.submit_answers(bob, paths["Done"])
    assert [
        (each["title"], each["started"], each["missing"]) for each in ada.api("GET courses/due")["items"]
    ] == [
        ("Soon", True, False),
        ("Extended", False, False),
        ("Any time", False, False),
        ("Missed", False, True),
    ]
    assert home_of(ada).index("Soon") < home_of(ada).index("Missed Missing")
    assert home_of(room.teacher) == "To mark Your courses Done 1 to mark 1 of 1 submitted Optics"
    room.teacher.api(f"POST courses/{room.course.pk}/archive")
    assert (home_of(ada), home_of(room.teacher)) == ("", "")


def test_saved_comments_are_shared_by_the_markers_and_copied_with_the_course(room):
    comments, assistant = f"{room.assign()}/saved-comments", room.enrol("helper", role="assistant")
    saved = assistant.api(f"POST {comments}", {"text": "Give\nthe units.", "points": -1})
    assert "saved already" in room.teacher.refusal(f"POST {comments}", {"text": "Give the units."})
    assert "worth 9 points" in room.teacher.refusal(f"POST {comments}", {"text": "No", "points": -10})
    room.teacher.api(f"PATCH {comments}/{saved['id']}", {"points": -0.5})
    room.teacher.api(f"POST courses/{room.course.pk}/copy", {"name": "Next"})
    room.teacher.api(f"DELETE {comments}/{saved['id']}")
    assert assistant.api(f"GET {comments}")["items"] == []
    (copy,) = room.teacher.api(f"GET assignments/{Assignment.objects.last().pk}/saved-comments")["items"]
    assert (copy["text"], copy["points"]) == ("Give the units.", -0.5)
