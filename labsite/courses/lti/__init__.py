"""LTI 1.3: a learning platform signs students in and gets their marks. Only `tool` and `grades` need the extra."""
