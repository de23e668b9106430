"""What a scene has to work with: a lab as `make run` starts it, Chromium, and a place for its pictures."""

import io
from functools import cached_property
from pathlib import Path

from PIL import Image

from tests.support.browser import TIMEOUT_MS, chromium
from tests.support.lab import ROOT, embedded_lab

PICTURES = ROOT / "docs" / "pictures"
SCENES = sorted(file.stem for file in Path(__file__).with_name("scenes").glob("[!_]*.py"))
WINDOW = {"width": 1280, "height": 800}
LARGEST_BYTES = 150_000
RING = "outline: 3px solid #e8590c !important; outline-offset: 3px !important"


class Studio:
    """The lab and the browser start when they are first used."""

    def __init__(self, scene, folder, stack):
        self.scene, self.folder, self.stack, self.made = scene, folder, stack, set()
        self.rig_file = None  # The reference bench. Set it before the lab is used.

    @cached_property
    def lab(self):
        return self.stack.enter_context(embedded_lab(self.folder / "data", self.rig_file))

    @cached_property
    def browser(self):
        return self.stack.enter_context(chromium())

    @cached_property
    def operator(self):
        """The lab's first person, for calls of the API."""
        return self.lab.add_person("operator", "operator@localhost")

    def open(self, person=None, **options):
        """A window in which `person` is signed in, or else the operator by the link that the lab printed."""
        link = (person or self.lab).link
        usual = {"viewport": WINDOW, "base_url": self.lab.url, "reduced_motion": "reduce", "locale": "en-GB"}
        page = self.browser.new_page(**usual | options)
        page.set_default_timeout(3 * TIMEOUT_MS)
        page.goto(link)
        return page

    def shoot(self, name, view, ring=None, **options):
        """A picture of a page's window or of a locator. `ring` is a locator to point out."""
        if ring:
            ring.evaluate("(element, ring) => { element.style.cssText += ring }", RING)
        self.keep(name, view.screenshot(animations="disabled", **options))
        if ring:
            ring.evaluate("({style}) => { style.outline = style.outlineOffset = '' }")

    def keep(self, name, picture):
        """Stores the bytes or the file of any picture as docs/pictures/SCENE-NAME.webp."""
        PICTURES.mkdir(exist_ok=True)
        path = PICTURES / f"{self.scene}-{name}.webp"
        with Image.open(io.BytesIO(picture) if isinstance(picture, bytes) else picture) as opened:
            image = opened.convert("RGB")
        image.thumbnail((1600, 1600), Image.Resampling.LANCZOS)
        # Text is sharpest, and often smallest, without loss. A camera's noise needs the other kind.
        for options in ({"lossless": True}, {"quality": 90}, {"quality": 75}):
            image.save(path, **options)
            if path.stat().st_size <= LARGEST_BYTES / 2:
                break
        assert path.stat().st_size <= LARGEST_BYTES, f"{path.name} is too large. Take a smaller part."
        self.made.add(path)
        print(f"{path.relative_to(ROOT)}: {image.width} × {image.height}, {path.stat().st_size // 1000} kB")
