"""Frames and corrected phases take less room than their files have, and come back byte for byte."""

import hashlib
import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from labsite.archive.models import Entry
from labsite.archive.seals.manifests import named_hashes, stored_files
from labsite.core import storage
from labsite.runs import rounds
from labsite.runs.lifecycle.submit import calibrate
from tests.support.apps.archive import call, stored_at

ROWS, COLUMNS = np.mgrid[:96, :200]
ADDED, TABLE = (ROWS * COLUMNS // 300).astype(np.uint8), (np.arange(256) * 0.8).astype(np.uint8)


@pytest.fixture
def stored(db, settings, tmp_path):
    """The hashes of a phase, and of that phase with a rig's corrections."""
    settings.MEDIA_ROOT = tmp_path
    phase = np.random.default_rng(0).integers(256, size=ADDED.shape, dtype=np.uint8)
    key = rounds.put_levels(phase)
    return key, storage.put_corrected(TABLE[phase + ADDED], key, ADDED, TABLE)


@pytest.mark.parametrize("kind", [np.uint16, np.float32])
def test_a_frame_takes_a_fraction_of_its_size_and_is_read_as_a_plain_tiff(db, kind):
    pixels = np.random.default_rng(1).poisson(16, (91, 201)).astype(kind)
    data = storage.get(key := rounds.put_pixels(pixels, {"z_um": 1}))
    assert (hashlib.sha256(data).hexdigest(), len(data)) == (key, storage.size(key))
    assert np.array_equal(tifffile.imread(io.BytesIO(data)), pixels)
    assert stored_at(key).stat().st_size < 0.3 * pixels.nbytes < 0.3 * len(data)


def test_a_corrected_phase_takes_only_the_room_of_its_corrections(stored):
    phase, frame = (np.array(Image.open(io.BytesIO(storage.get(key)))) for key in stored)
    assert np.array_equal(frame, TABLE[(phase.astype(int) + ADDED) % 256])
    assert stored_at(stored[1]).stat().st_size < 0.2 * frame.size


def test_a_corrected_phase_outlives_its_phase_once_another_owner_has_stored_it(stored):
    key, corrected = stored
    storage.put(data := storage.get(corrected))
    stored_at(key).unlink()
    assert storage.get(corrected) == data


def test_nor_does_it_rest_on_one_of_two_phases_that_give_it(stored):
    key, corrected = stored
    other = rounds.put_levels(rounds.get_levels(key) + 1)
    assert storage.put_corrected(rounds.get_levels(corrected), other, ADDED - 1, TABLE) == corrected
    for each in (key, other):
        stored_at(each).unlink()
    assert storage.is_intact(corrected)


def test_a_file_that_looks_packed_comes_back_as_it_was(stored):
    data = stored_at(stored[1]).read_bytes()
    assert storage.get(storage.put(data)) == data


def test_damage_anywhere_in_a_packed_file_is_named(stored):
    for key in (stored[1], rounds.put_pixels(ADDED.astype(np.uint16), {})):
        whole = (path := stored_at(key)).read_bytes()
        flipped = [whole[:at] + bytes([whole[at] ^ 64]) + whole[at + 1 :] for at in (3, 25, 54, 99, -20)]
        for data in (*flipped, whole[:15], whole[:40], whole[:-9]):
            path.write_bytes(data)
            with pytest.raises(storage.DamagedFile):
                storage.get(key)


def test_a_run_counts_for_the_room_that_it_takes(hand_rig, member):
    run = hand_rig.finish(hand_rig.submit(member))
    own = {key for name, key in stored_files(run).items() if not name.startswith("calibrations/")}
    assert Entry.objects.get().stored_bytes == sum(stored_at(key).stat().st_size for key in own)


def test_a_calibration_keeps_its_frames_and_not_its_patterns(hand_rig, operator, settings):
    run = hand_rig.work(calibrate(operator, hand_rig.rig, "dark", {}))
    scratch = settings.MEDIA_ROOT / "scratch"
    assert list(scratch.glob(f"{run.pk}-*"))
    assert hand_rig.finish(run).state == "done"
    assert not list(scratch.iterdir())
    assert all(map(storage.is_intact, named_hashes()))
    assert len(np.load(io.BytesIO(call(operator, f"GET runs/{run.pk}/dataset/frames.npy").getvalue()))) == 3
    assert call(operator, f"GET runs/{run.pk}/dataset/phases.npy").status_code == 409
