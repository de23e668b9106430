"""Remakes the manual's pictures in docs/pictures/, each scene in a fresh lab."""

import argparse
import tempfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from tests.pictures.studio import PICTURES, SCENES, Studio


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.pictures", description=__doc__)
    parser.add_argument("scene", nargs="?", choices=SCENES, help="only this one")
    chosen = parser.parse_args().scene
    for scene in [chosen] if chosen else SCENES:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            studio = Studio(scene, Path(folder), stack)
            import_module(f"tests.pictures.scenes.{scene}").play(studio)
        for outdated in set(PICTURES.glob(f"{scene}-*")) - studio.made:
            outdated.unlink()


if __name__ == "__main__":
    main()
