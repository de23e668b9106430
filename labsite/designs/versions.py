"""Making designs and adding versions to them."""

import contextlib
from datetime import timedelta

from django.db import transaction
from django.db.models import ProtectedError, RestrictedError
from django.template.defaultfilters import pluralize
from django.utils import timezone

from hologen.target import Target
from labsite.accounts.models import User
from labsite.designs.models import Design, DesignVersion

UNTITLED = "Untitled"
RECENT_VERSIONS = 30
HISTORY_STEP = timedelta(minutes=5)


class StaleVersion(Exception):
    """The design has been saved from somewhere else since the version that an edit started from."""


@transaction.atomic
def create_design(owner: User, target: Target) -> Design:
    design = Design.objects.create(owner=owner, name=target.name or UNTITLED)
    _add_version(design, owner, target)
    return design


@transaction.atomic
def save_version(design: Design, author: User, target: Target, base_number: int) -> DesignVersion:
    """Adds the version after `base_number`. Of two saves from one base, the second raises StaleVersion."""
    claimed = Design.objects.filter(pk=design.pk, version_number=base_number).update(
        version_number=base_number + 1, name=target.name or UNTITLED, updated=timezone.now()
    )
    design.refresh_from_db()
    if not claimed:
        newest = design.latest
        # A save whose answer was lost is sent again; that is no conflict.
        if newest.target == target:
            return newest
        raise StaleVersion(f"{newest.author} has saved version {newest.number} of this design meanwhile.")
    version = _add_version(design, author, target)
    _thin(design, version.number - RECENT_VERSIONS)
    return version


def summary(target: Target) -> str:
    counts = {
        "spot": sum(len(plane.spots) for plane in target.planes),
        "picture": sum(len(plane.pictures) for plane in target.planes),
    }
    content = " and ".join(f"{count:,} {noun}{pluralize(count)}" for noun, count in counts.items() if count)
    return f"{content or 'Nothing'} in {len(target.planes):,} plane{pluralize(len(target.planes))}"


def _add_version(design: Design, author: User, target: Target) -> DesignVersion:
    return design.versions.create(
        number=design.version_number,
        author=author,
        target_json=target.model_dump_json(),
        summary=summary(target),
    )


def _thin(design: Design, number: int) -> None:
    """Autosave makes a version every few seconds. Of the older ones, keep one for each step of time.

    The first version, a person's last before a pause or another author, and any that was run all stay.
    """
    versions = design.versions.defer("target_json")
    earlier = versions.filter(number__lt=number).order_by("number").last()
    if earlier is None:
        return
    version, later = versions.get(number=number), versions.get(number=number + 1)
    if version.author_id == later.author_id and later.created - earlier.created < HISTORY_STEP:
        with contextlib.suppress(ProtectedError, RestrictedError):
            version.delete()
