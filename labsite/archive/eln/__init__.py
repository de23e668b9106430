"""Runs as `.eln` archives: a ZIP with one folder, which an RO-Crate describes."""
