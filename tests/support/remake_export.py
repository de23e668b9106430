"""Export the run of this release's kept data folder, sealed and with a note, for later versions to import.

python -m tests.support.remake_export

As with the data folder, an export that a release has shipped with is never remade.
"""

import shutil
import tempfile
from pathlib import Path

import hologen
from tests.support.archives import EXPORTS
from tests.support.lab import embedded_lab
from tests.support.remake_data_folder import FOLDERS


def main():
    with tempfile.TemporaryDirectory() as name:
        data = shutil.copytree(FOLDERS / hologen.__version__, Path(name, "data"))
        with embedded_lab(data) as lab:
            owner = lab.add_person(email="owner@example.org")
            owner.api("runs/1/notes", {"text": "The first export"})
            owner.api("runs/1/seal", {})
            (EXPORTS / f"{hologen.__version__}.eln").write_bytes(owner.api("runs/1/export.eln"))


if __name__ == "__main__":
    main()
