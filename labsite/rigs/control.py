"""What people do to a rig: its name, its token, who may use it, and attendance."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import chain, count
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Max
from django.db.models.functions import Now

from hologen.errors import FieldError, InputError
from labsite.accounts import audit
from labsite.accounts.access import require_operator
from labsite.accounts.auth.tokens import digest, new_secret
from labsite.accounts.models import User
from labsite.accounts.roles import Role
from labsite.core.database import locked_row
from labsite.rigs.events import nudge
from labsite.rigs.models import LONGEST_NAME, Rig

ATTENDANCE = timedelta(hours=1)


def change(rig: Rig, **fields: Any) -> None:
    Rig.objects.filter(pk=rig.pk).update(**fields)
    rig.refresh_from_db()
    nudge(rig.pk)


def issue_token(rig: Rig) -> str:
    """A new token, which puts an end to the old one and to its connection."""
    secret = new_secret("rig")
    change(rig, token_digest=digest(secret), connected=False)
    return secret


def tidy_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise FieldError("name", f"must have from 1 to {LONGEST_NAME} printable characters")
    return name


def free_name(name: str) -> str:
    """For a rig that the lab adds by itself: with a number, if an operator has used the name."""
    taken = {each.casefold() for each in Rig.everywhere.values_list("name", flat=True)}
    names = chain([name], (f"{name} {n}" for n in count(2)))
    return next(each for each in names if each.casefold() not in taken)


@contextmanager
def unless_taken(name: str, rig: Rig) -> Iterator[None]:
    """People do not tell two rigs apart by a capital letter."""

    def refuse_namesakes() -> None:
        for other in Rig.everywhere.exclude(pk=rig.pk).only("name", "retired_at"):
            if other.name.casefold() == name.casefold():
                kind = "retired rig" if other.retired else "rig"
                raise FieldError("name", f"must be a new one. A {kind} called “{other.name}” already exists")

    refuse_namesakes()
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        refuse_namesakes()
        raise


def add_rig(user: User | None, name: str, simulated: bool = False) -> tuple[Rig, str]:
    """The rig and its token. Only a simulated one is open to all. `user` is None at the command line."""
    if user:
        require_operator(user, "add a rig")
    rig = Rig(name=tidy_name(name), simulated=simulated, operators_only=not simulated)
    with unless_taken(rig.name, rig):
        rig.save()
    audit.record(user, "added", rig)
    return rig, issue_token(rig)


@transaction.atomic
def rename(user: User, rig: Rig, name: str) -> None:
    """The runs so far keep the name that they were made under: see `Rig.name_at`."""
    require_operator(user, "rename a rig")
    name, old = tidy_name(name), locked_row(Rig, rig.pk)
    if name == old.name:
        return
    former, last_run = old.former_names, old.runs.aggregate(last=Max("pk", default=0))["last"]
    if last_run > (former[-1]["last_run"] if former else 0):
        former = [*former, {"name": old.name, "last_run": last_run}]
    with unless_taken(name, rig):
        change(rig, name=name, former_names=former)
    audit.record(user, "renamed", rig, f"It was called {old.name}.")


def require_token_control(user: User, rig: Rig) -> None:
    require_operator(user, "change a rig's token")
    if rig.embedded or rig.practice:
        raise InputError(f"The lab starts the worker of {rig} itself, and keeps its token.")


def cut_off(rig: Rig) -> list[str]:
    """What the end of the rig's token brings about."""
    if not rig.token_digest:
        return []
    consequences = [f"The present token stops working. {rig} is offline until its worker has a new one."]
    if rig.runs.filter(finished_at=None).exists():
        consequences.append("A run that is capturing fails. Waiting runs fail too if the rig stays offline.")
    return consequences


def shut_out(rig: Rig) -> list[str]:
    """What keeping the rig to operators brings about."""
    others = rig.runs.filter(finished_at=None).exclude(owner__role=Role.OPERATOR).select_related("owner")
    return [f"{run} of {run.owner} fails when its turn comes." for run in others.order_by("pk")]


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
    require_operator(user, "confirm that someone is at the bench")
    change(rig, attended_until=Now() + ATTENDANCE if attended else None)
    audit.record(user, "attended" if attended else "left", rig)
