"""One module for each tutorial. Its `play(studio)` follows the tutorial and takes its pictures."""
