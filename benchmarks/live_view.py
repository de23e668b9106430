"""Frames a second that Chromium draws from the live view, alone and beside a stalled viewer.

python -m benchmarks.live_view [--seconds 10]
"""

import argparse
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from tests.support.browser import chromium
from tests.support.lab import embedded_lab

GOAL = 20
DRAWN = "Number(document.querySelector('#view').dataset.frames ?? 0)"


def rate(page: Page, seconds: float) -> float:
    before, started = page.evaluate(DRAWN), time.perf_counter()
    page.wait_for_timeout(1000 * seconds)
    return (page.evaluate(DRAWN) - before) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    seconds = parser.parse_args().seconds
    with (
        tempfile.TemporaryDirectory() as data,
        embedded_lab(Path(data), rig_file=None) as lab,
        chromium() as browser,
    ):
        person = lab.add_person()
        camera = person.api("rigs/1")["description"]["camera"]
        page = browser.new_page()
        page.goto(person.link)
        page.goto(f"{lab.url}/rigs/1/console")
        page.get_by_role("button", name="Take control").click()
        page.wait_for_function(f"() => {DRAWN} > 5")
        print(
            f"Simulated camera, {camera['width']} × {camera['height']}. The goal is {GOAL} frames a second."
        )
        print(f"Alone:                   {rate(page, seconds):5.1f}")
        with person.socket("rigs/1/console", max_queue=1):
            print(f"Beside a stalled viewer: {rate(page, seconds):5.1f}")


if __name__ == "__main__":
    main()
