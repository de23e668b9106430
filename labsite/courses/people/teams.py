"""Putting people into teams, with the groups that give them their rights. Any number take few queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from django.db.models import Exists, OuterRef, Q, Subquery

from labsite.accounts.models import Group
from labsite.courses.courses import group_name
from labsite.courses.models import Course, Enrolment, Submission, Team, Work
from labsite.courses.people.team_names import Seat, rename_whole_teams
from labsite.designs.models import Design

Membership = Group.members.through


def seat(course: Course, seats: Sequence[Seat]) -> list[str]:
    """Save enrolments, new or changed, each in the team of its name. The course is locked.

    The staff are one team. A student with no team's name works alone, and finds their own work again.
    Gives sentences on what this does to work and marks.
    """
    if not seats:
        return []
    renamed, returning = rename_whole_teams(course, seats)
    seats = [*seats, *returning]
    left = {enrolment.team_id for enrolment, _ in seats if enrolment.pk}
    enrolments, moved = [enrolment for enrolment, _ in seats], []
    for enrolment, team in zip(enrolments, _teams(course, seats), strict=True):
        if enrolment.team_id != team.pk:
            enrolment.came_from_id = enrolment.team_id
            moved.append(enrolment)
        enrolment.team = team
    changeable = ["role", "team", "came_from", "name", "listed"]
    Enrolment.objects.bulk_create(
        enrolments, update_conflicts=True, unique_fields=["pk"], update_fields=changeable
    )
    _leave_groups(course, enrolments)
    Membership.objects.bulk_create(
        Membership(user_id=each.user_id, group_id=group_id)
        for each in enrolments
        for group_id in (course.everyone_id, each.team.group_id)
    )
    _pass_on_designs(left | {each.team_id for each in enrolments})
    return [*renamed, *_work_left_behind(course, moved), *_marks_missed(moved)]


def unseat(enrolment: Enrolment) -> None:
    enrolment.delete()
    _leave_groups(enrolment.course, [enrolment])
    _pass_on_designs([enrolment.team_id])


def _work_left_behind(course: Course, moved: Sequence[Enrolment]) -> Iterator[str]:
    works = Work.objects.filter(team__in={each.came_from_id for each in moved} - {None})
    names = dict(works.exclude(team__group=course.staff_id).values_list("team", "team__name"))
    for each in moved:
        if name := names.get(each.came_from_id or 0):
            yield f"{each} leaves {name}, which keeps its designs, attempts and answers. No mark changes."
        elif name is not None:
            yield f"{each} does not take their designs, attempts and answers along. No mark changes."


def _marks_missed(moved: Sequence[Enrolment]) -> Iterator[str]:
    submissions = Submission.objects.filter(work__team__in={each.team_id for each in moved}).order_by("pk")
    submitted = defaultdict(list)
    for team_id, pk, title in submissions.values_list(
        "work__team", "work__assignment", "work__assignment__title"
    ):
        submitted[team_id].append((pk, title))
    late = [each for each in moved if each.team_id in submitted]
    own = Submission.objects.filter(members__in=[each.user_id for each in late])
    have = set(own.values_list("members", "work__assignment"))
    for each in late:
        if titles := [title for pk, title in submitted[each.team_id] if (each.user_id, pk) not in have]:
            yield f"{each} gets no mark for what {each.team} has submitted already: {', '.join(titles)}."


def _teams(course: Course, seats: Sequence[Seat]) -> list[Team]:
    """A team is known by its name in any letter case, or by its one student's id. The staff's is None."""
    wanted = course.teams.filter(~Q(name="") | Q(alone__in=[enrolment.user_id for enrolment, _ in seats]))
    teams: dict[str | int | None, Team] = {
        None if team.group_id == course.staff_id else team.name.casefold() or team.alone_id: team
        for team in wanted.order_by("pk")
    }
    keys = [None if each.is_staff else name.casefold() or each.user_id for each, name in seats]
    new = []
    for key, (enrolment, name) in zip(keys, seats, strict=True):
        if key not in teams:
            group = Group(name=group_name(course.name, name), kind=Group.Kind.TEAM)
            teams[key] = Team(course=course, group=group, name=name, alone=None if name else enrolment.user)
            new.append(teams[key])
    Group.objects.bulk_create(team.group for team in new)
    Team.objects.bulk_create(new)
    return [teams[key] for key in keys]


def _leave_groups(course: Course, enrolments: Iterable[Enrolment]) -> None:
    # Given a list of the teams, SQLite would look for each person in each of them.
    of_course = Q(group=course.everyone_id) | Exists(course.teams.filter(group=OuterRef("group")))
    Membership.objects.filter(of_course, user__in=[each.user_id for each in enrolments]).delete()


def _pass_on_designs(team_ids: Iterable[int]) -> None:
    """Whoever has left must not go on seeing the team's designs as their owner."""
    members = Enrolment.objects.filter(team__works__designs__design=OuterRef("pk"))
    designs = Design.objects.filter(coursework__work__team__in=team_ids)
    orphans = designs.filter(Exists(members), ~Exists(members.filter(user=OuterRef("owner"))))
    orphans.update(owner=Subquery(members.values("user")[:1]))
