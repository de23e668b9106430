"""The shipped labs on the reference bench, for which they are written."""

import pytest

from hardware.rigfile import SMALL
from hardware.simulator.bench import SimulatedBench
from hologen.target import Target
from labsite.courses.labs import LABS
from labsite.designs.models import Design
from labsite.designs.versions import save_version
from labsite.rigs.control import issue_token
from labsite.rigs.practice import practice_rig
from labsite.runs.models import Run
from tests.support.courses import Classroom
from tests.support.rigs import HandRig

# By lab: the part, what a student changes in its solution, and the criteria that then fail.
MISTAKES = {
    "gratings": (1, {"rows": [(365.75, 0, 0)]}, [True, True]),  # The field's half-width for its width.
    "depth": (1, {"rows": [(300, 200, -4840)]}, [True, True]),  # The lens's sign.
    "weighting": (2, {"method": "gs"}, [True]),
    "crosstalk": (2, {"spacing_um": 400}, [True, False]),
    "network": (3, {"feedback": 0}, [True]),
}


@pytest.fixture(scope="module")
def reference_bench():
    return SimulatedBench.from_file(SMALL.with_name("reference.toml"))


def attempt(room, student, path, number, part, rows=None, spacing_um=None, **options):
    design = Design.objects.get(pk=student.api(f"POST {path}/parts/{number}/design")["id"])
    target = Target.from_rows(rows) if rows else part.solution.target or part.starter
    if spacing_um:
        near, far = target.planes
        target = Target(planes=(near, far.model_copy(update={"z_um": near.z_um + spacing_um})))
    save_version(design, student.user, target, design.version_number)
    body = {"rig": room.hand.rig.pk, "method": part.solution.method, "feedback": part.solution.feedback}
    run = Run.objects.get(pk=student.api(f"POST {path}/parts/{number}/runs", body | options)["id"])
    room.hand.finish(run)
    return student.api(f"GET {path}/work")["parts"][number - 1]["attempts"][0]


@pytest.mark.parametrize("slug", LABS)
def test_a_labs_solution_earns_full_marks_and_a_plausible_mistake_does_not(
    transactional_db, reference_bench, slug
):
    room, lab = Classroom.new(HandRig(practice_rig(), reference_bench)), LABS[slug]
    issue_token(room.hand.rig)
    room.hand.connect()
    path = f"assignments/{room.teacher.api(f'POST courses/{room.course.pk}/labs', {'lab': slug})['id']}"
    room.teacher.api(f"PATCH {path}", {"published": True})
    student = room.enrol("ada")
    student.api(f"PATCH {path}/work", {"answers": dict(enumerate((q.solution for q in lab.questions), 1))})

    solved = [attempt(room, student, path, number, part) for number, part in enumerate(lab.parts, 1)]
    assert [verdict for each in solved for verdict in each["verdicts"] if not verdict["passed"]] == []

    number, mistake, failures = MISTAKES[slug]
    wrong = attempt(room, student, path, number, lab.parts[number - 1], **mistake)
    assert [not verdict["passed"] for verdict in wrong["verdicts"]] == failures

    submitted = student.api(f"POST {path}/submission", {"runs": [each["run"] for each in solved]})
    mark = {"question_points": dict(enumerate((asked.points for asked in lab.questions), 1))}
    assert room.teacher.api(f"PUT submissions/{submitted['id']}/mark", mark)["mark"]["total"] == 10
