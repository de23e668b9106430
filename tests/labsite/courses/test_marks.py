import csv
import html
import io
import re
from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags

from labsite.accounts.models import User
from labsite.courses.labs import LABS
from labsite.courses.marks.exports import FORMATS
from labsite.courses.markup import to_html
from tests.support.apps.courses import Caller
from tests.support.lab import ROOT

SCRIPTED = [
    "<script>alert(1)</script>",
    '<img src=x onerror="alert(1)">',
    "[link](javascript:alert(1))",
    "[link](data:text/html,x)",
    "![picture](http://127.0.0.1/picture.png)",
    r"$\href{javascript:alert(1)}{x}$",
    r"$\text{<script>alert(1)</script>}$",
    r"$\text{&#x3C;img src=x onerror=alert(1)&#x3E;}$",
    r'$\color{red" onclick="alert(1)}{x}$',
    r"$\style{position:fixed}{x}$",
]


def exported(room, kind):
    answer = room.teacher.call(f"GET courses/{room.course.pk}/marks/{kind}.csv")
    return list(csv.reader(io.StringIO(answer.getvalue().decode("utf-8-sig"))))


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_marks_are_hidden_until_released_and_then_export_as_canvas_and_moodle_expect(bench_room):
    room, path = bench_room, bench_room.assign(title="Lab (2)")
    roster = SimpleUploadedFile("canvas.csv", (ROOT / "tests/data/rosters/canvas.csv").read_bytes())
    room.teacher.client.post(f"/api/v1/courses/{room.course.pk}/roster", {"file": roster})
    room.enrol("typed", name="Typed In")
    one = Caller(User.objects.get(email="one@example.edu"))
    submission = f"submissions/{room.submit(one, path)['id']}"
    assert "at most 4" in room.teacher.refusal(f"PUT {submission}/mark", {"question_points": {2: 5}})
    assert "worth 9 points" in room.teacher.refusal(f"PUT {submission}/mark", {"adjustment": 500})
    mark = {"question_points": {2: 3.5}, "adjustment": -1, "comment": "Nicely argued"}
    room.teacher.api(f"PUT {submission}/mark", mark)
    assert one.api(f"GET {submission}")["mark"] is None
    assert "Nicely" not in one.client.get(f"/{submission}").text
    assert exported(room, "moodle")[0] == ["Full name", "Email address"]

    room.teacher.api(f"POST {path}/release")
    assert one.api(f"GET {submission}")["mark"]["total"] == 5 + 3.5 - 1
    assert exported(room, "canvas") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab [2]"],
        ["    Points Possible", "", "", "", "", "9.0"],
        ["Sample Eins", "101", "S001", "one@example.edu", "OPT-201 A", "7.5"],
        ["Sample Zwei-Müller", "102", "S002", "two@example.edu", "OPT-201 B", ""],
        ["Typed In", "", "", "typed@example.edu", "", ""],
    ]
    assert exported(room, "moodle")[:2] == [
        ["Full name", "Email address", "Lab (2) (Real)", "Lab (2) (Feedback)"],
        ["Sample Eins", "one@example.edu", "7.5", "Nicely argued"],
    ]


def test_moodle_shows_an_imported_comment_as_it_was_written(room):
    path, comment = room.assign(), "- Good: a<b & c>d\n- Units; -1\n+ Neat"
    room.teacher.api(f"PUT {room.submit_answers(room.enrol('ada'), path)}/mark", {"comment": comment})
    room.teacher.api(f"POST {path}/release")
    feedback = exported(room, "moodle")[1][-1]
    assert "<" not in feedback  # It is read as HTML.
    assert html.unescape(feedback).replace("\N{WORD JOINER}", "") == comment


def test_no_name_title_or_comment_becomes_a_formula_in_a_marks_file(bench_room):
    room, path = bench_room, bench_room.assign(title="=1+1")
    submitted = room.submit(room.enrol("+ada", name='=HYPERLINK("x")'), path)
    room.enrol("bob", "=Red", name="@SUM(A1);-2+3")
    room.teacher.api(f"PUT submissions/{submitted['id']}/mark", {"comment": "-1 for\n=units"})
    room.teacher.api(f"POST {path}/release")
    cells = [cell for kind in FORMATS for row in exported(room, kind) for cell in row]
    assert '\'=HYPERLINK("x")' in cells
    pieces = [piece.strip() for cell in cells for piece in cell.replace("\n", ";").split(";")]
    assert not [piece for piece in pieces if piece.startswith(tuple("=+-@"))]


@pytest.mark.parametrize("markdown", SCRIPTED)
def test_markdown_can_carry_nothing_that_runs_or_loads(markdown):
    for tag, attributes in elements(to_html(markdown)):
        assert tag in ("p", "span", "code", "a") or tag.startswith("m")
        assert set(attributes) <= {"display", "href", "rel", "stretchy", "width"}
        assert attributes.get("href", "http:").startswith("http:")


def test_handouts_answers_names_and_comments_stay_text_on_every_page(bench_room):
    room, text = bench_room, "\n\n".join(SCRIPTED)
    path = room.assign(handout=text, title=SCRIPTED[1])
    ada = room.enrol("ada", team=SCRIPTED[1], name=SCRIPTED[0])
    ada.api(f"PATCH {path}/work", {"answers": {2: f"</textarea>{text}"}})
    pages = [ada.client.get(f"/{path}")]
    submission = f"submissions/{room.submit(ada, path)['id']}"
    room.teacher.api(f"PUT {submission}/mark", {"comment": text})
    room.teacher.api(f"POST {path}/release")
    room.teacher.api(f"POST {path}/saved-comments", {"text": '" onclick="alert(1)' + SCRIPTED[1]})
    pages.append(ada.client.get(f"/{submission}"))
    views = [
        submission,
        f"courses/{room.course.pk}/gradebook",
        *(f"{path}/{view}" for view in ("edit", "board", "marking", "projector")),
    ]
    pages += [room.teacher.client.get(f"/{view}") for view in views]
    for page in pages:
        assert "onerror=" in page.text.replace("\\u003D", "=")
        for tag, attributes in elements(page.text):
            assert not [name for name in attributes if name.startswith("on")]
            if tag == "script" and attributes != {"src": "/static/site/early.js"}:
                assert attributes["type"] in ("module", "importmap", "application/json")


def test_formulas_become_mathml_and_one_that_cannot_is_shown_as_typed():
    assert "<mfrac><mrow><mi>λ</mi></mrow><mrow><mn>2</mn></mrow></mfrac>" in to_html(r"$\frac{\lambda}{2}$")
    assert "<mo>&lt;</mo><mi>b</mi>" in to_html("$a<b$")
    for tex in (r"\left( x", r"\def\a{\a\a}\a", "{" * 900, r"\begin{tikzcd}a\end{tikzcd}"):
        assert f"<code>{tex}</code>" in to_html(f"${tex}$")


@pytest.mark.parametrize(
    "markdown",
    [
        *(
            rf"$$\begin{{{name}}} a &= b \\[2pt] c &= d \label{{x}} \end{{{name}}}$$"
            for name in (
                "aligned",
                "align",
                "align*",
                "split",
                "cases",
                "dcases",
                "rcases",
                "pmatrix",
                "vmatrix",
            )
        ),
        r"$$\begin{alignat*}{1} a &= b \\ c &= d \nonumber \end{alignat*}$$",
        r"$$\begin{equation}\begin{array}{r|l} a &= b \\ \hline c &= d \end{array}\end{equation}$$",
        r"So $$a &= b \\ c &= d$$ holds.",
        r"\begin{align} a &= b \\ c &= d \end{align}",
    ],
)
def test_a_formula_of_several_lines_becomes_a_table_of_just_its_terms(markdown):
    rows = [re.findall("<mtd.*?</mtd>", row) for row in re.findall("<mtr>.*?</mtr>", to_html(markdown))]
    assert [list(map(strip_tags, cells)) for cells in rows] == [["a", "=b"], ["c", "=d"]]


def test_every_formula_of_the_shipped_labs_is_typeset():
    for lab in LABS.values():
        for text in (lab.handout, *(asked.prompt + asked.solution for asked in lab.questions)):
            assert not {"$", "\\"} & set(to_html(text))


def test_a_table_that_would_have_millions_of_cells_is_shown_as_typed():
    assert "<td>1</td>" in to_html("|a|b|\n|-|-|\n|1|2|")
    assert to_html("|<" * 3000 + "\n" + "|-" * 3000 + "\n" + "a\n" * 15_000).startswith("<pre>|&lt;")


def test_a_mark_does_not_replace_one_that_its_marker_has_not_seen(bench_room):
    room, path = bench_room, bench_room.assign()
    ada, assistant = room.enrol("ada"), room.enrol("helper", role="assistant")
    ada.api(f"PATCH {path}/work", {"answers": {2: "Because"}})
    submission = f"submissions/{ada.api(f'POST {path}/submission')['id']}"
    for points in (1, 3):
        room.teacher.api(f"PUT {submission}/mark", {"question_points": {2: points}, "seen": 0})
    late = assistant.call(f"PUT {submission}/mark", {"comment": "Mine", "seen": 0})
    assert late.status_code == 409
    assert "The Teacher has marked this meanwhile, with 3 points" in late.json()["detail"]
    standing = assistant.api(f"GET {submission}")["mark"]
    assert (standing["total"], standing["comment"]) == (3, "")
    again = assistant.api(f"PUT {submission}/mark", {"comment": "Mine", "seen": standing["revision"]})
    assert again["mark"]["comment"] == "Mine"
