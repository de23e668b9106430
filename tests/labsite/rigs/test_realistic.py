import pytest

from labsite.bookings import alerts
from labsite.rigs import control
from labsite.rigs.models import Rig
from labsite.rigs.practice import practice_rig
from labsite.serving import embedded, simulation
from tests.support.bookings import call, consequences
from tests.support.people import signed_in


@pytest.fixture
def workers(db, monkeypatch):
    """The names of the rigs whose workers run, after the lab has looked once more."""
    running = set()

    class Worker:
        def __init__(self, rig, rig_file, url):
            self.name = rig.name
            assert self.name not in running
            running.add(self.name)

        def end(self):
            running.remove(self.name)

    monkeypatch.setattr(simulation, "SimulatedWorker", Worker)
    on_demand = simulation.OnDemand(None, "")
    return lambda: on_demand.follow() or running


def test_the_lab_runs_the_simulated_rigs_that_are_wanted_and_no_others(workers, operator):
    own = embedded.simulated_rig()
    assert workers() == set()
    first, again = (call(operator, "post", "rigs/realistic").json() for _ in range(2))
    assert first["id"] == again["id"] != own.pk == embedded.simulated_rig().pk
    assert workers() == {"Realistic bench"}
    practice_rig()
    call(operator, "delete", "rigs/realistic")
    assert workers() == {"Practice bench"}
    assert "start it again" in call(operator, "get", f"rigs/{first['id']}").json()["obstacle"]
    assert call(operator, "post", "rigs/realistic").json()["id"] == first["id"]
    assert workers() == {"Practice bench", "Realistic bench"}


def test_the_rigs_page_offers_an_operator_the_next_step_and_marks_the_bench_as_simulated(
    db, operator, member
):
    assert "Start the realistic bench" in signed_in(operator).get("/rigs").text
    call(operator, "post", "rigs/realistic")
    assert "Stop the realistic bench" in signed_in(operator).get("/rigs").text
    seen = signed_in(member).get("/rigs").text
    assert "Realistic bench" in seen
    assert ">Simulated<" in seen
    assert "rigs/realistic" not in seen


@pytest.mark.parametrize("name", ["Realistic bench", "realistic Bench"])
def test_a_rig_of_the_lab_s_own_with_the_same_name_is_left_alone(db, operator, name):
    own, _ = control.add_rig(operator, name)
    assert call(operator, "post", "rigs/realistic").json()["name"] == "Realistic bench 2"
    assert not Rig.objects.get(pk=own.pk).simulated


def test_stopping_it_first_names_the_runs_that_would_fail(hand_rig, operator, member):
    Rig.objects.update(realistic=True)
    run = hand_rig.submit(member)
    assert consequences(operator, "delete", "rigs/realistic") == [
        f"{run} of {member} fails if it still needs the rig."
    ]
    assert not Rig.objects.get().switched_off


def test_operators_are_not_warned_that_a_stopped_bench_is_offline(hand_rig, operator, settings):
    settings.LOW_DISK_GB = 0
    Rig.objects.update(realistic=True, connected=False)
    assert len(list(alerts.present(set()))) == 1
    call(operator, "delete", "rigs/realistic")
    assert list(alerts.present(set())) == []
