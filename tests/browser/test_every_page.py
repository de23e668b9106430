"""Every page in the tables of routes, in Chromium: at three widths, in light and dark, with long names.

`PAGES=regex` walks only some paths, and `SCREENSHOTS=folder` keeps pictures of them.
"""

import gc
import os
import re
from itertools import product
from pathlib import Path

import pytest
from django.apps import apps
from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Concat, Left, Replace
from django.http import JsonResponse
from django.test import Client
from django.test.testcases import LiveServerThread

from labsite.accounts.models import User
from tests.support.browser import chromium
from tests.support.lab import ROOT, wait_for
from tests.support.pages.accessibility import findings
from tests.support.pages.legibility import poor_refusals, raw_messages, unreadable
from tests.support.people import signed_in
from tests.support.walk import SIGNED_IN, furnished_world, rows
from tests.test_manual import anchors

SIZES = {390: 844, 1024: 768, 1920: 1080}
# Only these of axe's rules depend on width or colour, so the others are checked once.
RULES_OF_LOOKS = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
LONG_NAME = " Maximiliane Schwarzenberg-Krishnamurthy"
LONG_TITLE = " of the Quantenoptiklabor for three-dimensional photostimulation"
LENGTHENED = {
    "accounts.User.name": LONG_NAME,
    "accounts.Group.name": LONG_TITLE,
    "accounts.Token.name": LONG_TITLE,
    "rigs.Rig.name": LONG_TITLE,
    "designs.Design.name": LONG_TITLE,
    "bookings.Booking.title": LONG_TITLE,
    "courses.Course.name": LONG_TITLE,
    "courses.Assignment.title": LONG_TITLE,
    "courses.Team.name": LONG_NAME,
    "courses.Enrolment.name": LONG_NAME,
    "archive.Collection.name": LONG_TITLE,
    "archive.Entry.name": LONG_TITLE,
    "weights.Weights.name": LONG_TITLE,
}
SETTLED = """() => new Promise((done) =>
  requestAnimationFrame(() => requestIdleCallback(() => done(true), {timeout: 1000})))"""
OPEN_ALL = "(open) => document.querySelectorAll('details:not(.menu)').forEach((each) => (each.open = open))"
INLINE = (
    "() => document.head.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))"
)


def changing_nothing(get_response):
    """Middleware. A form that the lab would take is refused after all."""

    def respond(request):
        if request.method == "GET":
            return get_response(request)
        with transaction.atomic():
            response = get_response(request)
            transaction.set_rollback(True)
        if response.status_code == 422 or response.status_code >= 500:
            return response
        return JsonResponse({"detail": "Nothing is changed here."}, status=409)

    return respond


@pytest.fixture
def site(transactional_db, settings):
    """The pages of the test database, without sockets."""
    settings.SERVESTATIC_USE_FINDERS = True
    usual, settings.MIDDLEWARE = settings.MIDDLEWARE, [*settings.MIDDLEWARE, f"{__name__}.changing_nothing"]
    server = LiveServerThread("127.0.0.1", lambda application: application)
    server.daemon = True
    server.start()
    server.is_ready.wait()
    settings.MIDDLEWARE = usual
    yield f"http://127.0.0.1:{server.port}"
    server.terminate()
    gc.collect()


def lengthen_names():
    for place, more in LENGTHENED.items():
        label, _, name = place.rpartition(".")
        model = apps.get_model(label)
        longest = model._meta.get_field(name).max_length or 200
        model._base_manager.update(**{name: Left(Concat(F(name), Value(more)), longest)})
    User.objects.update(
        email=Replace("email", Value("@"), Value(".schwarzenberg@physik.uni-hintertupfingen."))
    )


def distinct_pages(world):
    """Path and session of the fullest page for each set of templates."""
    clients = {"visitor": Client(), **{name: signed_in(getattr(world, name)) for name in SIGNED_IN}}
    wanted = [(path, route) for method, path, route in rows(world) if method == "GET"]
    lengthen_names()
    pages = {}
    for path, route in wanted:
        if not re.search(os.environ.get("PAGES", ""), path) or path.startswith("/api/"):
            continue
        for name in sorted(route.admits & ({"visitor"} if "visitor" in route.admits else SIGNED_IN)):
            with transaction.atomic():
                response = clients[name].get(path)
                transaction.set_rollback(True)
            shown = response.status_code == 200 and response["Content-Type"].startswith("text/html")
            if shown and not response.streaming and "Content-Disposition" not in response:
                templates = frozenset(template.name for template in response.templates)
                page = len(response.content), path, name, clients[name].session.session_key
                pages[templates] = max(page, pages.get(templates, page))
    return [page[1:] for page in pages.values()]


def dead_help(page):
    address = page.evaluate("document.querySelector('a[rel=help]')?.getAttribute('href')")
    if address is None:  # The projector and a frame in another platform have no masthead.
        return []
    name, _, anchor = address.removeprefix("/manual/").partition("#")
    source = ROOT / "docs" / f"{name.rstrip('/')}.md"
    return [] if source.exists() and anchor in {"", *anchors(source)} else [f"Help leads nowhere: {address}"]


def faults_of(page, picture):
    """Each fault, with where it was first seen."""
    faults = dict.fromkeys(dead_help(page), "")
    looks = list(product(SIZES, ("light", "dark")))
    if picture:
        for width, scheme in [(390, "light"), (1024, "light"), (1920, "dark")]:
            look(page, width, scheme)
            page.screenshot(path=f"{picture}-{width}.png", full_page=True)
    page.evaluate(OPEN_ALL, True)
    for width, scheme in looks:
        look(page, width, scheme)
        seen = unreadable(page)
        if (width, scheme) == looks[-1]:
            seen += findings(page) + raw_messages(page) + poor_refusals(page)
        elif (width, scheme) == looks[0]:
            seen += findings(page, rules=RULES_OF_LOOKS)
        faults = dict.fromkeys(seen, f" ({width} px, {scheme})") | faults
    return [fault + where for fault, where in faults.items()]


def look(page, width, scheme):
    page.set_viewport_size({"width": width, "height": SIZES[width]})
    page.emulate_media(color_scheme=scheme)
    page.evaluate(SETTLED)


# Django's test server leaves a static file open when the browser moves on in mid-download.
@pytest.mark.filterwarnings("ignore:unclosed file:ResourceWarning")
def test_every_page_can_be_read_and_used_and_keeps_the_policy(hand_rig, site):
    pages, faults, loading = distinct_pages(furnished_world(hand_rig)), [], set()
    assert len(pages) > 50 or "PAGES" in os.environ
    folder = os.environ.get("SCREENSHOTS")
    with chromium() as browser:
        page = browser.new_page(reduced_motion="reduce")
        page.set_default_timeout(120_000)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        page.on("response", lambda got: got.status >= 500 and faults.append(f"{got.url}: {got.status}"))
        page.on("request", lambda request: loading.add(request))
        for event in ("requestfinished", "requestfailed"):
            page.on(event, lambda request: loading.discard(request))
        for path, person, session in pages:
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": site}])
            page.goto("about:blank")
            loading.clear()
            page.goto(site + path)
            # Charts fetch their library and their data once the page has loaded.
            wait_for(lambda: page.evaluate(SETTLED) and not loading, f"{path} to load")
            picture = folder and Path(folder, re.sub(r"\W+", "-", f"{path[1:40] or 'home'}-{person}"))
            faults += [f"{path} as {person}: {fault}" for fault in faults_of(page, picture)]
        assert not faults, "\n".join(["", *faults])
        page.evaluate(INLINE)
        assert page.evaluate("() => window.ran") is None
        wait_for(lambda: page.evaluate("() => true") and faults, "the policy's refusal to be heard")
