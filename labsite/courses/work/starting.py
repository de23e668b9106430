"""Starting a run from an assignment's page."""

from django.db import transaction

from hologen.errors import InputError
from hologen.procedures.options import Options
from labsite.courses.models import Assignment, Enrolment
from labsite.courses.work.working import design_of, part_of, save_answers
from labsite.designs.versions import save_version
from labsite.rigs.models import Rig
from labsite.runs.lifecycle.submit import submit
from labsite.runs.models import Run, Upload

# Few enough for a class's turn, and enough to find the focus to a few µm.
SCAN = {"steps": 13.0}


def run_part(
    me: Enrolment,
    assignment: Assignment,
    number: int,
    rig: Rig,
    options: Options,
    upload: Upload | None = None,
) -> Run:
    """`attempts` checks and records the run, as it does one that is started in the editor."""
    if part_of(assignment, number).scans and options.scan is None:
        options = options.model_copy(update={"scan": SCAN})
    return submit(me.user, rig, design_of(me, assignment, number).latest, options, upload=upload)


@transaction.atomic
def run_solution(me: Enrolment, assignment: Assignment, number: int, rig: Rig) -> Run:
    part, questions = part_of(assignment, number), assignment.spec.questions
    design = design_of(me, assignment, number)
    if part.solution is None:
        raise InputError(f"Part {number} has no solution.")
    target = (part.solution.target or part.starter).model_copy(update={"name": design.name})
    save_version(design, me.user, target, design.version_number, "The solution")
    save_answers(me, assignment, {asked: questions[asked - 1].solution for asked in part.predictions})
    options = Options(method=part.solution.method, feedback=part.solution.feedback)
    return run_part(me, assignment, number, rig, options)
