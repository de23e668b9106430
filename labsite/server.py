"""The web server, with the limits that the rig protocol needs."""

import gc
from typing import Any

import uvicorn
from servestatic import utils

from hardware.messages import MAX_MESSAGE_BYTES

# Each block of a static file takes a turn in a thread. At 8 kB, those turns are most of the time for Plotly.
utils.ASGI_BLOCK_SIZE = 2**19


def configure(application: Any, **address: Any) -> uvicorn.Config:
    return uvicorn.Config(
        application,
        **address,
        interface="asgi3",
        lifespan="off",
        log_config=None,
        access_log=False,  # Sign-in links are secrets, and they are in the path.
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # Phase patterns and noise do not compress, and trying stalls the loop.
        timeout_graceful_shutdown=3,
    )


def settle() -> None:
    """Call it once all is loaded. A full garbage collection that walks it all stalls every request."""
    gc.freeze()
    gc.enable()
