"""A rig in the test database, answered by the simulator in this process one step at a time."""

from dataclasses import dataclass

import pytest
from django.core.cache import cache

from hardware import messages
from hardware.rigfile import SMALL
from hardware.simulator.bench import SimulatedBench
from hologen.procedures.options import Options
from labsite.designs.versions import create_design
from labsite.rigs.control import issue_token
from labsite.rigs.models import Rig
from labsite.rigs.practice import practice_rig
from labsite.runs.lifecycle import states, steps
from labsite.runs.lifecycle.leases import work_on
from labsite.runs.lifecycle.submit import submit
from labsite.runs.models import State
from labsite.runs.rig_link.dispatcher import Dispatcher
from labsite.serving import embedded
from tests.support.lab import TARGET

WORK = {"solve": (State.SOLVING, steps.take_step), "analyse": (State.ANALYSING, steps.analyse)}


@dataclass
class HandRig:
    """Plays the worker and Celery, one step at a time, so that a test can interfere between any two."""

    rig: Rig
    bench: SimulatedBench
    dispatcher: Dispatcher | None = None

    def connect(self, **changes):
        hello = messages.Hello(software="test", description=self.bench.description.model_copy(update=changes))
        self.dispatcher = Dispatcher(self.rig.token_digest, hello, Rig.objects.get(pk=self.rig.pk).epoch)
        self.report()

    def report(self, **status):
        self.dispatcher.record(messages.Status(**status))
        self.rig.refresh_from_db()

    def submit(self, user, target=TARGET, booking=None, **options):
        version, options = create_design(user, target).latest, Options(**{"method": "wgs", **options})
        return submit(user, self.rig, version, options, booking=booking)

    def work(self, run):
        """Do what Celery would, until the run needs the rig or has ended."""
        run.refresh_from_db()
        while job := states.JOBS.get(run.state):
            work_on(run, *WORK[job])
            run.refresh_from_db()
        return run

    def commands(self):
        """What the site sends at its next review, the heartbeat aside."""
        return self.dispatcher.review(heard=True)[1:]

    def frames(self, command):
        for index, capture in enumerate(command.captures):
            fields = dict(capture)
            pixels = self.bench.capture(command.patterns[fields.pop("pattern")], **fields)
            readback = {"z_um": capture.z_um, "exposure_ms": capture.exposure_ms}
            yield messages.Frame(id=command.id, index=index, pixels=pixels, **readback)

    def answer(self, command):
        """Carry it out, and then the lists that the site sends meanwhile."""
        waiting = [command]
        for command in waiting:
            for message in (*self.frames(command), messages.Done(id=command.id)):
                waiting += self.dispatcher.hear(message)

    def finish(self, run):
        while not self.work(run).finished:
            (command,) = self.commands()
            self.answer(command)
        return run


def by_hand(rig):
    hand = HandRig(rig, SimulatedBench.from_file(SMALL))
    issue_token(rig)
    hand.connect()
    return hand


@pytest.fixture
def patient_site(monkeypatch):
    """A rig that is stepped by hand sends no heartbeats, and must stay online however slow the machine is."""
    monkeypatch.setattr("labsite.rigs.models.SILENCE_S", 3600)


@pytest.fixture
def hand_rig(transactional_db, patient_site):
    """The small simulated bench: online, open to everyone and calibrated."""
    cache.clear()
    return by_hand(embedded.simulated_rig())


@pytest.fixture
def practice_hand_rig(transactional_db, patient_site):
    """The same for the courses' rig."""
    return by_hand(practice_rig())
