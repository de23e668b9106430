"""The pages that students and staff share. Their forms call the API."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from hologen.errors import InputError
from labsite.accounts.access import person
from labsite.accounts.auth.sign_up import sign_up_vouched
from labsite.core.paging import page_of
from labsite.courses import access
from labsite.courses.courses import course_with_code
from labsite.courses.labs import LABS
from labsite.courses.marks.counts import counts_of
from labsite.courses.marks.gradebook import rows_of
from labsite.courses.marks.pile import place_in_pile
from labsite.courses.models import Assignment, Enrolment, Role, Submission, Work
from labsite.courses.work import board
from labsite.courses.work.progress import progress_of
from labsite.courses.work.submitters import submitters_of
from labsite.courses.work.working import closed
from labsite.rigs.access import visible_rigs
from labsite.rigs.models import Rig


def course_list(request: HttpRequest) -> HttpResponse:
    enrolments, archived = access.enrolments_of(person(request)), "archived" in request.GET
    context = {
        "archived": archived,
        "page": page_of(request, enrolments.filter(course__archived=archived)),
        "in_the_archive": enrolments.filter(course__archived=True).count(),
    }
    return render(request, "courses/list.html", context)


@login_not_required
def join(request: HttpRequest, code: str) -> HttpResponse:
    try:
        course = course_with_code(code)
    except InputError as error:
        return render(request, "courses/refused.html", {"reason": error}, status=404)
    if not request.user.is_authenticated:
        return sign_up_vouched(request)
    if course.enrolments.filter(user=person(request)).exists():
        return redirect(course)
    return render(request, "courses/join.html", {"course": course})


def course_page(request: HttpRequest, course_id: int) -> HttpResponse:
    me = access.get_enrolment(person(request), course_id)
    assignments = list(access.visible_assignments(me).defer("handout"))
    context: dict[str, object] = {
        "me": me,
        "course": me.course,
        "class_times": board.class_times(me.course)[:10],
    }
    if not me.is_staff:
        (row,) = rows_of([me], assignments)
        released = [each for each in row.entries if each.assignment.released]
        context |= {
            "entries": row.entries,
            "earned": sum(each.total or 0 for each in released),
            "possible": sum(each.assignment.spec.points for each in released),
            "teammates": me.team.enrolments.exclude(pk=me.pk).select_related("user"),
        }
        return render(request, "courses/course_student.html", context)
    titles = {assignment.title for assignment in assignments}
    context |= {
        "rows": list(zip(assignments, counts_of(assignments), strict=True)),
        "labs": {slug: lab for slug, lab in LABS.items() if lab.title not in titles},
        "rigs": visible_rigs(me.user).filter(practice=False),
        "students": me.course.enrolments.filter(role=Role.STUDENT).count(),
        "join_link": settings.SITE_URL + reverse("courses:join", args=[me.course.join_code]),
    }
    return render(request, "courses/course_staff.html", context)


def rigs_for(me: Enrolment, assignment: Assignment) -> list[Rig]:
    """The likeliest first: the one that the class has now, or else one on which a run counts."""
    allowed = list(assignment.rigs.all())
    rigs = [rig for rig in visible_rigs(me.user) if rig.practice or not allowed or rig in allowed]
    now = {booking.rig_id for booking in board.class_times(me.course) if booking.under_way}
    return sorted(
        rigs,
        key=lambda rig: (
            rig.pk not in now,
            rig.simulated and not assignment.simulated_counts,
            not rig.practice,
        ),
    )


@never_cache
def assignment_page(request: HttpRequest, assignment_id: int) -> HttpResponse:
    me, assignment = access.get_assignment(person(request), assignment_id)
    (progress,) = progress_of(assignment, [me.team])
    context = {
        "me": me,
        "course": me.course,
        "assignment": assignment,
        "progress": progress,
        "questions": questions_of(assignment, progress.work),
        "closed": closed(me, progress.work),
        "submission": me.user.submissions.filter(work__assignment=assignment).first(),
        "rigs": rigs_for(me, assignment),
        "rigs_retired": all(retired := [rig.retired for rig in assignment.rigs.all()]) and bool(retired),
    }
    return render(request, "courses/assignment.html", context)


def questions_of(assignment: Assignment, work: Work | Submission) -> list[dict[str, object]]:
    given = work.question_points if isinstance(work, Submission) else {}
    return [
        {"number": n, "asked": asked, "answer": work.answers.get(str(n), ""), "given": given.get(str(n))}
        for n, asked in enumerate(assignment.spec.questions, 1)
    ]


def submission_page(request: HttpRequest, submission_id: int) -> HttpResponse:
    me, submission = access.get_submission(person(request), submission_id)
    assignment = submission.work.assignment
    handed_in = {each.part: each for each in submission.runs.select_related("run__rig")}
    frames = board.frames_of([each.run for each in handed_in.values()])
    context = {
        "me": me,
        "course": me.course,
        "assignment": assignment,
        "submission": submission,
        "members": submitters_of(submission),
        "parts": [
            (part, each, frames.get(each.run_id) if each else None)
            for number, part in enumerate(assignment.spec.parts, 1)
            for each in [handed_in.get(number)]
        ],
        "questions": questions_of(assignment, submission),
        "reveal": True,
        "sees_mark": access.sees_mark(me, assignment),
        "pile": place_in_pile(submission) if me.is_staff else None,
        "saved_comments": list(assignment.saved_comments.all()) if me.may_mark else [],
    }
    return render(request, "courses/submission.html", context)
