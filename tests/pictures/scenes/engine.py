"""Saves the files of the engine's tutorial, runs its Python and its solves, and keeps what they draw."""

import re
from contextlib import chdir
from pathlib import Path

from PIL import Image

import hologen.cli
from tests.support.manual.blocks import PAGES, blocks_of

FILES = {"phase": "part.png", "planes": "planes.png", "ring": "ring-light.png", "hello": "hello-light.png"}


def play(studio):
    names = {}
    with chdir(studio.folder):
        for block in blocks_of(PAGES["tutorials_engine"]):
            if "." in block.label:
                Path(block.label).write_text(block.text)
            elif block.language == "python":
                exec(block.text, names)
            for command in re.findall(r"\$ hologen (solve .*--planes .*)", block.text):
                assert hologen.cli.main(command.split()) == 0
        with Image.open("phase.png") as phase:
            phase.crop((700, 440, 1220, 640)).save("part.png")
        for name, file in FILES.items():
            studio.keep(name, file)
