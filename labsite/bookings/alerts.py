"""Operators are told, once each time, when a rig goes offline or the disk runs low."""

import shutil
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from labsite.accounts.mentions import Text
from labsite.accounts.notifications import tell_operators
from labsite.bookings.models import Trouble
from labsite.core import storage
from labsite.rigs.models import Rig

# A restart or a dropped connection that mends itself is no news.
PATIENCE = timedelta(minutes=1)
# The disk counts as low until it has this much more than the limit, lest each run warn anew.
RECOVERY = 1.25


def present(known: set[str]) -> Iterator[tuple[str, str, Text, str]]:
    """Key, subject, body and link of each trouble."""
    expected = Rig.objects.filter(switched_off=False).exclude(seen_at=None).exclude(token_digest="")
    for rig in expected.defer("description"):
        if rig.seen_at and not rig.online:
            advice = "The lab last heard from it on ", rig.seen_at, ". Check its worker and its network."
            yield f"rig {rig.pk}", f"{rig} is offline", advice, rig.get_absolute_url()
    free_gb = min(shutil.disk_usage(settings.DATA).free, storage.free_bytes()) / 1e9
    if free_gb < settings.LOW_DISK_GB * (RECOVERY if "disk" in known else 1):
        body = f"{free_gb:.1f} GB are free for the data folder or the stored files. Runs need room there."
        yield "disk", "The lab's disk is running low", body, ""


def watch() -> None:
    known = {trouble.key: trouble for trouble in Trouble.objects.all()}
    now = timezone.now()
    for key, subject, body, url in present(set(known)):
        trouble = known.pop(key, None) or Trouble.objects.get_or_create(key=key, defaults={"since": now})[0]
        if not trouble.told and trouble.since + PATIENCE <= now:
            with transaction.atomic():
                if Trouble.objects.filter(key=key, told=False).update(told=True):
                    tell_operators(subject, body, url)
    if known:
        Trouble.objects.filter(key__in=known).delete()
