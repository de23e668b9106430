from labsite.designs.models import Design
from labsite.designs.sharing import share
from tests.support.people import signed_in


def test_the_editor_leads_back_to_the_assignment_for_those_in_the_course_only(room, outsider):
    ada, path = room.enrol("ada"), room.assign()
    design = Design.objects.get(pk=ada.api(f"POST {path}/parts/1/design")["id"])
    share(design, outsider.email, may_edit=False)
    pages = [signed_in(user).get(design.get_absolute_url()) for user in (ada.user, outsider)]
    assert [(page.status_code, f'href="/{path}#part-1"' in page.text) for page in pages] == [
        (200, True),
        (200, False),
    ]


def test_only_its_criteria_judge_an_attempt_and_they_come_first(bench_room):
    room = bench_room
    ada, path = room.enrol("ada"), room.assign()
    run = room.attempt(ada, path, prediction=150)
    page, on_paper = (ada.client.get(f"/runs/{run.pk}{end}").text for end in ("", "/report.html"))
    assert page.index("does not meet every criterion") < page.index(">Fail<") < page.index('id="verdict"')
    for text in (page, on_paper):
        assert ("What the camera measured" in text, "It worked" in text) == (True, False)
    verdict = ada.api(f"GET runs/{run.pk}/verdict")
    assert (verdict["grade"], verdict["advice"], "Compare three methods" in page) == ("ungraded", "", False)
    assert "This attempt meets every criterion" in ada.client.get(f"/runs/{room.attempt(ada, path).pk}").text
