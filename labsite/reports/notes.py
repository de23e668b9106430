"""A run's notes, each with its earlier wordings."""

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from hologen.errors import InputError
from labsite.accounts.models import User
from labsite.reports.models import Note
from labsite.runs.models import Run

MOST_NOTES = 1000  # of a run, with their earlier wordings: an archive must be able to bring them all


def add_note(user: User, run: Run, text: str, revises: int | None = None) -> Note:
    """`revises` is the id of any wording of a note. All of them are kept."""
    if run.notes.count() >= MOST_NOTES:
        raise InputError(f"{run} has {MOST_NOTES:,} notes and revisions. A run cannot have more.")
    if revises:
        earlier = get_object_or_404(run.notes, pk=revises)
        if earlier.author_id != user.pk or earlier.foreign_author:
            raise PermissionDenied("Only its author can revise a note. Add one of your own.")
        revises = earlier.revises_id or earlier.pk
    return run.notes.create(author=user, text=text, revises_id=revises)


def histories(run: Run) -> list[list[Note]]:
    """The notes from the oldest on, each as its wordings from the newest back."""
    wordings: dict[int, list[Note]] = {}
    for note in run.notes.select_related("author"):
        wordings.setdefault(note.revises_id or note.pk, []).insert(0, note)
    return list(wordings.values())
