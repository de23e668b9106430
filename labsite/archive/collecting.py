"""Making and changing collections."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.archive.grants import lock_unsealed, pass_on
from labsite.archive.models import MOST_COLLECTIONS, Collection

MOST_RUNS = 5000


def make_collection(user: User, **fields: Any) -> Collection:
    if user.collections.count() >= MOST_COLLECTIONS:
        raise InputError(
            f"You may have at most {MOST_COLLECTIONS:,} collections. Move some to the bin, and empty it."
        )
    collection = user.collections.create(**fields)
    audit.record(user, "made", collection)
    return collection


@transaction.atomic
def describe(
    user: User, collection: Collection, changes: Callable[[Collection], dict[str, str]]
) -> Collection:
    collection = lock_unsealed(collection)
    for name, text in changes(collection).items():
        setattr(collection, name, text)
    collection.save(update_fields=["name", "description"])
    audit.record(user, "described", collection)
    return collection


@transaction.atomic
def change_runs(
    user: User, collection: Collection, add: Sequence[int] = (), remove: Sequence[int] = ()
) -> None:
    collection = lock_unsealed(collection)
    collection.runs.add(*add)
    collection.runs.remove(*remove)
    if collection.runs.count() > MOST_RUNS:
        raise InputError(
            f"A collection may hold at most {MOST_RUNS:,} runs. Put the others in a new collection."
        )
    pass_on(collection, Q(run__in=[*add, *remove]))
    audit.record(user, "changed", collection, f"Runs added: {len(add)}; taken out: {len(remove)}")
