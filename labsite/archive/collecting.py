"""Putting runs in order: tags and collections."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.archive import catalogue
from labsite.archive.models import Collection, Tag
from labsite.archive.sharing import lock_unsealed, pass_on
from labsite.runs.models import Run

MOST_RUNS = 5000
MOST_COLLECTIONS = 1000


def tag_name(words: str) -> str:
    return " ".join(words.lower().split())[:50]


@transaction.atomic
def set_tags(user: User, run: Run, tags: Iterable[str]) -> list[str]:
    names = sorted(set(map(tag_name, tags)) - {""})
    run.tags.exclude(name__in=names).delete()
    Tag.objects.bulk_create([Tag(run=run, name=name) for name in names], ignore_conflicts=True)
    catalogue.reword(run)
    audit.record(user, "tagged", run)
    return names


def make_collection(user: User, **fields: Any) -> Collection:
    if user.collections.count() >= MOST_COLLECTIONS:
        raise InputError(f"You may have {MOST_COLLECTIONS:,} collections. Bin some, and empty the bin.")
    collection = user.collections.create(**fields)
    audit.record(user, "made", collection)
    return collection


@transaction.atomic
def describe(user: User, collection: Collection, name: str, description: str) -> Collection:
    collection = lock_unsealed(collection)
    collection.name, collection.description = name, description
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
        raise InputError(f"A collection may hold {MOST_RUNS:,} runs. Start another.")
    pass_on(collection, Q(run__in=[*add, *remove]))
    audit.record(user, "changed", collection, f"Runs added: {len(add)}; taken out: {len(remove)}")
