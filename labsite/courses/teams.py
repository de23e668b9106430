"""Putting people into teams, with the groups that give them their rights. Any number take few queries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef, Q, Subquery

from labsite.accounts.models import Group
from labsite.courses.courses import group_name
from labsite.courses.models import Course, Enrolment, Team
from labsite.designs.models import Design

Membership = Group.members.through
Seat = tuple[Enrolment, str]


def seat(course: Course, seats: Sequence[Seat]) -> None:
    """Save enrolments, new or changed, each in the team of its name. The course is locked.

    The staff are one team. A student with no team's name works alone, and finds their own work again.
    """
    if not seats:
        return
    left = {enrolment.team_id for enrolment, _ in seats if enrolment.pk}
    enrolments = [enrolment for enrolment, _ in seats]
    for enrolment, team in zip(enrolments, _teams(course, seats), strict=True):
        enrolment.team = team
    changeable = ["role", "team", "name", "listed"]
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


def unseat(enrolment: Enrolment) -> None:
    enrolment.delete()
    _leave_groups(enrolment.course, [enrolment])
    _pass_on_designs([enrolment.team_id])


def with_members(teams: Iterable[Team]) -> list[Team]:
    names, teams = defaultdict(list), list(teams)
    enrolments = Enrolment.objects.filter(team__in=[team.pk for team in teams])
    for team_id, name, email in enrolments.values_list("team", "name", "user__email"):
        names[team_id].append(name or email)
    for team in teams:
        team.members = names[team.pk]
    return teams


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
