"""The links of the masthead, and which of them a page belongs to."""

from typing import Any, NamedTuple

from django.http import HttpRequest


class Section(NamedTuple):
    name: str
    # The first steps of its pages' paths. The first of them is where its link leads.
    folders: tuple[str, ...]
    operators_only: bool = False


SECTIONS = (
    Section("Designs", ("designs", "weights")),
    Section("Runs", ("runs", "collections", "bin", "storage")),
    Section("Queue", ("queue",)),
    Section("Calendar", ("calendar", "bookings")),
    Section("Courses", ("courses", "assignments", "submissions", "join")),
    Section("Rigs", ("rigs", "calibrations")),
    Section("People", ("people", "groups", "usage"), operators_only=True),
)


def masthead(request: HttpRequest) -> dict[str, Any]:
    """A context processor. A rig's queue belongs to Queue."""
    steps = request.path.strip("/").split("/")
    return {"site_sections": SECTIONS, "site_folder": "queue" if steps[-1] == "queue" else steps[0]}
