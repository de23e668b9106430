from tests.support.database import CLONE

CACHE = CLONE / ".manual_cache"


def share_manual(data):
    """The lab in this data folder keeps its manual where later tests find it, so it is built once."""
    CACHE.mkdir(exist_ok=True)
    (data / "manual").symlink_to(CACHE, target_is_directory=True)
