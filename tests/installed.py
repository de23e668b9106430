"""Install from a wheel and from a git URL, outside the checkout, and use what was installed.

python -m pytest tests/installed.py

It builds the last commit and starts two full-size labs, so it is run by name, before a release.
The dependencies are those already installed here.
"""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.lab import ROOT, free_port, running, wait_for

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]
LETTERS = ROOT / "tests/data/targets/letters.json"


@pytest.fixture(params=["wheel", "git URL"])
def programs(request, tmp_path, monkeypatch):
    """The folder of a new environment's commands."""
    monkeypatch.chdir(tmp_path)
    for name in ("PYTHONPATH", "HOLOLAB_DATA", "DJANGO_SETTINGS_MODULE"):
        monkeypatch.delenv(name, raising=False)
    venv.create(tmp_path / "env")
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    sources = [f"git+{ROOT.as_uri()}", f"git+{ROOT.as_uri()}#subdirectory=client"]
    if request.param == "wheel":
        subprocess.run(["git", "clone", "--quiet", ROOT, "clone"], check=True)
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", "dist", "clone"], check=True)
        subprocess.run([*PIP, "wheel", *OFFLINE, "-w", "dist", "clone/client"], check=True)
        sources = list(Path("dist").glob("*.whl"))
    subprocess.run([tmp_path / "env/bin/python", *PIP[1:], "install", *OFFLINE, *sources], check=True)
    return tmp_path / "env/bin"


def test_the_installed_lab_completes_a_run_in_the_browser_and_hologen_writes_a_phase(programs, new_page):
    subprocess.run([programs / "hologen", "solve", LETTERS, "-o", "phase.png"], check=True)
    with Image.open("phase.png") as phase:
        assert (phase.size, phase.mode) == ((1920, 1080), "L")
    subprocess.run([programs / "hololab-rig", "--help"], check=True)

    port, log = str(free_port()), Path("lab.log")
    with running([programs / "hololab", "lab", "--port", port], log) as lab:
        wait_for(lambda: "/sign-in/" in log.read_text() or lab.poll() is not None, "the sign-in link", 300)
        assert lab.poll() is None, log.read_text()
        page, url = new_page(), f"http://127.0.0.1:{port}"
        page.goto(re.search(r"http\S+/sign-in/\S+", log.read_text())[0])
        page.goto(f"{url}/designs/new?example=letters")
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false", timeout=300_000)
        expect(page.locator(".badge", has_text="Done")).to_be_visible()

        adduser = [programs / "hololab", "adduser", "operator@localhost", "--token"]
        env = os.environ | {
            "HOLOLAB_URL": url,
            "HOLOLAB_TOKEN": subprocess.check_output(adduser, text=True).split()[-1],
        }
        script = "from hololab_client import Lab; print(len(Lab().run(1).stack().images))"
        assert subprocess.check_output([programs / "python", "-c", script], env=env, text=True) == "5\n"
