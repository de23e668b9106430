"""What people do to a rig: its token, who may use it, attendance and the emergency stop."""

import uuid
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models.functions import Now
from django.dispatch import Signal

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.access import require_operator
from labsite.accounts.models import User
from labsite.accounts.tokens import digest, new_secret
from labsite.rigs.events import nudge
from labsite.rigs.forms import RigForm
from labsite.rigs.models import Rig

ATTENDANCE = timedelta(hours=1)

# Sent with `rig` and `cleared`, inside the transaction that latches or clears a stop.
stopped = Signal()


def change(rig: Rig, **fields: Any) -> None:
    Rig.objects.filter(pk=rig.pk).update(**fields)
    rig.refresh_from_db()
    nudge(rig.pk)


def issue_token(rig: Rig) -> str:
    """A new token, which puts an end to the old one and to its connection."""
    secret = new_secret("rig")
    change(rig, token_digest=digest(secret), connected=False)
    return secret


def add_rig(user: User | None, name: str, simulated: bool = False) -> tuple[Rig, str]:
    """The rig and its token. Only a simulated one is open to all. `user` is None at the command line."""
    if user:
        require_operator(user, "add a rig")
    form = RigForm({"name": name}, instance=Rig(simulated=simulated, operators_only=not simulated))
    if not form.is_valid():
        raise InputError(" ".join(map(str, form.errors["name"])))
    audit.record(user, "added", form.save())
    return form.instance, issue_token(form.instance)


def require_token_control(user: User, rig: Rig) -> None:
    require_operator(user, "change a rig's token")
    if rig.embedded or rig.practice:
        raise InputError(f"The lab starts the worker of {rig} itself, and keeps its token.")


def replace_token(user: User, rig: Rig) -> str:
    require_token_control(user, rig)
    audit.record(user, "made a token for", rig)
    return issue_token(rig)


def revoke_token(user: User, rig: Rig) -> None:
    require_token_control(user, rig)
    change(rig, token_digest="", connected=False)
    audit.record(user, "revoked the token of", rig)


def set_open(user: User, rig: Rig, is_open: bool) -> None:
    require_operator(user, "decide who uses a rig")
    change(rig, operators_only=not is_open)
    audit.record(user, "opened" if is_open else "restricted", rig)


def set_attended(user: User, rig: Rig, attended: bool) -> None:
    require_operator(user, "attend a rig")
    change(rig, attended_until=Now() + ATTENDANCE if attended else None)
    audit.record(user, "attended" if attended else "left", rig)


@transaction.atomic
def raise_stop(user: User | None, rig: Rig, stop_id: str = "") -> None:
    """Latch the emergency stop. Whoever may see a rig may stop it; `user` is None for a stop at the bench."""
    if rig.practice and user:
        require_operator(user, "stop the practice rig, which has no laser and serves every course")
    stop_id = stop_id or uuid.uuid4().hex
    if Rig.objects.filter(pk=rig.pk, emergency_stop="").update(emergency_stop=stop_id, stopped_by=user):
        change(rig, console_until=None)
        audit.record(user, "raised the emergency stop of", rig)
        stopped.send(Rig, rig=rig, cleared=False)


@transaction.atomic
def clear_stop(user: User, rig: Rig, stop_id: str) -> None:
    """Clear the stop that the operator saw, and never a newer one."""
    require_operator(user, "clear an emergency stop")
    latched = Rig.objects.filter(pk=rig.pk, emergency_stop=stop_id).exclude(emergency_stop="")
    if not latched.update(emergency_stop="", cleared_stop=stop_id, stopped_by=None):
        raise InputError("The emergency stop has changed since you looked. Look again before you clear it.")
    stopped.send(Rig, rig=rig, cleared=True)
    audit.record(user, "cleared the emergency stop of", rig)
    nudge(rig.pk)
