"""Comments that the markers of an assignment write once, and give to many submissions."""

from django.db import transaction

from hologen.errors import FieldError, InputError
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
        raise FieldError("text", "is saved already")
    if others.count() >= MOST_SAVED_COMMENTS:
        raise InputError(
            f"An assignment may have at most {MOST_SAVED_COMMENTS} saved comments. Delete one first."
        )
    if abs(saved.points) > (most := assignment.spec.points) > 0:
        raise FieldError("points", f"is too large, since {assignment} is worth {most:g} points")
    saved.save()
    return saved
