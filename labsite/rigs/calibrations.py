"""A rig's calibrations: stored by hash, numbered by kind, and put together as a `Setup`."""

from collections.abc import Iterable
from functools import lru_cache

from django.db import transaction
from django.db.models import Max

from hologen import procedures
from hologen.errors import InputError
from hologen.procedures import Bench, Setup, read_calibration
from hologen.procedures.shipped import shipped_calibrations
from labsite.accounts import audit
from labsite.accounts.access import require_operator
from labsite.accounts.models import User
from labsite.core import storage
from labsite.core.database import locked_row
from labsite.rigs.models import Calibration, Rig


@lru_cache(maxsize=32)
def content(sha256: str) -> procedures.Calibration:
    return read_calibration(storage.get(sha256, "The file of this calibration"))


@lru_cache(maxsize=4)
def stored_setup(bench: Bench, hashes: tuple[str, ...]) -> Setup:
    """Cached, because a `Setup` keeps the full-size beam and correction once it has made them."""
    return Setup(bench, map(content, hashes))


def is_simulated(calibration: Calibration) -> bool:
    run = calibration.made_by.defer("result").first()
    return run.simulated if run else calibration.source == Calibration.Source.SHIPPED


def file_of(calibration: Calibration) -> tuple[str, bytes]:
    """The name and content of its download."""
    made = content(calibration.sha256)
    name, data = made.download() or (f"{made.kind}.json", storage.get(calibration.sha256, "This calibration"))
    label = "simulated-" if is_simulated(calibration) else ""
    return f"rig-{calibration.rig_id}-version-{calibration.version}-{label}{name}", data


def _damage(calibration: Calibration) -> storage.DamagedFile | None:
    try:
        content(calibration.sha256)
    except storage.DamagedFile as error:
        remedy = f"{error.remedy}, withdraw it or calibrate again"
        name = (
            f"The file of the rig's {calibration.title.lower()} calibration (version {calibration.version})"
        )
        return storage.DamagedFile(error.sha256, error.fault, name, remedy)
    return None


def setup_from(bench: Bench, calibrations: Iterable[Calibration]) -> Setup:
    rows = list(calibrations)
    for error in filter(None, map(_damage, rows)):
        raise error
    return stored_setup(bench, tuple(row.sha256 for row in rows))


def _newest(rig: Rig) -> list[Calibration]:
    if not rig.description:
        return []
    for_bench = rig.calibrations.filter(bench_digest=rig.bench.digest, withdrawn=False).order_by()
    return list(
        rig.calibrations.filter(pk__in=for_bench.values("kind").annotate(last=Max("pk")).values("last"))
    )


def damaged(rig: Rig) -> list[tuple[Calibration, storage.DamagedFile]]:
    """The calibrations that new runs would use, but whose files are damaged."""
    return [(row, error) for row in _newest(rig) if (error := _damage(row))]


def current(rig: Rig, *, skip_damaged: bool = True) -> list[Calibration]:
    """The newest of each kind for the bench as it is now, less those that a later change has voided.

    A damaged one counts as not made, so that pages open and it can be measured again. Whatever makes a
    hologram must not skip it, and gets a `DamagedFile`.
    """
    newest = [row for row in _newest(rig) if not (skip_damaged and _damage(row))]
    valid = setup_from(rig.bench, newest).calibrations if newest else {}
    return [calibration for calibration in newest if calibration.kind in valid]


def setup_of(rig: Rig, *, skip_damaged: bool = False) -> Setup:
    if not rig.description:
        raise InputError(f"{rig} has never connected, so its optics are not known. Start its worker first.")
    return setup_from(rig.bench, current(rig, skip_damaged=skip_damaged))


@transaction.atomic
def add(rig: Rig, made: procedures.Calibration, source: Calibration.Source) -> Calibration:
    """Store a whole calibration as the next version of its kind, which makes it current."""
    locked_row(Rig, rig.pk)
    return rig.calibrations.create(
        kind=made.kind,
        version=rig.calibrations.filter(kind=made.kind).count() + 1,
        source=source,
        bench_digest=made.basis["bench"],
        sha256=storage.put(made.to_bytes()),
    )


def install_shipped(rig: Rig) -> None:
    """On a new bench. Later, their bytes heal any of them that is damaged."""
    if not rig.calibrations.filter(bench_digest=rig.bench.digest).exists():
        for made in shipped_calibrations(rig.bench):
            add(rig, made, Calibration.Source.SHIPPED)
    elif damaged(rig):
        for made in shipped_calibrations(rig.bench):
            storage.put(made.to_bytes())


def set_withdrawn(user: User, calibration: Calibration, withdrawn: bool) -> None:
    """Go back to the version before, or forward again. Runs keep the versions that they pinned."""
    require_operator(user, "withdraw a calibration")
    calibration.withdrawn = withdrawn
    calibration.save(update_fields=["withdrawn"])
    audit.record(
        user, f"{'withdrew' if withdrawn else 'restored'} a calibration of", calibration.rig, str(calibration)
    )
