import io
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hololab_client.connection import Connection, LabError
from hololab_client.holding import HeldRig, hold
from hololab_client.run import Run
from hololab_client.uploading import Phases, uploaded


class Lab(Connection):
    """A lab, as the owner of a token sees it. The defaults are HOLOLAB_URL and HOLOLAB_TOKEN."""

    def submit(
        self,
        target: str | os.PathLike[str] | dict[str, Any] | ArrayLike | None = None,
        rig: int | str | None = None,
        *,
        phase: Phases | None = None,
        weights: int | str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> Run:
        """Queue a run of a file, a target file's content, or rows of x, y, z (µm) and optionally power.

        A `procedure` that takes no design needs no target, and nor does a `phase` of your own. That is uint8
        of the SLM's size or a file, or for a batch a stack, a folder or any iterable of those. Name your
        algorithm with `method`. The rig's corrections are added, unless you say `corrected=True`.
        `weights` for the method are the id of a version in the lab, or a file from `hologen train`.
        """
        rig_id = self.rig(rig)["id"]
        if isinstance(weights, str | os.PathLike):
            file = {"file": (Path(weights).name, Path(weights).read_bytes())}
            weights = self.call("POST", "weights", data={"name": Path(weights).stem[:60]}, files=file)["id"]
        if weights is not None:
            options["weights"] = weights
        with ExitStack() as unless_refused:
            if phase is not None:
                options["upload"] = unless_refused.enter_context(uploaded(self, rig_id, phase))
            if target is not None:
                options["design"] = self.call("POST", "designs", json=self._content(target))["id"]
            return self.run(self.post("runs", rig=rig_id, **options)["id"])

    def hold(self, rig: int | str | None = None, wait_s: float = 0) -> AbstractContextManager[HeldRig]:
        """Take control of a rig for a `with` block, under the rules of its console.

        If the rig is not free, this keeps asking for `wait_s` seconds.
        """
        return hold(self, self.rig(rig)["id"], wait_s)

    def scan(
        self,
        vary: str,
        values: Iterable[Any],
        target: Any = None,
        rig: int | str | None = None,
        **options: Any,
    ) -> Run:
        """Queue a scan. `vary` is zernike_rad, x_um, y_um, z_um, power, exposure_ms or design.

        The options are the scan's parameters, such as `terms` or `spot`, and the run's `method`, `seed`,
        `weights` or `booking`.
        """
        names = ("method", "seed", "weights", "booking")
        of_run = {name: options.pop(name) for name in names if name in options}
        parameters = options | {"vary": vary}
        if vary == "design":
            parameters["designs"] = list(map(self._content, values))
        else:
            parameters["values"] = list(map(float, values))
        return self.submit(target, rig, procedure="parameter-scan", parameters=parameters, **of_run)

    def run(self, run_id: int) -> Run:
        return Run(self, run_id)

    def import_archive(self, path: str | os.PathLike[str]) -> list[Run]:
        with Path(path).open("rb") as file:
            return [
                self.run(run_id) for run_id in self.call("POST", "archives", files={"file": file})["runs"]
            ]

    def rig(self, wanted: int | str | None = None) -> dict[str, Any]:
        """What the lab knows of a rig. Its `description` has the `optics` and the `camera`."""
        rigs = self.get("rigs")["items"]
        matches = [rig for rig in rigs if wanted in (None, rig["id"], rig["name"])]
        if wanted is None:
            matches = [rig for rig in rigs if not (rig["practice"] or rig.get("realistic"))] or matches
        if len(matches) != 1:
            names = ", ".join(repr(rig["name"]) for rig in rigs) or "none"
            raise LabError(f"Say which rig you mean with rig=. The lab's rigs are: {names}.")
        return dict(matches[0])

    def _content(self, target: Any) -> Any:
        """The lab reads files, so that they mean here what they mean in its editor."""
        if isinstance(target, dict):
            return target
        if isinstance(target, str | os.PathLike):
            upload = (Path(target).name, Path(target).read_bytes())
        else:
            np.save(rows := io.BytesIO(), np.asarray(target, float))
            upload = ("Spots.npy", rows.getvalue())
        return self.call("POST", "drafts/read", files={"file": upload})
