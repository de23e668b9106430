"""The manual, which Sphinx builds from the Markdown files when it is first asked for."""
