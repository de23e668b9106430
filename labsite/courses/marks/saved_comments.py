"""Comments that the markers of an assignment write once, and give to many submissions."""

from django.db import transaction

from hologen.errors import InputError
from labsite.courses.courses import lock
from labsite.courses.models import Assignment, SavedComment

MOST_SAVED_COMMENTS, LONGEST_SAVED_COMMENT = 100, 1000


@transaction.atomic
def save(assignment: Assignment, saved: SavedComment) -> SavedComment:
    lock(assignment.course)
    # A mark is known to have a saved comment by a line of its own.
    saved.assignment, saved.text = assignment, " ".join(saved.text.split())
    others = assignment.saved_comments.exclude(pk=saved.pk)
    if others.filter(text=saved.text).exists():
        raise InputError("This comment is saved already.")
    if others.count() >= MOST_SAVED_COMMENTS:
        raise InputError(f"An assignment may have {MOST_SAVED_COMMENTS} saved comments. Delete one first.")
    if abs(saved.points) > (most := assignment.spec.points) > 0:
        raise InputError(f"{assignment} is worth {most:g} points, so a comment cannot add or take away more.")
    saved.save()
    return saved
