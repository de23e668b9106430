"""The main walk in Firefox, and a platform's frame without cookies. Screenshots go to `tmp_path`."""

import base64
import json
import os
import re
import shutil
from contextlib import suppress

import jwt
import pytest
import requests
from websockets.sync.client import connect

from tests.support.apps.courses import DRAFT
from tests.support.apps.platforms import Canvas
from tests.support.lab import embedded_lab, running, wait_for
from tests.support.processes.ports import free_port
from tests.support.processes.services import listens

PREFERENCES = {
    "network.proxy.type": 0,
    "network.dns.disabled": True,  # No other host can be reached.
    "network.cookie.cookieBehavior": 1,  # A frame of another site gets no cookies, as in Safari.
}
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
SELECT_ALL, ENTER = "\ue009a", "\ue007"
# For each picture of a kind, the number of its pixels that are bright yellow.
COUNT_BRIGHT = """
return [...document.querySelectorAll(`canvas[data-kind=${arguments[0]}]`)].map((canvas) => {
  const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 === 0 && red - data[at + 2] > 60 && data[at + 1] > 120).length;
});
"""


class Firefox:
    """The few calls of WebDriver that the walk needs. Playwright drives only a Firefox of its own."""

    def __init__(self, http, url, program):
        self.http, self.url = http, url
        options = {"binary": program, "args": ["-headless"], "prefs": PREFERENCES}
        wanted = {"moz:firefoxOptions": options, "webSocketUrl": True, "timeouts": {"implicit": 90_000}}
        session = self.call("session", capabilities={"alwaysMatch": wanted})
        self.url, self.socket_url = (
            f"{url}/session/{session['sessionId']}",
            session["capabilities"]["webSocketUrl"],
        )

    def call(self, path, method="POST", **body):
        answer = self.http.request(method, f"{self.url}/{path}", json=body if method == "POST" else None)
        assert answer.ok, answer.text
        return answer.json()["value"]

    def find(self, xpath):
        """It waits for the element."""
        return "element/" + self.call("element", using="xpath", value=xpath)[ELEMENT]

    def click(self, words):
        self.call(self.find(f"(//a|//button)[normalize-space()='{words}' or *='{words}']") + "/click")

    def run(self, script, *arguments):
        return self.call("execute/sync", script=script, args=arguments)

    def screenshot(self, path):
        self.call("frame", id=None)  # It cannot be taken from inside another site's frame.
        path.write_bytes(base64.b64decode(self.call("screenshot", "GET")))


@pytest.fixture(scope="module")
def programs():
    driver, program = shutil.which("geckodriver"), shutil.which("firefox-esr") or shutil.which("firefox")
    if not (driver and program and shutil.which("Xvfb")):
        pytest.skip(
            "It needs conda-forge's geckodriver, and: apt-get install firefox-esr xvfb libgl1 libegl1"
        )
    return driver, program


@pytest.fixture(scope="module")
def display(programs, tmp_path_factory):
    """Even without a window, Firefox has WebGL only where there is an X server."""
    log = tmp_path_factory.mktemp("display") / "log"
    with running(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], log):
        yield ":" + wait_for(lambda: re.search(r"^(\d+)\n", log.read_text(), re.MULTILINE), "Xvfb")[1]


@pytest.fixture
def firefox(programs, display, tmp_path):
    """An error in its console fails the test."""
    port, errors = free_port(), []
    command = [programs[0], "--port", str(port), "--websocket-port", str(free_port())]
    env = os.environ | {"DISPLAY": display}
    with running(command, tmp_path / "geckodriver.log", env=env), requests.Session() as http:
        http.trust_env = False
        wait_for(lambda: listens(port), "geckodriver")
        browser = Firefox(http, f"http://127.0.0.1:{port}", programs[1])
        try:
            with connect(browser.socket_url, proxy=None, max_queue=None, ping_interval=None) as log:
                log.send(json.dumps({"id": 1, "method": "session.subscribe", "params": {"events": ["log"]}}))
                assert json.loads(log.recv(60))["type"] == "success"
                browser.call("window/rect", width=1440, height=1000)
                yield browser
                browser.screenshot(tmp_path / "last.png")
                with suppress(TimeoutError):
                    while entry := json.loads(log.recv(0.5))["params"]:
                        errors += [entry["text"]] if entry["level"] == "error" else []
        finally:
            http.delete(browser.url)
    assert errors == []


@pytest.fixture(scope="module")
def platform(tmp_path_factory):
    with Canvas.registered(tmp_path_factory.mktemp("platform")) as server:
        yield server


@pytest.fixture(scope="module")
def linked_lab(programs, platform, tmp_path_factory):
    env = {"HOLOLAB_LTI": str(platform.config), "no_proxy": "127.0.0.1"}
    with embedded_lab(tmp_path_factory.mktemp("lab"), rig_file=None, **env) as lab:
        yield lab


def test_a_newcomer_edits_the_letters_runs_them_and_reads_the_report(linked_lab, firefox, tmp_path):
    firefox.call("url", url=linked_lab.link)
    firefox.click("I♡STU")
    first_x = firefox.find("//input[@aria-label='Spot 1 x']")
    assert firefox.call(f"{first_x}/property/value", "GET") == "-190"
    for keys in (SELECT_ALL, f"-290{ENTER}"):
        firefox.call(f"{first_x}/value", text=keys)
    firefox.find("//*[@id='depths']/span")  # The 3D view is drawn.
    firefox.screenshot(tmp_path / "1-editor.png")
    firefox.click("Run")

    firefox.find("//*[@id='pictures'][@aria-busy='false']")
    firefox.find("//*[normalize-space()='Simulated rig']")
    target = firefox.run("return fetch('/runs/1/target.json').then((answer) => answer.json())")
    assert target["planes"][0]["spots"][0]["x_um"] == -290
    for kind in ("target", "simulated", "captured"):
        for bright, plane in zip(firefox.run(COUNT_BRIGHT, kind), target["planes"], strict=True):
            assert bright >= len(plane["spots"])
    firefox.screenshot(tmp_path / "2-report.png")
    for chart in ("powers", "crosstalk", "volume"):
        firefox.run("document.getElementById(arguments[0]).scrollIntoView({block: 'center'})", chart)
        firefox.find(f"//*[@id='{chart}']//*[local-name()='svg' or local-name()='canvas']")
        firefox.screenshot(tmp_path / f"3-{chart}.png")


def test_an_instructor_links_an_assignment_and_imports_the_class(linked_lab, platform, firefox, tmp_path):
    teacher = linked_lab.add_person("instructor")
    course = teacher.api("courses", {"name": "Optics"})["id"]
    teacher.api(f"courses/{course}/assignments", DRAFT)
    firefox.call("url", url=teacher.link)
    keys = firefox.run("return fetch('/lti/keys').then((answer) => answer.json())")
    platform.tool_keys = jwt.PyJWKSet.from_dict(keys)
    platform.add("7", "ada@example.edu", name="Ada Lovelace")

    # To the browser, localhost is another site than 127.0.0.1.
    firefox.call("url", url=f"http://localhost:{platform.server_port}/editor?lab={linked_lab.url}")
    editor = firefox.call("window", "GET")
    firefox.call("frame", id=0)
    firefox.find("//h1")
    firefox.screenshot(tmp_path / "1-frame.png")
    firefox.call("frame", id=0)
    firefox.click("Choose the assignment")
    [tab] = wait_for(lambda: set(firefox.call("window/handles", "GET")) - {editor}, "the new tab")
    firefox.call("window", handle=tab)
    firefox.find("//th[.='Five spots']")
    firefox.screenshot(tmp_path / "2-choosing.png")
    firefox.click("Link")
    firefox.find("//*[@data-answer][not(@hidden)]")
    wait_for(lambda: platform.custom, "the frame to post the choice")
    assert (platform.points, platform.new_tab) == (9, True)

    firefox.call("url", url=f"{linked_lab.url}/courses/{course}/people")
    firefox.click("Import its students")
    firefox.find("//dialog[@open][contains(., 'Enrols Ada Lovelace')]")
    firefox.screenshot(tmp_path / "3-importing.png")
    firefox.click("Yes")
    firefox.find("//td[.='ada@example.edu']")
