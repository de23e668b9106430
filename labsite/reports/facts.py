"""What a run was, in words: its name, and all that it depended on."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.urls import reverse

from hologen.analysis.record import Report
from hologen.procedures import Bench
from labsite.runs.files import WEIGHTS_FILE
from labsite.runs.models import Frame, Run
from labsite.weights.models import Weights

AGREEMENT_FILE = "repeat.json"
_MOST_LISTED = 12


def name_of(run: Run) -> str:
    """The design's name when it was run. A design may be renamed afterwards."""
    if run.design_version is None:
        return run.title
    return (run.report or {}).get("name") or run.design_version.design.name


def author_of(run: Run) -> str:
    return str(run.origin.get("author") or run.owner)


def hologram_of(run: Run) -> dict[str, Any]:
    """How the last hologram came about, or nothing if none was solved."""
    solved = [row.hologram for row in run.rounds.all() if row.hologram]
    return solved[-1] if solved else {}


def method_of(run: Run) -> str:
    """The method that really made the hologram, or until then the one asked for."""
    return str(hologram_of(run).get("method", run.method))


def origin_of(run: Run) -> dict[str, Any]:
    """Where the run was made, and by whom. Of an imported run, that is only what its archive said."""
    if run.imported:
        return run.origin
    sealed_at = run.seal.at.isoformat() if hasattr(run, "seal") else None
    return {"lab": settings.SITE_URL, "id": run.pk, "author": author_of(run), "sealed_at": sealed_at}


def captured_label(run: Run | Report) -> str:
    return "Captured (simulated rig)" if run.simulated else "Captured"


def viewer_data(run: Run, files: str = "") -> dict[str, Any]:
    """Where the browser finds a finished run's pictures."""
    assert run.report is not None
    files = files or reverse("api:download", args=[run.pk, "-"]).removesuffix("-")
    return {"files": files, "planes": run.report["planes"], "window": run.report["window"]}


def colours() -> list[list[int]]:
    from hologen.analysis.display.pooling import COLOURS

    return COLOURS.tolist()


def provenance(run: Run) -> list[tuple[str, str]]:
    version, optics, camera, hologram = run.design_version, run.optics, run.bench["camera"], hologram_of(run)
    pinned = [f"{each} ({each.source})" for each in run.calibrations.all()]
    facts = {
        "Design": version and f"{name_of(run)}, version {version.number}: {version.summary}",
        "Rig": f"{run.rig.name_at(run.pk)} ({'simulated' if run.simulated else 'physical'})",
        "Optics": f"SLM of {optics.width} × {optics.height} pixels of {optics.pitch_um:g} µm, "
        f"{optics.wavelength_nm:g} nm, f = {optics.focal_length_mm:g} mm",
        "Camera": f"{camera['width']} × {camera['height']} pixels of {camera['pixel_um']:g} µm, "
        f"{camera['bit_depth']} bits",
        "Geometry": _geometry(**dict(Bench.model_validate(run.bench).geometry)),
        "Calibrations": "; ".join(pinned) or "None",
        "Procedure": run.title,
        "Settings": "; ".join(_settings(run)),
        "Rounds at the rig": len(run.rounds.all()),
        "Method": f"{run.method} (uploaded)"
        if run.phases
        else version and f"{method_of(run)}, seed {run.seed}",
        "Solving": hologram and f"{hologram['passes']} passes in {hologram['seconds']:.3g} s",
        "Weights": "; ".join(_cited(weights, hologram) for weights in run.cited_weights.all()),
        "Weights (SHA-256)": hologram.get("weights_sha256"),
        "Software": f"Hololab {run.software_version}",
        "Run by": author_of(run),
    }
    return [(label, str(text)) for label, text in facts.items() if text]


def without_author(provenance: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(label, text) for label, text in provenance if label != "Run by"]


def _cited(weights: Weights, hologram: dict[str, Any]) -> str:
    unused = hologram and hologram.get("weights_sha256") != weights.sha256
    origin = (
        "uploaded"
        if weights.twin_id is None
        else f"trained for a {'simulated ' * weights.simulated}rig's twin"
    )
    return f"{weights} ({origin}){'. This design did not use them' if unused else ''}"


def _settings(run: Run) -> Iterator[str]:
    """Each parameter under the name that its form gives it."""
    fields = run.declared.parameters.model_fields if run.declared else {}
    for name, value in sorted(run.parameters.items()):
        if value is not None:
            title = fields[name].title if name in fields else None
            yield f"{title or name.replace('_', ' ').capitalize()}: {_short(value)}"


def _short(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list) and (
        len(value) > _MOST_LISTED or any(isinstance(each, dict) for each in value)
    ):
        return f"{len(value):,} values"
    if isinstance(value, list):
        return ", ".join(map(_short, value))
    if isinstance(value, dict):
        return ", ".join(f"{name} {_short(part)}" for name, part in value.items())
    return f"{value:g}" if isinstance(value, float) else str(value)


def _geometry(magnification: float, pupil_mm: float | None, target_offset_um: tuple[float, ...]) -> str:
    parts = [f"Magnification {magnification:g}"]
    if pupil_mm:
        parts.append(f"pupil of {pupil_mm:g} mm")
    if any(target_offset_um):
        parts.append("targets shifted by ({:g}, {:g}, {:g}) µm".format(*target_offset_um))
    return ", ".join(parts)


def downloads(run: Run) -> list[dict[str, str]]:
    """The files that people want, each with what it is. The viewer's own are left out."""
    about = {
        "phase.png": "The phase, without the rig's corrections",
        "slm.png": "The phase as shown, with the rig's corrections",
        "frame.tif": "The last frame, raw",
        WEIGHTS_FILE: "The weights that the run was given",
        "spots.csv": "Each spot's powers and position error",
        "frames.csv": "When each frame was shown and pictured, and whether it was late",
        "traps.csv": "Each occupied trap's power in each picture",
        "film.png": "The film's pictures, side by side",
        "discs.csv": "Each disc's powers and two-photon signals",
    }
    hashes = dict(run.files.values_list("name", "sha256"))
    # A run that ended in mid-round names the frames of the round before.
    frames = Frame.objects.filter(round__run=run, sha256__in=run.files.values("sha256"))
    for plane, sha256, readback in frames.order_by("pk").values_list("plane", "sha256", "readback"):
        if plane is not None and hashes.get(name := f"plane-{plane}.tif") == sha256:
            about[name] = (
                f"Plane {plane + 1}, raw: stage at {readback['z_um']:,.1f} µm, "
                f"exposed for {readback['exposure_ms']:.3g} ms"
            )
    return [{"name": name, "sha256": hashes[name], "about": about[name]} for name in hashes if name in about]
