"""The lab as processes of its own, and Chromium."""

import os
from contextlib import contextmanager, suppress

from django.conf import settings

from benchmarks.everywhere.features import Feature
from benchmarks.everywhere.timing import LOAD_S
from hardware.messages import SOCKET_PATH
from labsite.rigs.models import Rig
from labsite.runs.models import FINAL, Run, State
from tests.support.browser import chromium
from tests.support.lab import MANAGE, Lab, Person, embedded_lab, running, wait_for

LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart / 1000"


def enter(world, lab):
    token = world.keys("owner", "token")["authorization"].split()[1]
    world.lab, world.person = lab, Person(lab.url, world.owner.email, "", token)


@contextmanager
def serving(world):
    lab = Lab.at(settings.DATA)
    enter(world, lab)

    def answers():
        with suppress(OSError):
            return world.person.api("me")

    with running([*MANAGE, "serve", "--port", lab.port], lab.log, env=lab.env):
        wait_for(answers, "the server")
        yield


@contextmanager
def idle(world):
    """An empty queue, so that a run waits for no other, and a rig that has yet to connect."""
    Run.objects.exclude(state__in=FINAL).update(state=State.CANCELLED, holds_rig_until=None)
    Rig.objects.update(connected=False)
    yield


@contextmanager
def working(world):
    with idle(world), embedded_lab(settings.DATA, rig_file=None) as lab:
        enter(world, lab)
        world.covered.add(f"WS {SOCKET_PATH}")
        yield


@contextmanager
def browsing(world, wanted):
    """Gives the world `page_of(who)`: a tab that keeps the files it has loaded, as anyone's browser does."""
    if not wanted:
        yield
        return
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an idle event loop in this thread.
    with chromium() as browser:
        page = browser.new_page(base_url=world.lab.url, viewport={"width": 1440, "height": 900})

        def page_of(who):
            page.context.clear_cookies()
            for cookie in world.keys(who, "session").values():
                name, value = cookie.split("=")
                page.context.add_cookies([{"name": name, "value": value, "url": world.lab.url}])
            return page

        world.page_of = page_of
        yield


def page_load(name, path, who):
    """From the start of the navigation to the load event."""

    def act(world):
        page = world.page_of(who)
        response = page.goto(path)
        assert response.ok, response.status
        assert not response.request.redirected_from, f"Sent on to {response.url}"
        return float(page.evaluate(LOADED))

    return Feature("browser", name, act, LOAD_S, needs="server")
