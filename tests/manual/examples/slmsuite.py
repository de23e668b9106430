"""The examples are judged on slmsuite's own SLM object."""

import warnings

import numpy as np
import pytest


def prepare(reader):
    warnings.simplefilter("ignore")  # slmsuite misses cupy, and divides by zero.
    pytest.importorskip("slmsuite", reason="Install it with: pip install --no-deps slmsuite==0.5.0")


def check(reader):
    """Our hologram on their SLM lights the same places as theirs."""
    names = reader.names
    slm, hologen, optics = names["slm"], names["hologen"], names["optics"]

    def brightest(phase, count):
        light = np.abs(np.fft.fftshift(np.fft.fft2(np.exp(-2j * np.pi * slm.set_phase(phase) / 256)))) ** 2
        return set(light.ravel().argsort()[-count:].tolist())

    assert brightest(names["ours"].levels * (2 * np.pi / 256), 25) == brightest(names["theirs"], 25)
    one = hologen.solve(
        hologen.Target.from_rows([(7 * optics.spot_um[0], -20 * optics.spot_um[1], 0)]), optics
    )
    theirs = names["SpotHologram"](slm.shape, np.array([[128 + 7], [128 - 20]]), basis="knm")
    theirs.optimize("GS", maxiter=2, verbose=False)
    assert brightest(one.levels * (2 * np.pi / 256), 1) == brightest(theirs, 1)
