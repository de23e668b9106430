"""For a bench that lacks a part."""

from hardware.rigfile import RigFile


class NoShutter:
    """Only the pattern on the SLM keeps the light from focusing."""

    def __init__(self, rig: RigFile) -> None:
        self._is_open = False

    def set_open(self, is_open: bool) -> None:
        self._is_open = is_open

    def is_open(self) -> bool:
        return self._is_open

    def disconnect(self) -> None:
        pass


class NoStage:
    """A camera fixed at the focus."""

    def __init__(self, rig: RigFile) -> None:
        self._position_um = rig.stage.focus_um

    def move_to(self, z_um: float) -> None:
        pass

    def position_um(self) -> float:
        return self._position_um

    def is_moving(self) -> bool:
        return False

    def is_homed(self) -> bool:
        return True

    def halt(self) -> None:
        pass

    def disconnect(self) -> None:
        pass
