"""One trainer for both networks: a recipe builds a task, and `train` turns it into a weights file."""
