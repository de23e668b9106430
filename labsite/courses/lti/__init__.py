"""LTI 1.3: a platform signs students in and gets their marks. Only `tool` and `grades` need the extra."""
