"""Calibrations from other programs, judged by the simulator's truth. slmsuite writes its files itself."""

import io
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import h5py
import numpy as np
import pytest

from hardware.rigfile import SMALL
from hardware.simulator.bench import SimulatedBench
from hardware.simulator.calibration import uncalibrated
from hologen.cli import main
from hologen.errors import InputError
from hologen.files import Reading, read_beam
from hologen.procedures import Setup, read_calibration
from hologen.procedures.bench.patterns import Pattern
from hologen.procedures.bench.properties import Levels
from hologen.procedures.calibrations import vendor
from hologen.solving import solve
from tests.support.lab import ROOT
from tests.support.optics.benches import small_rig
from tests.support.optics.emulators import need
from tests.support.optics.rehearsal import as_shipped, lattice

ABERRATION = {5: 0.7, 6: -0.9, 7: -0.3, 8: 0.6, 11: 0.3}
FLAT = np.zeros((128, 128), np.uint8)


def bench_with(**faults):
    """No fault but an aberration, and a Gaussian beam off the middle."""
    beam = {"beam_radius": 0.8, "beam_centre": (0.15, -0.08)}
    return SimulatedBench.from_file(SMALL, ideal=True, aberration_rad=ABERRATION, **beam, **faults)


BENCH = bench_with()
TRUTH, BARE = BENCH.truth, uncalibrated(BENCH)
TURNS = 1.1 * (np.arange(256) / 255) ** 1.3


def using(*calibrations, setup=BARE):
    return Setup(
        setup.bench, [*setup.calibrations.values(), *(read_calibration(c.to_bytes()) for c in calibrations)]
    )


def strehl(setup, truth=TRUTH, sent=lambda frame: frame):
    frame = setup.shown(Pattern(x_um=120, y_um=-90).levels(setup.optics))
    return truth.focus(sent(frame), 120, -90, 0).strehl


def beam_error(beam):
    return np.sqrt(
        np.mean((beam / np.sqrt(np.mean(beam**2)) - TRUTH.beam / np.sqrt(np.mean(TRUTH.beam**2))) ** 2)
    )


def npy(array):
    np.save(data := io.BytesIO(), array)
    return data.getvalue()


def table(array):
    np.savetxt(data := io.BytesIO(), array, "%.6g", ",")
    return data.getvalue()


def h5(fill):
    with h5py.File(data := io.BytesIO(), "w") as file:
        fill(file)
    return data.getvalue()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    need("slmsuite")
    folder = tmp_path_factory.mktemp("slmsuite")
    np.savez(folder / "bench.npz", beam=TRUTH.beam, aberration_rad=TRUTH.aberration_rad, turns=TURNS)
    command = [sys.executable, "-m", "tests.support.slmsuite_files", folder]
    subprocess.run(command, check=True, cwd=ROOT, env=os.environ | {"MPLBACKEND": "agg"})
    return {path.stem.partition("_")[0]: path for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["raw", "slm", "system"])
@pytest.mark.slow
def test_slmsuites_wavefront_calibration_sharpens_the_spots_and_gives_the_beam(saved, name):
    setup = using(*vendor.read_slmsuite(saved[name].read_bytes(), BARE).value)
    assert strehl(BARE) < 0.65
    assert strehl(setup) > 0.95
    assert beam_error(setup.beam) < 0.1 < beam_error(setup.beam[::-1])


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.slow
def test_the_slm_gets_the_grey_levels_that_slmsuite_itself_sends_for_a_flat_phase(saved, invert):
    bare = uncalibrated(SimulatedBench(small_rig(slm={"invert": invert})))
    frame = using(*vendor.read_slmsuite(saved["slm"].read_bytes(), bare).value, setup=bare).shown(FLAT)
    assert set(((~frame if invert else frame) - np.load(saved["display"])).flat) <= {255, 0, 1}


@pytest.mark.slow
def test_slmsuites_gamma_becomes_the_look_up_table(saved):
    (levels,) = vendor.read_slmsuite(saved["pixel"].read_bytes(), BARE).value
    assert abs((TURNS[list(levels.table)] - np.arange(256) / 256 + 0.5) % 1 - 0.5).max() < 0.02


@pytest.mark.slow
def test_what_is_left_out_of_slmsuites_file_is_named(saved):
    assert all(part.used_as for part in vendor.read_slmsuite(saved["raw"].read_bytes(), BARE).columns)
    assert (
        'Left out "Fourier calibration".'
        in vendor.read_slmsuite(saved["system"].read_bytes(), BARE).in_words()
    )


@pytest.mark.parametrize(
    ("name", "optics", "cause"),
    [
        ("fourier", {}, "no wavefront.*camera's mapping"),
        ("hologram", {}, "no wavefront"),
        ("raw", {"width": 120}, "128 × 128 pixels, but this one has 120 × 128"),
        ("slm", {"height": 64}, "never resized"),
        ("pixel", {"wavelength_nm": 1064}, "made at 532 nm"),
    ],
)
@pytest.mark.slow
def test_a_file_of_slmsuite_that_is_not_for_this_rig_is_refused(saved, name, optics, cause):
    with pytest.raises(InputError, match=cause):
        vendor.read_slmsuite(saved[name].read_bytes(), uncalibrated(SimulatedBench(small_rig(optics=optics))))


@pytest.mark.slow
def test_the_command_line_takes_its_beam_from_slmsuites_file(saved):
    assert beam_error(read_beam(saved["raw"], BARE.optics)) < 0.1


def virtual(file, path):
    layout = h5py.VirtualLayout((128, 128), float)
    layout[:] = h5py.VirtualSource(path, "phase", (128, 128))
    file.create_virtual_dataset("phase", layout)


@pytest.mark.parametrize(
    ("fill", "cause"),
    [
        (lambda file, path: file.update(phase=h5py.ExternalLink(path, "phase")), "is a link"),
        (lambda file, path: file.create_dataset("phase", (8,), "u1", external=[(path, 0, 8)]), "is a link"),
        (virtual, "is a link"),
        (lambda file, _: file.update(circle=file["/"]), "more than 2,000 entries"),
        (
            lambda file, _: file.create_dataset("phase", (10**5, 10**5), float, chunks=True),
            "more than 256 MB",
        ),
    ],
    ids=["link", "external storage", "virtual", "circle", "huge"],
)
def test_an_h5_file_is_read_only_within_itself_and_its_limits(tmp_path, fill, cause):
    (other := tmp_path / "other.h5").write_bytes(h5(lambda file: file.update(phase=np.ones((128, 128)))))
    with pytest.raises(InputError, match=cause):
        vendor.read_slmsuite(h5(lambda file: fill(file, str(other))), BARE)


def test_a_correction_in_radians_cancels_the_aberration():
    assert strehl(using(vendor.read_correction(npy(-TRUTH.aberration_rad), BARE).value)) > 0.99


@pytest.mark.parametrize("invert", [False, True])
def test_a_makers_grey_levels_flatten_an_slm_whose_phase_falls(invert):
    truth = bench_with(phase_falls=True).truth
    setup = Setup(BARE.bench.model_copy(update={"invert": invert}))
    setup = setup if invert else setup.including(Levels(table=range(255, -1, -1)))
    greys = np.rint(truth.aberration_rad * 128 / np.pi).astype(int) % 256
    setup = setup.including(vendor.read_correction(npy(greys), setup).value)
    assert strehl(setup, truth, lambda frame: ~frame if invert else frame) > 0.99


INTENSITY = (TRUTH.beam / TRUTH.beam.max()) ** 2


@pytest.mark.parametrize(
    ("data", "holds", "said"),
    [
        (cv2.imencode(".png", np.rint(INTENSITY * 4095).astype(np.uint16))[1].tobytes(), None, "intensity"),
        (table(INTENSITY), None, "intensity"),
        (table(TRUTH.beam), "amplitude", "amplitude"),
        (npy(TRUTH.beam), None, "amplitude"),
        (npy(INTENSITY), "intensity", "intensity"),
    ],
    ids=["picture", "table", "table of amplitudes", "array", "array of intensities"],
)
def test_a_beam_is_read_as_it_says_by_the_upload_and_by_the_command_line(tmp_path, data, holds, said):
    read = vendor.read_beam(data, BARE, holds)
    assert read.notes[-1].endswith(f"the beam's {said}.")
    assert beam_error(using(read.value).beam) < 1e-3
    (tmp_path / "beam").write_bytes(data)
    assert beam_error(read_beam(tmp_path / "beam", BARE.optics, holds)) < 1e-3


def test_an_uploaded_beam_evens_the_spots_on_the_bench():
    target = lattice(3, 70, [-1500, 1500], (20, 30))
    x_um, y_um, z_um = target.spots.x_um, target.spots.y_um, target.spots.z_um

    def spread(setup):
        levels = solve(target, setup.optics, beam=setup.beam).levels
        powers = TRUTH.spot_powers(setup.shown(levels), x_um, y_um, z_um)
        return powers.std() / powers.mean()

    corrected = using(vendor.read_correction(npy(-TRUTH.aberration_rad), BARE).value)
    assert spread(corrected.including(vendor.read_beam(npy(TRUTH.beam), BARE).value)) < 0.01
    assert spread(corrected) > 0.025


def test_an_upload_never_adds_to_a_measured_wavefront_and_says_what_it_replaces():
    measured = as_shipped().setup
    beam = vendor.read_beam(npy(TRUTH.beam), measured).value
    assert beam_error(measured.including(beam).beam) < 1e-3
    assert np.array_equal(measured.including(beam).shown(FLAT), measured.shown(FLAT))
    correction = vendor.read_correction(npy(-TRUTH.aberration_rad), measured).value
    assert np.array_equal(measured.including(correction).flattening, correction.levels)
    assert "no longer be used" in vendor.with_consequences(Reading([correction]), measured).notes[0]
    assert "replaces" in vendor.with_consequences(Reading([beam]), measured).notes[0]


@pytest.mark.parametrize(
    ("read", "array", "cause"),
    [
        (vendor.read_beam, np.ones((64, 128)), "beam must have.*This one is 128 × 64"),
        (vendor.read_correction, np.ones(5), "never resized"),
        (vendor.read_correction, np.ones((128, 128), complex), "real numbers"),
        (vendor.read_correction, np.indices((128, 128), float)[0], "whole numbers"),
    ],
)
def test_an_array_that_does_not_fit_is_refused(read, array, cause):
    with pytest.raises(InputError, match=cause):
        read(npy(array), BARE)


def test_a_wavefront_that_is_measured_after_an_upload_corrects_only_what_is_left():
    rig = as_shipped()
    half = vendor.read_correction(npy(-rig.bench.truth.aberration_rad / 2), rig.setup).value
    setup = replace(rig, setup=rig.setup.including(half)).after("wavefront").setup
    assert rig.bench.truth.strehl(setup.flattening * np.pi / 128) > 0.97


def test_the_solve_command_says_how_it_read_the_beam(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("beam.csv").write_bytes(table(TRUTH.beam))
    Path("spots.csv").write_text("x_um,y_um,z_um\n50,60,0\n-70,20,0\n")
    Path("optics.json").write_text(BARE.optics.model_dump_json())
    command = "solve spots.csv --optics optics.json --beam beam.csv --beam-holds amplitude -o a.png"
    main(command.split())
    assert "are read as the beam's amplitude" in capsys.readouterr().out
