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


class DisplayError(DeviceError):
    """The SLM may no longer show what it was given."""


class SiteError(RigError):
    """The site will not have this rig, and dialling again cannot change that."""


def reason_of(error: Exception) -> str:
    """Return a sentence for any error, since vendors' libraries raise their own kinds."""
    text = str(error) if isinstance(error, RigError) else f"{type(error).__name__}: {error}"
    return text.strip()[:2000]
