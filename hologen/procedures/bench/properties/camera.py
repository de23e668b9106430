"""Where targets land on the camera: in the focal plane, and at several depths."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.mapping import Mapping
from hologen.procedures.bench.properties.base import Calibration
from hologen.procedures.summary import Curve, Summary, figures
from hologen.procedures.value import Value


class PlaneFit(Value):
    z_um: float
    stage_um: float  # at which the plane is sharp
    matrix: tuple[tuple[float, float, float], tuple[float, float, float]]
    residual_px: float  # r.m.s., of the spots about the fit

    @property
    def px_per_um(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(np.array(self.matrix)[:, :2]))))


class FittedPlanes(Calibration):
    planes: tuple[PlaneFit, ...] = Field(min_length=1)
    stage_direction: Literal[1, -1]  # −1 if the stage counts towards the lens
    counts_per_ms: PositiveFloat  # that a spot holding all of the light would give

    @property
    def mapping(self) -> Mapping:
        z_um, stage_um, matrices = zip(*((p.z_um, p.stage_um, p.matrix) for p in self.planes), strict=True)
        return Mapping.through(z_um, stage_um, matrices, self.stage_direction)


class CameraMapping(FittedPlanes):
    title = "Camera mapping"

    kind: Literal["camera"] = "camera"

    def summary(self, bench: Bench) -> Summary:
        (plane,) = self.planes
        matrix = np.array(plane.matrix)
        return Summary(
            figures=figures(
                scale_um_per_px=("Scale", 1 / plane.px_per_um, "µm/px"),
                turn_deg=("Turn, clockwise", np.degrees(np.arctan2(-matrix[0, 1], matrix[1, 1])), "°"),
                mirrored=("Mirrored", "yes" if np.linalg.det(matrix[:, :2]) < 0 else "no", ""),
                axis_column_px=("Axis at column", matrix[0, 2], "px"),
                axis_row_px=("Axis at row", matrix[1, 2], "px"),
                focus_stage_um=("Focus at stage position", plane.stage_um, "µm"),
                stage_direction=(
                    "Stage counts",
                    "away from the lens" if self.stage_direction > 0 else "towards the lens",
                    "",
                ),
                residual_px=("Residual of the fit", plane.residual_px, "px"),
            )
        )


class Depths(FittedPlanes):
    title = "Focus and mapping at several depths"
    voided_by = ("camera",)
    aged_by = ("correction", "wavefront")

    kind: Literal["depths"] = "depths"

    def summary(self, bench: Bench) -> Summary:
        mapping, optics = self.mapping, bench.optics
        z_um = np.array([plane.z_um for plane in self.planes])
        stage_um = np.array([plane.stage_um for plane in self.planes])
        scale = np.array([plane.px_per_um * bench.pixel_um for plane in self.planes])
        drift_um = mapping.to_target(np.array([plane.matrix for plane in self.planes])[:, :, 2], 0)
        tilt_x, tilt_y = np.polyfit(z_um, drift_um, 1)[0] * 1e3

        def curve(title: str, y_label: str, **series: np.ndarray) -> Curve:
            lists = {name: values.tolist() for name, values in series.items()}
            return Curve(title=title, x_label="z (µm)", y_label=y_label, x=z_um.tolist(), series=lists)

        return Summary(
            figures=figures(
                focus_stage_um=("Focus at stage position", mapping.stage_um(0), "µm"),
                travel_per_um=("Stage travel for each µm of z", mapping.focus[1], "µm"),
                focal_length_mm=(
                    "Focal length, from the scale",
                    optics.focal_length_mm * np.interp(0, z_um, scale),
                    "mm",
                ),
                drift_x_um_per_mm=("Drift in x", tilt_x, "µm/mm"),
                drift_y_um_per_mm=("Drift in y", tilt_y, "µm/mm"),
                residual_focus_um=(
                    "Residual of the focus",
                    np.abs(stage_um - mapping.stage_um(z_um)).max(),
                    "µm",
                ),
                residual_px=(
                    "Residual of the mapping",
                    max(plane.residual_px for plane in self.planes),
                    "px",
                ),
            ),
            curves=(
                curve(
                    "Focus",
                    "beyond the nominal position (µm)",
                    focus=stage_um - self.stage_direction * z_um,
                ),
                curve("Scale", "relative to the nominal scale", scale=scale),
                curve("Drift of the axis", "µm", x=drift_um[:, 0], y=drift_um[:, 1]),
            ),
        )
