"""Targets, phases, beams and optics as files."""

from hologen.files.targets import parse_target, read_target

__all__ = ["parse_target", "read_target"]
