"""The procedures on a simulated bench, with no site. As a program, remakes the shipped calibrations."""

import numpy as np

from hardware.messages import Window
from hardware.rigfile import REFERENCE, SMALL
from hardware.simulator.bench import SimulatedBench
from hologen.procedures import Bench, Capture, Setup, shipped
from hologen.procedures.running import Take, calibrate


def uncalibrated(bench: SimulatedBench) -> Setup:
    return Setup(Bench.model_validate(bench.description.model_dump()))


def camera_of(bench: SimulatedBench) -> Take:
    """All that a procedure learns of the bench passes through this function."""

    def take(levels: np.ndarray, capture: Capture) -> np.ndarray:
        window = Window(**capture.window.model_dump()) if capture.window else None
        options = capture.model_dump(include={"average", "dark", "settle_ms"})
        return bench.capture(levels, capture.z_um, capture.exposure_ms, window=window, **options)

    return take


def main() -> None:
    for rig_file in (SMALL, REFERENCE):
        bench = SimulatedBench.from_file(rig_file)
        folder = shipped.FOLDER / rig_file.stem
        folder.mkdir(exist_ok=True)
        for kind, calibration in calibrate(uncalibrated(bench), camera_of(bench)).calibrations.items():
            (folder / f"{kind}.json").write_bytes(calibration.to_bytes())
        print(f"Wrote {folder}")


if __name__ == "__main__":
    main()
