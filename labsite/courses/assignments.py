"""Setting assignments."""

from collections.abc import Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone
from pydantic import Field

from hologen.errors import FieldError, InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.accounts.notifications import tell
from labsite.accounts.schemas import Line
from labsite.bookings.schemas import Moment
from labsite.courses.courses import lock
from labsite.courses.models import Assignment, Enrolment, PartDesign, Role, Submission, Work
from labsite.courses.spec import Id, Spec, Words
from labsite.courses.work.criteria import flaw
from labsite.courses.work.working import back_to_starter
from labsite.rigs.access import visible_rigs
from labsite.rigs.models import Rig

MOST_ASSIGNMENTS = 100


class Draft(Spec):
    """All that an instructor writes."""

    title: Line = Field(min_length=1)
    handout: Words = Field("", max_length=50_000, description="Markdown, with formulas between dollar signs")
    rigs: tuple[Id, ...] = Field((), max_length=100, description="Any rig if empty")
    simulated_counts: bool = True
    attempts: int | None = Field(None, ge=1, le=1000, description="For each team and part")
    due_at: Moment | None = None
    published: bool = False


SETTINGS = ("title", "handout", "simulated_counts", "attempts", "due_at", "published")


def draft_of(assignment: Assignment) -> Draft:
    settings = {name: getattr(assignment, name) for name in SETTINGS}
    return Draft(**dict(assignment.spec), **settings, rigs=tuple(rig.pk for rig in assignment.rigs.all()))


@transaction.atomic
def save(me: Enrolment, draft: Draft, assignment: Assignment | None = None) -> Assignment:
    lock(me.course)
    assignment = assignment or Assignment(course=me.course)
    spec, others = Spec(parts=draft.parts, questions=draft.questions), me.course.assignments.all()
    if not assignment.pk or spec != assignment.spec:
        _require_passable(spec)
    if assignment.pk:
        others = others.exclude(pk=assignment.pk)
        _require_compatible(assignment, spec)
        _renew_starters(me, assignment, spec)
    if others.filter(title=draft.title).exists():
        raise FieldError("title", f"is taken: {me.course} already has an assignment named “{draft.title}”")
    if others.count() >= MOST_ASSIGNMENTS:
        raise InputError(f"A course may have at most {MOST_ASSIGNMENTS} assignments.")
    added = set(draft.rigs) - set(assignment.rigs.values_list("pk", flat=True) if assignment.pk else ())
    if visible_rigs(me.user).filter(pk__in=added).count() < len(added):
        raise FieldError("rigs", "has a rig that does not exist, is retired, or is not open to you")
    for name in SETTINGS:
        setattr(assignment, name, getattr(draft, name))
    assignment.spec, assignment.spec_json = spec, spec.model_dump_json()
    assignment.save(update_fields=[*SETTINGS, "spec_json"] if assignment.pk else None)
    assignment.rigs.set(draft.rigs)
    if assignment.published:
        students = User.objects.filter(enrolments__course=me.course, enrolments__role=Role.STUDENT)
        url, due = assignment.get_absolute_url(), _due_words(assignment.due_at)
        tell(
            students,
            f"New assignment in {me.course}: {assignment}",
            due,
            url,
            key=f"assignment.{assignment.pk}",
        )
    return assignment


def _require_passable(spec: Spec) -> None:
    for p, part in enumerate(spec.parts):
        for c, criterion in enumerate(part.criteria):
            if reason := flaw(criterion):
                raise FieldError(("parts", p, "criteria", c, "value"), f"could never be met. {reason}")


def _require_compatible(assignment: Assignment, spec: Spec) -> None:
    """Designs, attempts and answers are kept by number, and marks are out of one total."""
    old = assignment.spec
    if spec != old and Submission.objects.filter(work__assignment=assignment).exists():
        raise InputError(
            "Work has been submitted, so the parts, criteria and questions are fixed. The handout, rigs, "
            "attempts and due time can still change, and you can adjust any mark."
        )
    if (len(spec.parts) < len(old.parts) or len(spec.questions) < len(old.questions)) and begun(assignment):
        raise InputError("Students have begun, so parts and questions can be changed but not removed.")
    PartDesign.objects.filter(work__assignment=assignment, part__gt=len(spec.parts)).delete()


def _outdated_copies(assignment: Assignment, spec: Spec) -> Iterator[tuple[int, QuerySet[PartDesign]]]:
    """By part. Where only depths may change, no copy of an earlier starter could ever run again."""
    for number, (old, new) in enumerate(zip(assignment.spec.parts, spec.parts, strict=False), 1):
        if new.may_change == "depths" and new.starter.planes != old.starter.planes:
            yield number, PartDesign.objects.filter(work__assignment=assignment, part=number)


def _renew_starters(me: Enrolment, assignment: Assignment, spec: Spec) -> None:
    for number, copies in _outdated_copies(assignment, spec):
        for copy in copies:
            back_to_starter(copy.design, me.user, spec.parts[number - 1])


def if_past(due_at: datetime | None) -> list[str]:
    """What to ask before a due time is set."""
    is_past = due_at is not None and due_at <= timezone.now()
    return ["The due time is in the past, so students can no longer answer, run or submit."] * is_past


def consequences_of_change(assignment: Assignment, draft: Draft) -> Iterator[str]:
    """What saving the draft does to the students' work."""
    if draft.due_at != assignment.due_at or (draft.published and not assignment.published):
        yield from if_past(draft.due_at)
    works = assignment.works.exclude(team__group=assignment.course.staff_id)
    for number, copies in _outdated_copies(assignment, draft):
        if count := copies.filter(work__in=works).count():
            yield f"The new starter of part {number} replaces the design of {count} team{pluralize(count)}."
    for number, (old, new) in enumerate(zip(assignment.spec.parts, draft.parts, strict=False), 1):
        judged_alike = (old.criteria, old.all_or_nothing) == (new.criteria, new.all_or_nothing)
        if not judged_alike and (count := works.filter(attempts__part=number).count()):
            yield f"Part {number} has {count} attempt{pluralize(count)}, to be judged by the new criteria."


def begun(assignment: Assignment) -> bool:
    works = assignment.works.exclude(team__group=assignment.course.staff_id)
    return works.filter(Q(designs__isnull=False) | ~Q(answers={}) | Q(submission__isnull=False)).exists()


@transaction.atomic
def delete(me: Enrolment, assignment: Assignment) -> list[str]:
    """Says what is lost."""
    if begun(assignment):
        raise InputError(
            "Students have begun this assignment, so it cannot be deleted. You can make it a draft again."
        )
    audit.record(me.user, "deleted", assignment)
    lost = [f"Deletes {assignment}, with its handout, parts, questions and solutions."]
    if assignment.returns.exists():
        lost.append("Its link on the learning platform stops working.")
    assignment.delete()
    return lost


def extend(me: Enrolment, work: Work, until: datetime | None, attempts: int) -> None:
    """The work is locked."""
    assignment, team = work.assignment, work.team
    work.extended_to, work.extra_attempts = until, attempts
    work.save()
    terms = (*_due_words(work.due_at), f"Attempts at each part: {work.allowed_attempts or 'no limit'}.")
    audit.record(me.user, "extended", work, terms)
    subject = f"Your due time or attempts for {assignment} have changed"
    tell(team.group.members.all(), subject, terms, assignment.get_absolute_url())


def _due_words(due_at: datetime | None) -> tuple[str | datetime, ...]:
    return ("It is due on ", due_at, ". ") if due_at else ()


def lose_rig(rig: Rig, **_: object) -> list[str]:
    """The assignments go on naming a retired rig, since with none they would allow every rig."""
    told = []
    for assignment in Assignment.objects.filter(rigs=rig, course__archived=False).select_related("course"):
        course, advice = (
            assignment.course,
            f"“{assignment}” uses that rig. Check the rigs of this assignment.",
        )
        instructors = User.objects.filter(enrolments__course=course, enrolments__role=Role.INSTRUCTOR)
        tell(instructors, f"{rig} has been retired", advice, f"{assignment.get_absolute_url()}/edit")
        told.append(f"Tells the instructors of {course} that “{assignment}” may need another rig.")
    return told
