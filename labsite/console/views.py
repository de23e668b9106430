from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from hologen.quantities import MAX_CHARGE, MAX_POSITION_UM
from labsite.accounts.access import person
from labsite.console.commands import MAX_COMMAND_BYTES
from labsite.rigs.access import get_rig
from labsite.rigs.calibrations import setup_of


def console(request: HttpRequest, rig_id: int) -> HttpResponse:
    rig = get_rig(person(request), rig_id)
    if rig.retired or not rig.description:
        return redirect(rig)
    bench = rig.bench
    # Test patterns start at sizes that suit the bench: well off the zero order, and inside the camera's view.
    offset_um = min(40 * max(bench.optics.spot_um), bench.camera.width * bench.pixel_um / 5)
    page = {
        "rig": rig.pk,
        "camera": {"width": bench.camera.width, "height": bench.camera.height, "pixel_um": bench.pixel_um},
        "focus_um": round(float(setup_of(rig).mapping.stage_um(0)), 1),
        "offset_um": round(offset_um),
        "defocus_um": round(5 * bench.optics.depth_of_focus_um),
        "max_command_bytes": MAX_COMMAND_BYTES,
    }
    context = {"rig": rig, "bench": bench, "page": page, "exposure_ms": bench.within_exposure(0.05)}
    context |= {"max_um": round(MAX_POSITION_UM), "max_charge": MAX_CHARGE}
    return render(request, "console/console.html", context)
