"""One contract for each kind of device, on the simulator and on every driver."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack

import cv2
import numpy as np
import pytest

from hardware.drivers import DRIVERS
from hardware.errors import DeviceError, DisplayError, RigFileError
from hardware.messages import Window
from tests.support.files.spot_lists import DATA
from tests.support.lab import wait_for
from tests.support.optics import emulators
from tests.support.optics.benches import recorded, small_rig
from tests.support.optics.emulators import basler, hosted, micromanager, need, virtual_screen, window_slm

WIDTH, HEIGHT = 131, 70  # odd, so that rows are not aligned
RNG = np.random.default_rng(4)
PICTURE = RNG.integers(256, size=(96, 128), dtype=np.uint8)
SLMSUITE = {"driver": "slmsuite", "device": "simulated.SimulatedSLM", "resolution": [WIDTH, HEIGHT]}


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(pool, stack):
    def connect(kind, table, **env):
        tables = {kind: table, "optics": {"width": WIDTH, "height": HEIGHT}}
        rig = small_rig(**(tables if table["driver"] == "simulated" else recorded(**tables)))
        return stack.enter_context(hosted(pool, rig, kind, PYLON_CAMEMU="1", **env))

    return connect


@pytest.fixture
def screen(tmp_path, stack):
    return stack.enter_context(virtual_screen(tmp_path, WIDTH, HEIGHT))


@pytest.fixture
def zaber(stack):
    return stack.enter_context(emulators.scripted_zaber())


def video(folder, frames):
    writer = cv2.VideoWriter(str(folder / "video.avi"), cv2.VideoWriter.fourcc(*"FFV1"), 30, (128, 96), False)
    for frame in frames:
        writer.write(frame)
    writer.release()
    return {"driver": "opencv", "backend": "file", "source": folder / "video.avi", "exposure_ms": [10, 10]}


@pytest.mark.parametrize("driver", DRIVERS["slm"])
def test_an_slm_shows_every_level_of_every_pixel_exactly(driver, connect, request):
    if driver == "window":
        screen = request.getfixturevalue("screen")
        slm, shown = connect("slm", window_slm(), DISPLAY=screen.display), screen.pixels
    elif driver == "slmsuite":
        need("slmsuite")
        slm, shown = connect("slm", SLMSUITE), lambda: slm("device.display")
    else:
        slm, shown = connect("slm", {"driver": driver}), lambda: slm("_table.levels")
    for levels in RNG.integers(256, size=(3, HEIGHT, WIDTH), dtype=np.uint8):
        slm("show", levels)
        slm("verify")
        wait_for(lambda levels=levels: (shown() == levels).all(), "the frame", 10)


@pytest.mark.parametrize("driver", DRIVERS["stage"])
def test_a_stage_goes_where_it_is_sent_in_micrometres_and_halts(driver, connect, request, tmp_path):
    tables = {
        "micromanager": lambda: micromanager(tmp_path, "Z", assume_homed=True),
        "zaber": lambda: request.getfixturevalue("zaber").table,
        "none": lambda: {"driver": "none", "travel_um": [0, 0]},
    }
    stage = connect("stage", tables.get(driver, lambda: {"driver": driver})())
    assert stage("is_homed")
    for z_um in [0] if driver == "none" else [250, 12.5]:
        stage("move_to", z_um)
        wait_for(lambda: not stage("is_moving"), "the stage", 10)
        assert stage("position_um") == pytest.approx(z_um, abs=0.05)
    stage("move_to", 0)
    stage("halt")
    assert not stage("is_moving")


@pytest.mark.parametrize("driver", DRIVERS["camera"])
def test_a_camera_reads_back_its_exposure_and_gives_windows_of_counts(driver, connect, tmp_path):
    tables = {
        "micromanager": lambda: micromanager(tmp_path, "Camera"),
        "basler": lambda: basler(tmp_path, PICTURE),
        "opencv": lambda: video(tmp_path, [PICTURE]),
        "slmsuite": lambda: need("slmsuite") or {"driver": "tests.support.optics.slmsuite_camera:camera"},
    }
    camera = connect("camera", tables.get(driver, lambda: {"driver": driver})())
    assert camera("set_exposure", 10) == pytest.approx(10)
    camera("flush")
    whole = Window(left=0, top=0, width=camera("width"), height=camera("height"))
    for window in (whole, Window(left=30, top=5, width=11, height=7)):
        pixels = camera("read", window)
        assert (pixels.dtype, pixels.shape) == (np.uint16, (window.height, window.width))
        assert pixels.max() < 2 ** camera("bit_depth")
        if driver in ("basler", "opencv"):
            assert (pixels == PICTURE[window.slices]).all()


def test_a_basler_camera_listens_to_its_line_for_a_sequence_and_to_software_again(connect, tmp_path):
    camera = connect("camera", basler(tmp_path, PICTURE) | {"trigger_line": "Line1"})
    assert camera("arm", 30, 4) is not None
    assert (camera("_camera.TriggerSource.Value"), camera("_camera.MaxNumBuffer.Value")) == ("Line1", 30)
    camera("disarm")
    assert (camera("read", Window(left=0, top=0, width=128, height=96)) == PICTURE).all()


def test_a_micro_manager_camera_buffers_the_frames_of_a_sequence_in_its_trigger_mode(connect, tmp_path):
    # The demo camera has no trigger, so it runs freely, and any property stands for the mode.
    camera = connect(
        "camera", micromanager(tmp_path, "Camera", triggered_when=["Gain", "3"], trigger_delay_ms=2)
    )
    window = Window(left=30, top=5, width=11, height=7)
    assert (camera("arm", 3, 5), camera("core.getProperty", "Camera", "Gain")) == (2, "3")
    assert [camera("collect", window).shape for _ in range(2)] == [(7, 11)] * 2
    camera("disarm")
    assert (camera("core.getProperty", "Camera", "Gain"), camera("read", window).shape) == ("0", (7, 11))


@pytest.mark.parametrize("driver", DRIVERS["shutter"])
def test_a_shutter_reads_back_what_it_was_told(driver, connect, tmp_path):
    table = micromanager(tmp_path, "Shutter") if driver == "micromanager" else {"driver": driver}
    shutter = connect("shutter", table | {"closes_by_itself": False})
    for is_open in (True, True, False, False):
        shutter("set_open", is_open)
        assert shutter("is_open") is is_open


@pytest.mark.parametrize(
    ("table", "size", "words"),
    [
        ({"screen": 1}, (WIDTH, HEIGHT), "There is no screen 1.*0: screen, 131 × 70"),
        ({"allow_main_screen": False}, (WIDTH, HEIGHT), "holds the desktop"),
        ({}, (2 * WIDTH, 2 * HEIGHT), "never scaled"),
    ],
)
def test_the_window_refuses_a_screen_that_is_missing_the_desktop_or_of_another_size(
    connect, tmp_path, table, size, words
):
    with virtual_screen(tmp_path, *size) as screen, pytest.raises(DeviceError, match=words):
        connect("slm", window_slm() | table, DISPLAY=screen.display)


def test_the_window_holds_off_the_screen_saver_and_notices_a_change_of_mode(screen, connect):
    slm = connect("slm", window_slm(), DISPLAY=screen.display)
    assert "timeout:  0" in screen.run("xset", "q")
    screen.change_mode(64)
    with pytest.raises(DisplayError):
        slm("verify")


def test_an_slm_that_is_smaller_than_its_screen_shows_its_frame_unscaled_at_its_offset(pool, tmp_path):
    levels = cv2.imread(str(DATA / "corrections/correction-792x600.png"), cv2.IMREAD_GRAYSCALE)
    table = window_slm() | {"screen_size": [800, 604], "offset_px": [3, 1]}
    rig = small_rig(**recorded(slm=table, optics={"width": 792, "height": 600}))
    expected = np.pad(levels, [(1, 3), (3, 5)])
    with (
        virtual_screen(tmp_path, 800, 604) as screen,
        hosted(pool, rig, "slm", DISPLAY=screen.display) as slm,
    ):
        slm("show", levels)
        slm("verify")
        wait_for(lambda: (screen.pixels() == expected).all(), "the frame", 10)


@pytest.mark.parametrize(
    ("offset", "words"), [({}, "give offset_px"), ({"offset_px": [9, 0]}, "does not fit")]
)
def test_an_slm_needs_a_stated_place_inside_a_larger_screen(connect, offset, words):
    with pytest.raises(RigFileError, match=words):
        connect("slm", window_slm() | {"screen_size": [WIDTH + 8, HEIGHT]} | offset)


def test_a_ten_bit_slm_gets_the_levels_in_its_top_bits(connect):
    need("slmsuite")
    slm = connect("slm", SLMSUITE | {"bitdepth": 10})
    slm("show", np.full((HEIGHT, WIDTH), 128, np.uint8))
    assert (slm("device.display") == 512).all()


def test_a_ten_bit_slm_on_a_screen_gets_its_bits_in_red_green_and_blue(screen, connect):
    slm = connect("slm", window_slm() | {"rgb_bits": [3, 3, 4]}, DISPLAY=screen.display)
    levels = RNG.integers(256, size=(HEIGHT, WIDTH), dtype=np.uint8)
    slm("show", levels)

    def decoded():
        blue, green, red = screen.pixels().astype(int)  # in the order of the X server's memory
        return red // 32 * 128 + green // 32 * 16 + blue // 16

    wait_for(lambda: (decoded() == 4 * levels.astype(int)).all(), "the frame", 10)


@pytest.fixture
def santec(connect):
    need("slmsuite")
    return connect("slm", {"driver": "tests.support.optics.santec:slm"})


def test_a_santec_slm_keeps_its_wavelength_gets_ten_bits_and_a_failed_write_is_an_error(santec):
    levels = RNG.integers(256, size=(HEIGHT, WIDTH), dtype=np.uint8)
    santec("show", levels)
    assert (santec("dll.shown") == 4 * levels.astype(int)).all()
    assert santec("dll.wavelength_nm") == 532
    santec("dll.change", "write_status", -2)
    with pytest.raises(DisplayError, match="SLM_NOT_OPEN_MONITOR"):
        santec("show", levels)


def test_a_santec_slm_notices_that_the_screens_have_changed(santec):
    santec("dll.change", "display", 1)
    with pytest.raises(DisplayError, match="screens have changed"):
        santec("verify")


def test_an_slm_of_another_size_is_refused_and_not_cropped_to(connect):
    need("slmsuite")
    with pytest.raises(DeviceError, match="64 × 64 pixels"):
        connect("slm", SLMSUITE | {"resolution": [64, 64]})


def test_a_stage_that_counts_in_steps_is_sent_steps_and_says_when_it_is_not_homed(zaber, connect):
    stage = connect("stage", zaber.table)
    stage("move_to", 10_000)
    assert "move abs 209974" in zaber.heard
    zaber.warning = "WR"
    assert not stage("is_homed")


def test_a_zaber_stage_that_stalls_says_so_when_it_stops(zaber, connect):
    stage = connect("stage", zaber.table)
    stage("move_to", 100)
    zaber.warning, zaber.busy_until = "FS", 0
    with pytest.raises(DeviceError, match="Stalled"):
        stage("is_moving")


@pytest.mark.parametrize(("device", "can_halt"), [("Z", True), ("Piezo", False)])
def test_a_micro_manager_stage_knows_whether_it_can_be_halted(connect, tmp_path, device, can_halt):
    assert connect("stage", micromanager(tmp_path, device, assume_homed=True))("can_halt") is can_halt


def test_micro_manager_starts_no_stage_for_a_shutter_or_a_camera_and_keeps_its_presets(connect, tmp_path):
    shutter = connect("shutter", micromanager(tmp_path, "Shutter"))
    camera = connect("camera", micromanager(tmp_path, "Camera"))

    def started():
        labels = ("Shutter", "Camera", "DA", "Z", "XY", "Long", "Piezo")
        return {label for label in labels if shutter("core.getDeviceInitializationState", label)}

    assert started() == {"Shutter", "Camera", "DA"}
    assert camera("core.getProperty", "Camera", "Offset") == "7"
    connect("stage", micromanager(tmp_path, "Long", assume_homed=True))
    assert started() == {"Shutter", "Camera", "DA", "XY", "Long"}
    assert "pymmcore_plus" not in sys.modules


def test_a_micro_manager_shutter_closes_during_an_exposure_of_a_camera_of_its_own_adapter(pool, tmp_path):
    rig = small_rig(
        **recorded(camera=micromanager(tmp_path, "Camera"), shutter=micromanager(tmp_path, "Shutter"))
    )
    assert pool.submit(emulators.closes_during_an_exposure, rig).result(60)


def test_micro_manager_never_opens_the_shutter_for_an_exposure_of_its_own(connect, tmp_path):
    assert not connect("camera", micromanager(tmp_path, "Camera"))("core.getAutoShutter")


def test_a_micro_manager_stage_is_homed_only_when_its_property_says_so(connect, tmp_path):
    with pytest.raises(RigFileError, match="homed_when"):
        connect("stage", micromanager(tmp_path, "Z"))
    stage = connect("stage", micromanager(tmp_path, "Z", homed_when=["UseSequences", "Yes"]))
    assert not stage("is_homed")
    stage("core.setProperty", "Z", "UseSequences", "Yes")
    assert stage("is_homed")


def test_a_webcam_drops_its_whole_buffer_on_a_flush(connect, tmp_path):
    camera = connect("camera", video(tmp_path, [np.full((96, 128), n, np.uint8) for n in range(10)]))
    camera("flush")  # frame 0 gave the size; four were buffered and one was being exposed
    assert camera("read", Window(left=0, top=0, width=1, height=1)) == 6


def test_a_basler_camera_gives_twelve_bits_by_default_and_a_wrong_serial_lists_the_right_one(
    connect, tmp_path
):
    table = basler(tmp_path, PICTURE)
    with pytest.raises(DeviceError, match="Found: 0815-0000"):
        connect("camera", table | {"serial": "1"})
    camera = connect("camera", {key: table[key] for key in ("driver", "transport", "serial")})
    assert 255 < camera("read", Window(left=0, top=0, width=1024, height=1024)).max() < 4096


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"driver": "thorlabs"}, "no driver .thorlabs.. Use simulated, micromanager, zaber"),
        ({"driver": "my_lab:Stage"}, "No module named 'my_lab'"),
        ({"driver": "hardware.drivers.absent:NoShutter"}, "lacks a part of hardware.devices.Stage"),
        ({"driver": "simulated", "prot": "COM3"}, "prot is not a known field"),
    ],
)
def test_a_driver_that_cannot_be_built_is_named_with_the_cause(connect, table, words):
    with pytest.raises(RigFileError, match=words):
        connect("stage", table)
