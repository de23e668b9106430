"""Choosing the assignment that a platform's link leads to.

A platform asks in a frame of its own page, where the browser withholds the lab's cookies. So the instructor
chooses in a new tab, signed in as usual, and a ticket carries the choice back to the waiting frame.
"""

import secrets
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.urls import reverse

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.courses.courses import lock
from labsite.courses.lti.launching import connect
from labsite.courses.lti.messages import CLAIM, DEEP_LINKING, DeepLinkLaunch
from labsite.courses.models import Assignment, Enrolment

TICKET_S = 3600


def new_ticket(launch: DeepLinkLaunch) -> str:
    if launch.is_learner:
        raise InputError("Only an instructor can link an assignment of the lab.")
    ticket = secrets.token_urlsafe(24)
    cache.set(f"lti.asked.{ticket}", launch, TICKET_S)
    return ticket


def asked(ticket: str) -> DeepLinkLaunch:
    if (launch := cache.get(f"lti.asked.{ticket}")) is None:
        raise InputError("This request has expired. Choose the lab on your learning platform again.")
    return launch


@transaction.atomic
def choose(me: Enrolment, assignment: Assignment, ticket: str) -> None:
    launch = asked(ticket)
    lock(me.course)
    connect(me.course, launch)
    audit.record(me.user, "linked", assignment, f"To {launch.context_title or 'a course'} at {launch.iss}")
    if not cache.add(f"lti.chosen.{ticket}", _content_item(assignment), TICKET_S):
        raise InputError(
            "You have chosen an assignment already. To link another, start again on your platform."
        )


def answer(ticket: str) -> dict[str, Any] | None:
    """The claims that tell the platform the choice, once it is made."""
    launch = asked(ticket)
    if (item := cache.get(f"lti.chosen.{ticket}")) is None:
        return None
    return {
        "iss": launch.aud,
        "aud": launch.iss,
        "nonce": secrets.token_urlsafe(24),
        CLAIM + "deployment_id": launch.deployment_id,
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": "1.3.0",
        DEEP_LINKING + "content_items": [item],
    } | ({} if launch.data is None else {DEEP_LINKING + "data": launch.data})


def _content_item(assignment: Assignment) -> dict[str, Any]:
    item: dict[str, Any] = {
        "type": "ltiResourceLink",
        "title": assignment.title,
        "url": settings.SITE_URL + reverse("courses:lti-launch"),
        "custom": {"assignment": str(assignment.lti_key)},
        "window": {"targetName": "_blank"},  # Canvas opens a new tab for this name only.
    }
    if assignment.spec.points:
        item["lineItem"] = {"scoreMaximum": assignment.spec.points}
    if assignment.due_at:
        item["submission"] = {"endDateTime": assignment.due_at.isoformat()}
    return item
