"""What a team does with an assignment: open a design, and answer."""

import math
from collections.abc import Mapping

from django.db import transaction
from django.db.models import Q
from django.http import Http404

from hologen.errors import InputError
from hologen.files.tables.numbers import readings
from labsite.accounts.models import User
from labsite.courses.courses import require_not_archived
from labsite.courses.models import Assignment, Enrolment, Submission, Team, Work
from labsite.courses.spec import Part
from labsite.designs.models import Design
from labsite.designs.sharing import share_with_group
from labsite.designs.versions import create_design, save_version
from labsite.rigs.access import Unavailable


def locked_work(assignment: Assignment, team: Team) -> Work:
    require_not_archived(assignment.course)
    work = Work.objects.select_for_update(no_key=True).get_or_create(assignment=assignment, team=team)[0]
    work.assignment, work.team = assignment, team
    return work


def part_of(assignment: Assignment, number: int) -> Part:
    if not 1 <= number <= len(assignment.spec.parts):
        raise Http404
    return assignment.spec.parts[number - 1]


def closed(me: Enrolment, work: Work) -> str:
    """Why the person can no longer change this work, if they cannot."""
    if me.course.archived:
        return "This course is archived, so nothing in it can change."
    if me.is_staff:
        return ""
    submissions = Submission.objects.filter(
        Q(members=me.user_id) | Q(work__team=work.team_id), work__assignment=work.assignment_id
    )
    submitters = set(submissions.values_list("members", flat=True))
    if me.user_id in submitters:
        return "You have submitted this assignment, so it can no longer be changed."
    if submitters:
        return "Your team submitted this assignment before you joined it. Your instructor can reopen it."
    if work.overdue:
        return "The due time has passed. Your instructor can give you an extension."
    return ""


def open_work(me: Enrolment, assignment: Assignment) -> Work:
    work = locked_work(assignment, me.team)
    if reason := closed(me, work):
        raise InputError(reason)
    return work


@transaction.atomic
def design_of(me: Enrolment, assignment: Assignment, number: int) -> Design:
    """The team's design for a part, which begins as the starter."""
    part, work = part_of(assignment, number), open_work(me, assignment)
    if known := work.designs.select_related("design").filter(part=number).first():
        design = known.design
        Design.objects.filter(pk=design.pk).update(trashed=False)
        if part.may_change == "nothing" and design.latest.target.planes != part.starter.planes:
            back_to_starter(design, me.user, part)
    else:
        name = f"{assignment.title[:95]}: {part.title[:100]}"
        design = create_design(me.user, part.starter.model_copy(update={"name": name}))
        work.designs.create(part=number, design=design)
    share_with_group(design, me.course.staff, False)
    share_with_group(design, me.team.group, True)
    return design


def back_to_starter(design: Design, by: User, part: Part) -> None:
    restored = design.latest.target.model_copy(update={"planes": part.starter.planes})
    save_version(design, by, restored, design.version_number, "Back to the starter")


@transaction.atomic
def save_answers(
    me: Enrolment, assignment: Assignment, answers: Mapping[int, str], seen: Mapping[int, str] | None = None
) -> None:
    """Only the answers given change, and none that someone has changed since it was `seen`."""
    work, questions = open_work(me, assignment), assignment.spec.questions
    for number, answer in answers.items():
        if not 1 <= number <= len(questions):
            raise InputError(f"There is no question {number}.")
        if answer and questions[number - 1].kind == "number" and number_in(answer) is None:
            raise InputError(
                f"Question {number} asks for a number, such as 7.5 or 7500, and “{answer[:40]}” is not "
                "clearly one. Leave out units, spaces and marks between thousands."
            )
        stored = work.answers.get(str(number), "")
        if stored not in (answer, (seen or {}).get(number, stored)):
            raise Unavailable(f"The answer to question {number} has been changed meanwhile.")
        work.answers[str(number)] = answer
    work.save()


def number_in(answer: str) -> float | None:
    """As in every number field, "5,2" is 5.2, while "7,500" and "10 20" could each mean two things."""
    values = readings(answer) if len(answer.split()) == 1 else {}
    if not values or ("," in answer and len(set(values.values())) > 1):
        return None
    value = values["."] if "." in values else values[","]
    return value if math.isfinite(value) else None
