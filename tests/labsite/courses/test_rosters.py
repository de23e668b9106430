import codecs

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hologen.errors import InputError
from labsite.accounts.models import User
from labsite.courses.people.rosters import parse_roster
from tests.support.lab import ROOT

ROSTERS = {path.name: path.read_bytes() for path in sorted((ROOT / "tests/data/rosters").iterdir())}
STUDENTS = [("one@example.edu", "Sample Eins"), ("two@example.edu", "Sample Zwei-Müller")]


def students_in(data, domain=""):
    return [(student.email, student.name) for student in parse_roster(data, domain).students]


def upload(room, data, **fields):
    body = {"file": SimpleUploadedFile("roster.csv", data), **fields}
    return room.teacher.client.post(f"/api/v1/courses/{room.course.pk}/roster", body)


@pytest.mark.parametrize("name", ROSTERS)
def test_each_sample_roster_enrols_its_two_students(room, name):
    answer = upload(room, ROSTERS[name]).json()
    assert answer["students"] == [{"email": email, "name": name} for email, name in STUDENTS]
    enrolled = room.course.enrolments.filter(role="student", user__role="student", user__is_active=True)
    assert list(enrolled.values_list("user__email", "name")) == STUDENTS


@pytest.mark.parametrize("name", ROSTERS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_roster_reads_the_same_however_it_was_saved(name, encoding, newline):
    lines = ROSTERS[name].removeprefix(codecs.BOM_UTF8).decode().splitlines()
    assert students_in(newline.join(lines).encode(encoding)) == STUDENTS


@pytest.mark.parametrize(
    "text",
    [
        "Sample Eins <one@example.edu>\nSample Zwei-Müller <two@example.edu>",
        '"Eins, Sample" <one@example.edu>; "Zwei-Müller, Sample" <two@example.edu>',
        "1. Sample Eins, one@example.edu\n2. Sample Zwei-Müller, two@example.edu",
        "one@example.edu\tSample\tEins\ntwo@example.edu\tSample\tZwei-Müller",
        "Vorname;Name;E-Mail-Adresse\nSample;Eins;one@example.edu\nSample;Zwei-Müller;two@example.edu",
        "Taught by me@example.edu\nEmail,Name\none@example.edu,Sample Eins\nEmail,Name\n"
        "two@example.edu,Sample Zwei-Müller\n,2 students",
        "LastName,FirstName,ID,SIS Login ID\nEins,Sample,1,one@example.edu\n"
        "Zwei-Müller,Sample,2,two@example.edu\nStudent,Test,3," + "0f" * 20,
        "Username,First name,Last name,Campus email,Major\nse,Sample,Eins,one@example.edu,Physics\n"
        "sz,Sample,Zwei-Müller,two@example.edu,Physics",
        "Name,Email,Roles\nMe,me@example.edu,Non-editing teacher\nSample Eins,one@example.edu,Student\n"
        "Sample Zwei-Müller,two@example.edu,",
        "Email\nSample Eins <one@example.edu>\n\ufeffEmail\nSample Zwei-Müller <\u200btwo@example.edu>",
        "Name,Advisor Email,Contact e-mail\nSample Eins,h@example.edu,one@example.edu\n"
        "Sample Zwei-Müller,h@example.edu,two@example.edu",
        "Sample Eins 'one@example.edu'\nSample Zwei-Müller 'two@example.edu'",
    ],
)
def test_lists_as_people_type_and_paste_them_are_read(text):
    assert students_in(text.encode()) == STUDENTS


def test_a_canvas_login_that_is_no_address_needs_the_domain(room):
    data = ROSTERS["canvas.csv"].replace(b"@example.edu", b"")
    refusal = upload(room, data)
    assert refusal.status_code == 422
    assert 'Row 4: the login "one" is not an address. Give the domain' in refusal.json()["detail"]
    assert [each["email"] for each in upload(room, data, domain="@Example.edu").json()["students"]] == [
        email for email, _ in STUDENTS
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Name,Email\nA,a@example.edu\nB,b@example", 'Row 3: "b@example" is not an email address'),
        (b"Name,Email\nA,a@example.edu\nB,b.example.edu", "Row 3"),
        (b"Name,Email\nEins, Sample,one@example.edu", "Row 2"),
        (b'Name,Email\n"A,a@example.edu\nB,b@example.edu', "quotation mark in row 2"),
        (b"Name,Email\nA,A <a@example.edu> B <b@example.edu>", "several addresses"),
        (b"Name\nSample Eins", "no email address"),
        (b"", "no email address"),
        (b"\x07\x00\x00\x08\x00", "not text"),
        (b"Wer;Adresse;Betreut\nA;a@example.edu;h@example.edu", "Row 2 has several addresses"),
        (b"a" * 2**22, "2 MB"),
        (b"\n".join(b"s%d@example.edu" % n for n in range(1001)), "may have at most 1,000"),
        (b"a@example.edu " * 1002, "list no new student"),
    ],
    ids=range(12),
)
def test_a_roster_that_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        parse_roster(data)


def test_the_preview_is_what_saving_does_and_changes_nothing(room):
    room.enrol("two", name="An old name")
    room.enrol("gone")
    data = ROSTERS["typed.csv"] + b"Me;teacher@example.edu\n"
    preview = upload(room, data, preview="true").json()
    assert not User.objects.filter(email="one@example.edu").exists()
    assert room.course.enrolments.filter(name="An old name").exists()

    assert upload(room, data).json() == preview
    assert preview["changes"] == {"one@example.edu": "added", "two@example.edu": "updated"}
    assert preview["skipped"] == [
        {"row": 7, "text": "one@example.edu", "reason": "This address is listed already"}
    ]
    assert "on the staff" in preview["notes"][0]
    assert "gone@example.edu" in preview["notes"][1]
    assert set(upload(room, data).json()["changes"].values()) == {"unchanged"}


def test_groups_become_teams_only_when_asked(room):
    assert upload(room, ROSTERS["moodle.csv"]).json()["teams"] == {}
    teams = upload(room, ROSTERS["moodle.csv"], teams="true").json()["teams"]
    assert teams == {"one@example.edu": "A", "two@example.edu": "B"}


@pytest.mark.parametrize("name", ["Sam Zwei, Jr.", "Zwei, Jr., Sam", "Zwei, Sam, Jr."])
def test_a_suffix_is_not_taken_for_a_given_name(name):
    assert students_in(f"Name;Email\n{name};two@example.edu".encode())[0][1] == "Sam Zwei, Jr."


def test_those_in_no_group_are_not_made_one_team():
    roster = parse_roster(b"Email,Groups\na@example.edu,No groups\nb@example.edu,-\nc@example.edu,Nonets")
    assert [student.team for student in roster.students] == ["", "", "Nonets"]


@pytest.mark.parametrize(
    ("encoding", "doubts"), [("mac_roman", 1), ("cp1252", 1), ("utf-8", 0), ("utf-16", 0)]
)
def test_the_preview_warns_where_the_accents_are_a_guess(room, encoding, doubts):
    data = "Name,Email\nJosé García,a@example.edu".encode(encoding)
    preview = upload(room, data, preview="true").json()
    assert sum("accents are a guess" in note for note in preview["notes"]) == doubts


def test_a_longer_roster_costs_no_more_queries_to_import_regroup_and_tell(room):
    def queries(size):
        with CaptureQueriesContext(connection) as made:
            for team in ("", "Équipe", "ÉQUIPE", "Other"):
                rows = [f"s{size}-{n}@example.edu,{team and f'{team} {size} {n // 2}'}" for n in range(size)]
                assert (
                    upload(room, "\n".join(["Email,Team", *rows]).encode(), teams="true").status_code == 200
                )
            room.assign(title=f"For {size}")
        return len(made)

    assert queries(2) == queries(30)
    student = room.course.enrolments.get(user__email="s30-3@example.edu")
    assert {group.name for group in student.user.groups.all()} == {"Optics", "Optics: Other 30 1"}
    assert not room.course.teams.filter(name__contains="QUIPE 30").exclude(name__startswith="Équipe").exists()


def test_valid_utf_8_is_never_read_as_anything_else_and_names_lose_control_characters():
    assert students_in("Name,Email\nÃ© \x1bÅâ€,a@example.edu".encode()) == [("a@example.edu", "Ã© Åâ€")]


INES, TOMAS = ("ines@example.edu", "Ines Moreau", ""), ("tomas@example.edu", "Tomas Berg", "")
BY_LOGIN = [("imoreau@example.edu", "Ines Moreau", ""), ("tberg@example.edu", "Tomas Berg", "")]
EXPORTS = {
    "roster-brightspace.csv": BY_LOGIN,
    "roster-blackboard.xls": BY_LOGIN,
    "roster-registrar.csv": [INES, TOMAS],
    "roster.xlsx": [INES, TOMAS],
    "roster-moodle-nl.csv": [("ines@example.edu", "Ines de Vries", "Bank A")],
    "roster-canvas-groups.csv": [
        (*INES[:2], "Bench A"),
        (*TOMAS[:2], "Bench A"),
        ("chidi@example.edu", "Chidi Okafor", "Bench B"),
    ],
}


def export(name):
    return (ROOT / "tests/data/other-rosters" / name).read_bytes()


@pytest.mark.parametrize("name", EXPORTS)
def test_the_exports_of_other_systems_give_their_students_and_teams(name):
    students = parse_roster(export(name), "example.edu").students
    assert [(each.email, each.name, each.team) for each in students] == EXPORTS[name]


def test_blackboards_preview_user_is_listed_as_left_out():
    (skipped,) = parse_roster(export("roster-blackboard.xls"), "example.edu").skipped
    assert (skipped.row, skipped.reason) == (4, "Blackboard's preview user")


def test_the_preview_names_the_columns_and_says_when_none_gives_teams(room):
    preview = upload(room, export("roster-registrar.csv"), teams="true", preview="true").json()
    assert {column["heading"]: column["used_as"] for column in preview["columns"]} == {
        "ID": None,
        "Name": "name",
        "Email Addr": "address",
        "Advisor Email": None,
    }
    assert preview["notes"] == ["No column is named Team or Group, so no teams are made."]
    unasked = upload(room, ROSTERS["moodle.csv"], preview="true").json()
    assert unasked["columns"][-1] == {"heading": "Groups", "used_as": None}
