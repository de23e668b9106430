"""A rig's calibrations: stored by hash, numbered by kind, and put together as a `Setup`."""

from collections.abc import Iterable
from functools import lru_cache

from django.core.files import File
from django.db import transaction
from django.db.models import Max

from hologen import procedures
from hologen.errors import InputError
from hologen.procedures import Bench, Setup, read_calibration, vendor
from hologen.procedures.shipped import shipped_calibrations
from labsite import storage
from labsite.accounts import audit
from labsite.accounts.access import require_operator
from labsite.accounts.models import User
from labsite.rigs.models import Calibration, Rig


@lru_cache(maxsize=32)
def content(sha256: str) -> procedures.Calibration:
    return read_calibration(storage.get(sha256))


@lru_cache(maxsize=4)
def _setup(bench: Bench, hashes: tuple[str, ...]) -> Setup:
    """Cached, because a `Setup` keeps the full-size beam and correction once it has made them."""
    return Setup(bench, map(content, hashes))


def setup_from(bench: Bench, calibrations: Iterable[Calibration]) -> Setup:
    return _setup(bench, tuple(calibration.sha256 for calibration in calibrations))


def current(rig: Rig) -> list[Calibration]:
    """The newest of each kind for the bench as it is now, less those that a later change has voided."""
    if not rig.description:
        return []
    for_bench = rig.calibrations.filter(bench_digest=rig.bench.digest, withdrawn=False).order_by()
    newest = list(
        rig.calibrations.filter(pk__in=for_bench.values("kind").annotate(last=Max("pk")).values("last"))
    )
    valid = setup_from(rig.bench, newest).calibrations
    return [calibration for calibration in newest if calibration.kind in valid]


def setup_of(rig: Rig) -> Setup:
    if not rig.description:
        raise InputError(f"{rig} has never connected, so its optics are not known. Start its worker first.")
    return setup_from(rig.bench, current(rig))


@transaction.atomic
def add(rig: Rig, made: procedures.Calibration, source: Calibration.Source) -> Calibration:
    """Store a whole calibration as the next version of its kind, which makes it current."""
    Rig.objects.select_for_update(no_key=True).get(pk=rig.pk)
    return rig.calibrations.create(
        kind=made.kind,
        version=rig.calibrations.filter(kind=made.kind).count() + 1,
        source=source,
        bench_digest=made.basis["bench"],
        sha256=storage.put(made.to_bytes()),
    )


def upload(user: User, rig: Rig, kind: str, file: File, two_pi_level: int) -> Calibration:
    """A look-up "table" or a "correction" image from the SLM's maker."""
    require_operator(user, "upload a calibration")
    setup, data = setup_of(rig), file.read()
    made = (
        vendor.read_table(data, setup)
        if kind == "table"
        else vendor.read_correction(data, setup, two_pi_level)
    )
    added = add(rig, made, Calibration.Source.UPLOADED)
    audit.record(user, "uploaded a calibration of", rig, str(added))
    return added


def install_shipped(rig: Rig) -> None:
    if not rig.calibrations.filter(bench_digest=rig.bench.digest).exists():
        for made in shipped_calibrations(rig.bench):
            add(rig, made, Calibration.Source.SHIPPED)


def set_withdrawn(user: User, calibration: Calibration, withdrawn: bool) -> None:
    """Go back to the version before, or forward again. Runs keep the versions that they pinned."""
    require_operator(user, "withdraw a calibration")
    calibration.withdrawn = withdrawn
    calibration.save(update_fields=["withdrawn"])
    audit.record(
        user, f"{'withdrew' if withdrawn else 'restored'} a calibration of", calibration.rig, str(calibration)
    )
