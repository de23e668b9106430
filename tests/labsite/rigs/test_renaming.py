import pytest

from labsite.archive.seals import verifying
from labsite.rigs.control import add_rig
from labsite.rigs.models import Rig
from labsite.rigs.practice import practice_rig
from labsite.serving import embedded
from tests.support.bookings import call
from tests.support.files.archives import exported, files_of
from tests.support.people import signed_in


def rename(user, rig, name, **more):
    return call(user, "patch", f"rigs/{rig.pk}", {"name": name, **more})


@pytest.mark.slow
def test_renaming_and_retiring_change_no_report_export_or_seal_of_an_earlier_run(hand_rig, member, operator):
    run = hand_rig.finish(hand_rig.submit(member))
    assert call(member, "post", f"runs/{run.pk}/seal").status_code == 200

    def record():
        files = files_of(exported(member, f"runs/{run.pk}/export.eln"))
        report = signed_in(member).get(f"/runs/{run.pk}/report.html").getvalue()
        return {name: data for name, data in files.items() if "/" in name} | {"report": report}

    before = record()
    assert sum(b"Simulated bench" in data for data in before.values()) >= 2
    assert rename(operator, hand_rig.rig, "  Room\n12 ").json()["name"] == "Room 12"
    assert call(operator, "patch", f"rigs/{hand_rig.rig.pk}", {"retired": True}).json()["retired"]
    assert record() == before
    assert not list(verifying.problems())


@pytest.mark.parametrize(
    ("name", "simulated", "label"),
    [
        ("Simulated bench", True, "Simulated bench"),
        ("Not simulated", True, "Not simulated (simulated)"),
        ("Room 12", False, "Room 12"),
    ],
)
def test_no_name_hides_that_a_rig_is_simulated(name, simulated, label):
    assert Rig(name=name, simulated=simulated).label == label


def test_each_run_keeps_the_name_that_the_rig_had_then(hand_rig, member, operator):
    runs = []
    for name in ("Second", "Third"):
        runs.append(hand_rig.submit(member))
        rename(operator, hand_rig.rig, "A slip")
        rename(operator, hand_rig.rig, name)
    runs.append(hand_rig.submit(member))
    rig = Rig.objects.get()
    assert [rig.name_at(run.pk) for run in runs] == ["Simulated bench", "Second", "Third"]


def test_the_lab_finds_its_own_rigs_again_under_their_new_names(db, operator):
    rename(operator, embedded.simulated_rig(), "Practice bench")
    assert practice_rig().name == "Practice bench 2"
    rename(operator, practice_rig(), "Homework")
    assert [embedded.simulated_rig().name, practice_rig().name] == ["Practice bench", "Homework"]
    assert Rig.objects.count() == 2


@pytest.mark.parametrize(
    ("name", "words"),
    [(" ", "from 1 to 100"), ("x" * 101, "from 1 to 100"), ("a\0", "printable"), ("B", "exists")],
)
def test_a_bad_or_taken_name_is_refused(db, operator, name, words):
    (rig, _), _ = add_rig(operator, "A"), add_rig(operator, "B")
    assert words in rename(operator, rig, name).json()["detail"]
    assert Rig.objects.get(pk=rig.pk).name == "A"


def test_an_old_page_does_not_overwrite_a_newer_name(db, operator):
    rig, _ = add_rig(operator, "A")
    rename(operator, rig, "B")
    assert rename(operator, rig, "C", was={"name": "A"}).status_code == 409


def test_names_that_differ_only_in_capitals_belong_to_one_rig(db, operator):
    first, second = (add_rig(operator, name)[0] for name in ("Große Bank", "Other"))
    refusal = rename(operator, second, "GROSSE BANK")
    assert (refusal.status_code, "“Große Bank” already exists" in refusal.json()["detail"]) == (422, True)
    assert rename(operator, first, "große bank").json()["name"] == "große bank"
