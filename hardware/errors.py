"""What can go wrong at a rig. Each message is written for the person who has to mend it."""

from typing import ClassVar, Literal


class RigError(Exception):
    cause: ClassVar[Literal["limit", "device", "stopped"]] = "device"


class RigFileError(RigError, ValueError):
    """The rig file cannot be used as it stands."""


class DeviceError(RigError):
    """A device is missing, or did not do as it was told."""


class LimitError(RigError):
    """A command asks for more than the rig file allows."""

    cause = "limit"


class StoppedError(RigError):
    """A command was interrupted, or the rig is locked against commands."""

    cause = "stopped"
