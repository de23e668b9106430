"""Adding and deleting versions of a person's weights."""

from typing import Any

from django.db import transaction
from django.db.models import Max

from hologen.errors import InputError
from hologen.files.disk import within_limits
from hologen.training.loading import checked_part
from labsite.accounts.models import User
from labsite.core import storage
from labsite.core.database import locked_row
from labsite.rigs.access import Unavailable
from labsite.runs.files import weights_on_disk
from labsite.runs.lifecycle import hooks
from labsite.runs.lifecycle.submit import require_room
from labsite.weights.models import LONGEST_NAME, Training, Weights, WeightsState

MOST_VERSIONS = 200
LARGEST_FILE = 24 * 2**20


def tidy(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"Give the weights a name. It may have up to {LONGEST_NAME} printable characters.")
    return name


def add(user: User, name: str, stored_bytes: int, **fields: Any) -> Weights:
    """The next version of that name. Call it in a transaction: it makes a person's requests take turns."""
    locked_row(User, user.pk)
    if user.weights.exclude(state=WeightsState.DELETED).count() >= MOST_VERSIONS:
        raise Unavailable(f"You may keep {MOST_VERSIONS} versions of weights. Delete some first.")
    require_room(user, 0, stored_bytes)
    hooks.uploading(user, stored_bytes)
    last = user.weights.filter(name=name).aggregate(last=Max("version", default=0))["last"]
    return user.weights.create(name=name, version=last + 1, stored_bytes=stored_bytes, **fields)


def upload(user: User, name: str, data: bytes) -> Weights:
    """The file is only numbers, which are held against the lab's own network. The same file again is no
    new version."""
    name = tidy(name)
    with weights_on_disk(within_limits(data, LARGEST_FILE)) as path:
        network, sha256 = checked_part(path)
    with transaction.atomic():
        same = user.weights.filter(name=name, sha256=sha256, state=WeightsState.READY).first()
        weights = same or add(user, name, len(data), network=network, sha256=sha256, state=WeightsState.READY)
        storage.put(data)
    return weights


@transaction.atomic
def delete(weights: Weights) -> None:
    """This also stops its training. Runs keep their own copies."""
    Training.objects.filter(weights=weights).delete()
    weights.refresh_from_db()
    hooks.uploaded([sha256 for sha256 in (weights.sha256, weights.start_sha256) if sha256])
    Weights.objects.filter(pk=weights.pk).update(state=WeightsState.DELETED, stored_bytes=0, history=[])
