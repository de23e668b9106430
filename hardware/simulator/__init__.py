"""A simulated bench: a physical model that sees only the 8-bit frame and the stage position."""
