"""Checks a page with axe-core, which `npm ci` installs."""

from pathlib import Path

import pytest

AXE = Path(__file__).parents[3] / "node_modules" / "axe-core" / "axe.min.js"
CHECK = """async ([within, options]) =>
  (await axe.run(within, {resultTypes: ["violations"], preload: false, ...options})).violations"""


def findings(page, within="html", rules=None, impacts=("minor", "moderate", "serious", "critical")):
    """One line for each violation on the page as it is now."""
    if not AXE.exists():
        pytest.skip("axe-core is missing: install Node.js, then run `npm ci`")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8") + ";null")
    return [
        f"{violation['id']} at {node['target']}: {' '.join(node['failureSummary'].split()[5:45])}"
        for violation in page.evaluate(CHECK, [within, {"runOnly": rules} if rules else {}])
        if violation["impact"] in impacts
        for node in violation["nodes"]
    ]


def serious_findings(page, within="html"):
    return findings(page, within, impacts=("serious", "critical"))
