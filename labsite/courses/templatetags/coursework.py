from typing import Any

from django import template

from labsite.accounts.models import User
from labsite.courses.models import PartDesign, Role
from labsite.courses.work.due import due_for, to_mark_by

register = template.Library()


@register.simple_tag
def part_of(design_id: int | None, user: User) -> PartDesign | None:
    """The part of an assignment that a design is for, if the person may open that assignment."""
    if design_id is None:
        return None
    parts = PartDesign.objects.filter(design=design_id, work__assignment__published=True)
    mine = parts.filter(work__assignment__course__enrolments__user=user)
    return mine.select_related("work__assignment").first()


@register.inclusion_tag("courses/due.html")
def due_section(user: User) -> dict[str, Any]:
    """For the home page."""
    roles = set(user.enrolments.filter(course__archived=False).values_list("role", flat=True))
    return {
        "studies": Role.STUDENT in roles,
        "due": due_for(user) if Role.STUDENT in roles else [],
        "to_mark": to_mark_by(user) if roles - {Role.STUDENT} else [],
    }
