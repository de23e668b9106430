"""The manual as the lab builds and serves it."""

import json
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath
from subprocess import CompletedProcess
from types import SimpleNamespace
from urllib.parse import urldefrag, urljoin

import lxml.html
import pytest

from labsite.manual import building
from labsite.manual.sources import source_files
from tests.support.lab import ROOT
from tests.test_manual import anchors

pytestmark = pytest.mark.django_db
ADDRESSES = {
    ROOT / "README.md": "/manual/readme/",
    ROOT / "CHANGELOG.md": "/manual/changelog/",
    ROOT / "client/README.md": "/manual/client/",
    **{
        page: f"/manual/{page.relative_to(ROOT / 'docs').with_suffix('')}/"
        for page in ROOT.glob("docs/**/*.md")
    },
    ROOT / "docs/index.md": "/manual/",
}


@pytest.mark.slow
def test_the_manual_builds_with_no_warning():
    assert (building.built_manual() / building.WARNINGS).read_text() == ""


@pytest.mark.slow
def test_a_visitor_gets_every_page_with_githubs_anchors_and_no_dead_link(client):
    ids, links = {}, set()
    for source, address in ADDRESSES.items():
        page = lxml.html.fromstring(client.get(address).text)
        ids[address] = set(page.xpath("//@id"))
        assert anchors(source) <= ids[address]
        assert page.xpath("//main//*[@style] | //main//script") == []
        assert page.xpath("//nav[@aria-label='Manual']//a[@aria-current]/@href") == [address]
        links |= {urldefrag(urljoin(address, link)) for link in page.xpath("//main//@href | //main//@src")}
    for address, anchor in links:
        if address in ids:
            assert anchor in {"", *ids[address]}, address
        elif address.startswith("/"):
            assert client.get(address).status_code == 200, address
    (notebook,) = (address for address, _ in links if address.endswith("rearranging.ipynb"))
    assert client.get(notebook).content == (ROOT / "client/notebooks/rearranging.ipynb").read_bytes()


@pytest.mark.slow
def test_only_the_manuals_own_addresses_are_served(client):
    assert client.get("/manual/twin?highlight=rig")["Location"] == "/manual/twin/?highlight=rig"
    for path in (
        "nothing/",
        "_static/../../../secret-key",
        "_static/",
        "warnings.txt",
        "search.sqlite3",
        "api/index.json",
        "%00",
    ):
        assert client.get(f"/manual/{path}").status_code == 404
    etag = client.get("/manual/_images/concepts.svg")["ETag"]
    assert client.get("/manual/_images/concepts.svg", headers={"If-None-Match": etag}).status_code == 304


@pytest.fixture
def builds(settings, tmp_path, monkeypatch):
    """A manual of one page, and the status of each build by a stand-in for Sphinx."""
    settings.ASSETS = settings.DATA = tmp_path
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text("First")
    statuses = []

    def sphinx(command, cwd, **options):
        (cwd / "site").mkdir()
        text = (cwd / "source/index.md").read_text()
        (cwd / "site/index.json").write_text(json.dumps({"title": "Manual", "body": text, "passages": []}))
        statuses.append(int(text == "Broken"))
        return CompletedProcess(command, statuses[-1], b"", b"No such theme")

    monkeypatch.setattr(building.subprocess, "run", sphinx)
    return statuses


def test_readers_who_come_together_share_one_build(builds):
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: building.built_manual(), range(4)))
    assert (len(folders), builds) == (1, [0])


def test_a_changed_page_is_served_at_once_and_no_earlier_or_failed_build_is_left(builds, client, tmp_path):
    assert "First" in client.get("/manual/").text
    (tmp_path / "docs/index.md").write_text("Broken")
    assert client.get("/manual/").status_code == 503
    (tmp_path / "docs/index.md").write_text("The second")
    assert "The second" in client.get("/manual/").text
    assert len(list((tmp_path / "manual").glob("*/"))) == 1


def test_a_failed_build_is_explained_and_is_tried_again_only_after_a_while(
    builds, client, tmp_path, caplog, monkeypatch
):
    (tmp_path / "docs/index.md").write_text("Broken")
    for path in ("", "search/?q=rig", "concepts/"):
        response = client.get(f"/manual/{path}")
        assert (response.status_code, "The manual is not available" in response.text) == (503, True)
    assert (builds, caplog.text.count("No such theme")) == ([1], 1)
    assert client.get("/sign-in").status_code == 200

    later = time.monotonic() + building.RETRY_S
    monkeypatch.setattr(building, "time", SimpleNamespace(monotonic=lambda: later))
    client.get("/manual/")
    assert builds == [1, 1]


def test_a_data_folder_with_no_place_for_the_manual_is_explained(builds, client, tmp_path, caplog):
    (tmp_path / "manual").write_text("A file in the way")
    assert client.get("/manual/").status_code == 503
    assert f"could not be built in {tmp_path / 'manual'}" in caplog.text


def test_the_wheel_and_the_docker_image_have_every_source():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    in_wheel = build["targets"]["wheel"]["force-include"]
    in_image = (ROOT / "deploy/Dockerfile.dockerignore").read_text().split()
    for file in source_files(ROOT):
        path = PurePosixPath(file.relative_to(ROOT))
        (part,) = {*map(str, (path, *path.parents))} & in_wheel.keys()
        assert (in_wheel[part], f"!{part}" in in_image) == (f"labsite/{part}", True)
