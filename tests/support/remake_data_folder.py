"""Make a small data folder with one finished run, for later versions to migrate.

python -m tests.support.remake_data_folder

A folder that a release has shipped with is never remade: the next release adds its own beside it.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import hologen
from tests.support.lab import ROOT, TARGET_FILE, embedded_lab

FOLDERS = ROOT / "tests" / "data" / "lab"
FORGET_SECRETS = """
    DELETE FROM accounts_token;
    DELETE FROM accounts_signinlink;
    DELETE FROM django_session;
    UPDATE accounts_user SET password = '!';
    UPDATE accounts_user SET email = 'owner@example.org' WHERE role = 'member';
    UPDATE rigs_rig SET token_digest = '';
"""


def main():
    kept = FOLDERS / hologen.__version__
    with tempfile.TemporaryDirectory() as name:
        with embedded_lab(Path(name)) as lab:
            person = lab.add_person()
            assert person.finished(person.submit(TARGET_FILE))["state"] == "done"
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(lab.data / "files", kept / "files")
        with closing(sqlite3.connect(lab.data / "lab.sqlite3")) as database:
            database.executescript(FORGET_SECRETS)
            # A fresh copy has no free pages, in which deleted rows would linger.
            database.execute("VACUUM INTO ?", [str(kept / "lab.sqlite3")])


if __name__ == "__main__":
    main()
