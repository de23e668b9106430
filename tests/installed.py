"""Install from a wheel and from a git URL, outside the checkout, and use what was installed.

python -m pytest tests/installed.py

It builds the last commit and starts a lab from each, so it is run by name, before a release. The dependencies
are those already installed here. To try another Python, give it requirements.txt, hatchling and httpx, and
name it in INSTALLED_PYTHON.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.lab import ROOT, SMALL_BENCH, TARGET_FILE, Person, running, wait_for
from tests.support.processes.ports import free_port

PYTHON = os.environ.get("INSTALLED_PYTHON", sys.executable)
PIP = ["-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


@pytest.fixture(params=["wheel", "git URL"])
def install(request, tmp_path, monkeypatch):
    """Installs the packages in some of the project's folders, and gives a new environment's commands."""
    monkeypatch.chdir(tmp_path)
    for name in ("PYTHONPATH", "HOLOLAB_DATA", "DJANGO_SETTINGS_MODULE"):
        monkeypatch.delenv(name, raising=False)

    def install(*folders):
        subprocess.run([PYTHON, "-m", "venv", "--without-pip", "env"], check=True)
        (packages, *_) = (tmp_path / "env").glob("lib/*/site-packages")
        where = [PYTHON, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]
        (packages / "dependencies.pth").write_bytes(subprocess.check_output(where))
        sources = [f"git+{ROOT.as_uri()}#subdirectory={folder}" for folder in folders]
        if request.param == "wheel":
            subprocess.run(["git", "clone", "--quiet", ROOT, "clone"], check=True)
            clones = [f"clone/{folder}" for folder in folders]
            subprocess.run([PYTHON, *PIP, "wheel", *OFFLINE, "-w", "dist", *clones], check=True)
            sources = list(Path("dist").glob("*.whl"))
        subprocess.run([tmp_path / "env/bin/python", *PIP, "install", *OFFLINE, *sources], check=True)
        return tmp_path / "env/bin"

    return install


def test_the_installed_engine_writes_a_phase_and_checks_a_bench_without_the_site(install):
    programs = install("engine")
    assert not list(programs.parent.glob("lib/*/site-packages/labsite"))
    Path("spots.csv").write_text("x_um,y_um,z_um\n10,20,0\n-30,5,100\n")
    Path("optics.json").write_text('{"width": 96, "height": 64, "focal_length_mm": 4}')
    solve = ["solve", "spots.csv", "-o", "phase.png", "--optics", "optics.json"]
    subprocess.run([programs / "hologen", *solve], check=True)
    with Image.open("phase.png") as phase:
        assert (phase.size, phase.mode) == ((96, 64), "L")
    subprocess.run([programs / "hololab-rig", "check", SMALL_BENCH, "--state", "state"], check=True)


def test_the_installed_lab_completes_a_run_in_the_browser_and_the_client_reads_it(install, new_page):
    programs, port, log = install(".", "client"), str(free_port()), Path("lab.log")
    with running([programs / "hololab", "lab", "--port", port, "--rig", SMALL_BENCH], log) as lab:
        wait_for(lambda: "/sign-in/" in log.read_text() or lab.poll() is not None, "the sign-in link", 300)
        assert lab.poll() is None, log.read_text()
        page, url = new_page(), f"http://127.0.0.1:{port}"
        page.goto(re.search(r"http\S+/sign-in/\S+", log.read_text())[0])
        adduser = [programs / "hololab", "adduser", "operator@localhost", "--token"]
        token = subprocess.check_output(adduser, text=True).split()[-1]
        design = Person(url, "operator@localhost", "", token).api("designs", TARGET_FILE)["id"]
        page.goto(f"{url}/designs/{design}")
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false", timeout=300_000)
        expect(page.locator(".badge", has_text="Done")).to_be_visible()

        page.goto(f"{url}/manual/changelog/")
        expect(page.locator("article h1")).to_contain_text("Changelog")
        page.goto(f"{url}/manual/search/?q=SLM")
        expect(page.locator(".results li").first).to_contain_text("Spatial light modulator")
        assert [file.read_text() for file in Path("data/manual").glob("*/warnings.txt")] == [""]

        env = os.environ | {"HOLOLAB_URL": url, "HOLOLAB_TOKEN": token}
        script = "from hololab_client import Lab; print(len(Lab().run(1).stack().images))"
        assert subprocess.check_output([programs / "python", "-c", script], env=env, text=True) == "2\n"
