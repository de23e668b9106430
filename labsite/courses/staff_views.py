"""The pages of a course's staff."""

from collections import Counter

from django.conf import settings
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

import hologen
from labsite.accounts.access import mentioning, person
from labsite.core.paging import page_of
from labsite.courses.access import get_assignment, get_enrolment
from labsite.courses.assignments import Draft, draft_of
from labsite.courses.marks.counts import counts_of
from labsite.courses.marks.gradebook import columns_of, rows_of, students_of
from labsite.courses.marks.marking import unplaced
from labsite.courses.marks.pile import in_order
from labsite.courses.models import Assignment, Enrolment, Role, by_team_name
from labsite.courses.people.enrolling import awaits_link
from labsite.courses.spec import FIGURES, Criterion, Part, Question
from labsite.courses.work import board
from labsite.courses.work.progress import progress_of
from labsite.courses.work.submitters import names_of
from labsite.designs.access import designs_for
from labsite.rigs.access import visible_rigs
from labsite.rigs.models import Rig

# A page of the gradebook has about so many cells.
GRADEBOOK_CELLS = 1500
SHOWN = {
    "submitted": "Submitted",
    "marked": "Marked",
    "to_mark": "To mark",
    "late": "Late",
    "missing": "Missing",
}


def people(request: HttpRequest, course_id: int) -> HttpResponse:
    me = get_enrolment(person(request), course_id, Role.ASSISTANT)
    page = page_of(
        request, me.course.enrolments.select_related("user", "team").order_by("role", "name", "pk"), 100
    )
    teams = me.course.named_teams.filter(pk__in=me.course.enrolments.values("team")).order_by(*by_team_name())
    context = {
        "me": me,
        "course": me.course,
        "page": page,
        "rows": [(each, awaits_link(each)) for each in page],
        "teams": teams.values_list("name", flat=True),
        "teams_here": teams.filter(pk__in=[each.team_id for each in page]),
        "roles": Role.choices,
        "platforms": me.course.platforms.all() if settings.LTI_CONFIG else [],
        "sends_mail": settings.SENDS_MAIL,
    }
    return render(request, "courses/people.html", context)


def gradebook(request: HttpRequest, course_id: int) -> HttpResponse:
    me = get_enrolment(person(request), course_id, Role.ASSISTANT)
    assignments, students = columns_of(me.course), students_of(me.course)
    if search := request.GET.get("q", "").strip():
        students = students.filter(mentioning(search, "name", "user__email", "team__name"))
    page = page_of(request, students, min(100, GRADEBOOK_CELLS // max(len(assignments), 1)))
    columns = list(zip(assignments, counts_of(assignments), strict=True))
    context = {
        "me": me,
        "course": me.course,
        "search": search,
        "page": page,
        "columns": columns,
        "rows": rows_of(page, assignments),
        "possible": sum(each.spec.points for each in assignments),
        "unmarked": sum(len(counts.to_mark) for each, counts in columns if each.released),
    }
    return render(request, "courses/gradebook.html", context)


def new_assignment(request: HttpRequest, course_id: int) -> HttpResponse:
    return editing(request, get_enrolment(person(request), course_id, Role.INSTRUCTOR), None)


def edit_assignment(request: HttpRequest, assignment_id: int) -> HttpResponse:
    return editing(request, *get_assignment(person(request), assignment_id, Role.INSTRUCTOR))


def editing(request: HttpRequest, me: Enrolment, assignment: Assignment | None) -> HttpResponse:
    part = Part(
        title="The experiment", criteria=(Criterion(figure="uniformity", value=0.9),), all_or_nothing=True
    )
    draft = draft_of(assignment) if assignment else Draft(title="New assignment", parts=(part,))
    blanks = {"parts": part, "criteria": part.criteria[0], "questions": Question(prompt="Why?", points=1)}
    offered = visible_rigs(me.user).filter(practice=False)
    context = {
        "me": me,
        "course": me.course,
        "assignment": assignment,
        "data": {
            "draft": draft.model_dump(mode="json"),
            "blanks": {name: blank.model_dump(mode="json") for name, blank in blanks.items()},
        },
        "figures": FIGURES,
        "methods": hologen.METHODS,
        # Without a box for each rig that it names, saving would drop that rig.
        "rigs": Rig.objects.filter(Q(pk__in=offered) | Q(pk__in=draft.rigs)),
        "designs": designs_for(me.user, "manage").filter(trashed=False).order_by("-updated")[:100],
    }
    return render(request, "courses/edit.html", context)


def marking(request: HttpRequest, assignment_id: int) -> HttpResponse:
    me, assignment = get_assignment(person(request), assignment_id, Role.ASSISTANT)
    (counts,), listed = counts_of([assignment]), board.student_teams(assignment)
    if show := request.GET.get("show") if request.GET.get("show") in SHOWN else None:
        listed = listed.filter(pk__in=getattr(counts, show))
    page = page_of(request, listed, 100)
    teams = list(page)
    context = {
        "me": me,
        "course": me.course,
        "assignment": assignment,
        "page": page,
        "rows": list(zip(progress_of(assignment, teams), names_of(assignment, teams), strict=True)),
        "counts": counts,
        "filters": [(key, label, len(getattr(counts, key))) for key, label in SHOWN.items()],
        "show": show,
        "first_unmarked": in_order(assignment).filter(work__team__in=counts.to_mark).first(),
        "lti_parameter": f"assignment={assignment.lti_key}",
        "lti": bool(settings.LTI_CONFIG),
        "unplaced": unplaced(assignment) if settings.LTI_CONFIG else 0,
        "returned": assignment.returns.filter(error="").exclude(sent_at=None).count(),
        "unreturned": assignment.returns.exclude(error="").select_related("identity__user")[:20],
    }
    return render(request, "courses/marking.html", context)


@never_cache
def live_board(request: HttpRequest, assignment_id: int) -> HttpResponse:
    me, assignment = get_assignment(person(request), assignment_id, Role.ASSISTANT)
    page = page_of(request, board.student_teams(assignment), 60)
    tiles = board.tiles(assignment, page)
    context = {
        "me": me,
        "course": me.course,
        "assignment": assignment,
        "page": page,
        "tiles": tiles,
        "stages": sorted(Counter(tile.stage for tile in tiles).items(), reverse=True),
        "stuck": [tile for tile in tiles if tile.stuck],
        "chosen": next((tile for tile in tiles if str(tile.team.pk) == request.GET.get("team")), None),
        "reveal": True,
    }
    return render(request, "courses/board.html", context)


@never_cache
def projector(request: HttpRequest, assignment_id: int) -> HttpResponse:
    """`follow` is team-ID or console-ID. Without it, the view goes to each team as its turn begins.

    The whole class sees it. A result or a depth would give a hidden goal away, so they wait for `reveal`.
    """
    me, assignment = get_assignment(person(request), assignment_id, Role.ASSISTANT)
    listed = [*board.student_teams(assignment), me.team]
    teams = {f"team-{team.pk}": team for team in listed}
    consoles = {f"console-{rig.pk}": rig for rig in visible_rigs(me.user)}
    follow = request.GET.get("follow", "")
    team = teams.get(follow) or board.team_at_the_rig(assignment)
    tile = board.tiles(assignment, [team])[0] if team else None
    latest = tile.progress.latest if tile else None
    context = {
        "assignment": assignment,
        "follow": follow,
        "reveal": "reveal" in request.GET,
        "teams": dict(zip(teams, names_of(assignment, listed), strict=True)),
        "consoles": consoles,
        "rig": consoles.get(follow),
        "tile": tile,
        "part": tile.progress.parts[latest.part - 1] if tile and latest else None,
    }
    return render(request, "courses/projector.html", context)
