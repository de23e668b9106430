"""Laser training, which a real rig requires of everyone, operators too."""

from datetime import datetime

from labsite.accounts.clock import day_words
from labsite.accounts.models import User


def missing_qualification(user: User, at: datetime | None = None) -> str | None:
    """Why the person may not use a real rig at that time (now, by default), or None if they may."""
    if user.qualified_until is None:
        return (
            f"A real rig requires laser training, and {user} has none on record. An operator can record it."
        )
    if not user.qualified(at):
        return (
            f"A real rig requires laser training, and the training of {user} is valid only until "
            f"{day_words(user.qualified_until)}. An operator can renew it."
        )
    return None
