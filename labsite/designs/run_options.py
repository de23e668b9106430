"""What the editor's Options offer. The bounds are the procedures' own."""

from functools import cache
from typing import Any

import hologen
from hologen.hologram import MAX_FRAMES
from hologen.procedures.feedback import FEEDBACK
from hologen.procedures.scan import SCAN
from hologen.training.loading import PARTS

METHOD_WORDS = {
    "network": "least crosstalk (default)",
    "wgs": "weighted Gerchberg–Saxton",
    "gs": "plain Gerchberg–Saxton",
    "sgd": "gradient descent (slow)",
    "superposition": "gratings and lenses",
    "paper": "one pass of a neural network",
}


@cache
def offered() -> dict[str, Any]:
    return {
        "methods": {method: METHOD_WORDS.get(method, "") for method in hologen.METHODS},
        "trained_methods": {part.method for part in PARTS.values()},
        "most_frames": MAX_FRAMES,
        "feedback": FEEDBACK.parameters.model_json_schema()["properties"],
        "scan": SCAN.parameters.model_json_schema()["properties"],
    }
