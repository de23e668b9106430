"""Taking a rig out of service, and bringing it back. Its runs, calibrations, rules and token are kept."""

from django.db import transaction
from django.db.models.functions import Now
from django.dispatch import Signal

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.access import require_operator
from labsite.accounts.models import User
from labsite.accounts.notifications import tell
from labsite.core.database import locked_row
from labsite.rigs.control import change
from labsite.rigs.models import Rig

# Sent with `rig` and `by`, while the rig's row is locked and already says that it is retired. Later apps give
# up what needs the rig, tell the people concerned, and return sentences that say what they did.
retiring = Signal()


@transaction.atomic
def retire(user: User, rig: Rig) -> list[str]:
    """Return what retiring it brings about."""
    require_operator(user, "retire a rig")
    if rig.practice:
        raise InputError(f"{rig} cannot be retired, because every course does its homework on it.")
    before = locked_row(Rig, rig.pk)
    if before.retired:
        return []
    change(rig, retired_at=Now(), switched_off=True, console_until=None, attended_until=None)
    audit.record(user, "retired", rig)
    done = [f"Retires {rig}. It takes no more runs or bookings. Its runs and calibrations are kept."]
    if rig.description and not rig.simulated:
        done.append("This does not switch the laser off. Do that at the bench, before you stop the rig's PC.")
    if before.console_held and (holder := before.console_holder):
        done.append(f"Takes control of the rig away from {holder}.")
        tell({holder} - {user}, f"{rig} has been retired", "Your control of it has ended.", "/rigs")
    answers = retiring.send(Rig, rig=rig, by=user)
    return done + [sentence for _, answer in answers for sentence in answer or ()]


@transaction.atomic
def bring_back(user: User, rig: Rig) -> None:
    """The runs and bookings that were cancelled stay cancelled, so this sets nothing in motion."""
    require_operator(user, "bring a rig back")
    if locked_row(Rig, rig.pk).retired:
        change(rig, retired_at=None, switched_off=False)
        audit.record(user, "brought back", rig)
