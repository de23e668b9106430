from datetime import timedelta

import pytest
from django.utils import timezone

from hologen.target import Target
from labsite.designs.versions import RECENT_VERSIONS, StaleVersion, create_design, save_version


def spot_at(x_um, name=""):
    return Target.from_rows([(x_um, 50, 0)], name)


def autosave(design, author, count):
    for _ in range(count):
        save_version(design, author, spot_at(design.version_number), design.version_number)


def older_numbers(design):
    return sorted(design.versions.values_list("number", flat=True))[:-RECENT_VERSIONS]


def test_of_two_saves_from_one_version_the_second_is_refused_and_changes_nothing(member):
    design = create_design(member, spot_at(1))
    save_version(design, member, spot_at(2, "First"), base=1)
    with pytest.raises(StaleVersion, match="version 2"):
        save_version(design, member, spot_at(3, "Second"), base=1)
    assert (design.name, design.latest.target, design.versions.count()) == ("First", spot_at(2, "First"), 2)


def test_a_save_that_is_sent_twice_makes_one_version(member):
    design = create_design(member, spot_at(1))
    assert [save_version(design, member, spot_at(2), base=1).number for _ in range(2)] == [2, 2]


def test_old_autosaves_are_thinned_but_every_landmark_stays(member, outsider, hand_rig):
    design = create_design(member, spot_at(0))
    autosave(design, member, 3)
    design.versions.update(created=timezone.now() - timedelta(hours=1))  # 4 is the last before a pause
    autosave(design, member, 3)  # 5 is the first after it, and 7 the last before another author
    autosave(design, outsider, 3)
    save_version(design, outsider, spot_at(-1), 10, "Chosen over version 10")
    autosave(design, outsider, 3)
    run = hand_rig.submit(member)
    run.design_version = design.latest
    run.save()
    autosave(design, outsider, RECENT_VERSIONS + 5)
    assert older_numbers(design) == [1, 4, 5, 7, 10, 11, 14]
