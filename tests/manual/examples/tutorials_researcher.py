"""Its one command starts the lab. tests/pictures/scenes/researcher.py follows the other steps."""
