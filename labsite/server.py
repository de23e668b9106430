"""The web server, with the limits that the rig protocol needs."""

from typing import Any

import uvicorn

from hardware.messages import MAX_MESSAGE_BYTES


def configure(application: Any, host: str, port: int) -> uvicorn.Config:
    return uvicorn.Config(
        application,
        host=host,
        port=port,
        interface="asgi3",
        lifespan="off",
        log_config=None,
        access_log=False,  # Sign-in links are secrets, and they are in the path.
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # Phase patterns and noise do not compress, and trying stalls the loop.
        timeout_graceful_shutdown=3,
    )
