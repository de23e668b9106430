"""How soon a report is usable in Chromium, and how much is transferred by then, at 1920 × 1080.

python -m benchmarks.report_page [--loads 5] [TARGET.json ...]
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from tests.support.browser import chromium
from tests.support.lab import ROOT, embedded_lab

GOAL_S, GOAL_MB = 1, 2
TARGETS = [ROOT / f"tests/data/targets/{name}.json" for name in ("letters", "random-200", "random-1000")]
# Usable: every picture is painted and the table of spots is filled.
NOTE_WHEN_USABLE = """
window.usable = new Promise((resolve) => {
  new MutationObserver(() => {
    if (document.querySelector("#pictures[aria-busy=false]") && document.querySelector("#spots td")) {
      resolve(performance.now());
    }
  }).observe(document, {subtree: true, childList: true, attributes: true});
});
"""
# The size as sent, whether or not this load found the file in the cache.
BYTES = """
["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
  .filter((entry) => !entry.name.includes("plotly"))
  .reduce((sum, entry) => sum + entry.encodedBodySize, 0)
"""


def load(page: Page, url: str) -> tuple[float, float]:
    """Seconds and megabytes, with nothing at all in the browser's cache."""
    page.goto("about:blank")
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(url, wait_until="commit")
    return page.evaluate("window.usable") / 1e3, page.evaluate(BYTES) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", type=Path, default=TARGETS)
    parser.add_argument("--loads", type=int, default=5)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as data,
        embedded_lab(Path(data), rig_file=None) as lab,
        chromium() as browser,
    ):
        person = lab.add_person()
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(NOTE_WHEN_USABLE)
        page.goto(person.link)
        print(f"{'target':14}{'first s':>9}{'median s':>10}{'MB':>7}")
        for path in options.targets:
            run = person.finished(person.submit(json.loads(path.read_bytes())))
            if run["error"]:
                raise SystemExit(run["error"])
            seconds, megabytes = zip(
                *(load(page, f"{lab.url}/runs/{run['id']}") for _ in range(options.loads)), strict=True
            )
            print(f"{path.stem:14}{seconds[0]:9.2f}{statistics.median(seconds):10.2f}{max(megabytes):7.2f}")
    print(f"The goal is {GOAL_S} s and {GOAL_MB} MB. Plotly loads when a chart comes near, and is left out.")


if __name__ == "__main__":
    main()
