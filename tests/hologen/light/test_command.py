import cv2
import numpy as np
import pytest

from hologen import Optics, read_target
from hologen.cli import main
from tests.support.optics.light import judged, scene

OPTICS = Optics(width=160, height=128, focal_length_mm=12)
SCENE = "photo.png --depth-map depth.png --scene-planes 2 --scene-depth-um 1200"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "optics.json").write_text(OPTICS.model_dump_json())
    cv2.imwrite("photo.png", np.dstack([scene(seed, (32, 32)) * 255 for seed in range(3)]).astype(np.uint8))
    cv2.imwrite("depth.png", np.indices((32, 32))[1].astype(np.uint16) * 900)
    return lambda command: (main(command.split()), *capsys.readouterr())


def test_a_photograph_with_a_depth_map_is_written_as_numbered_frames_with_true_figures(run, tmp_path):
    status, out, _ = run(f"solve {SCENE} --optics optics.json --frames 3 --passes 25 -o phase.png")
    frames = [cv2.imread(str(path), 0) for path in sorted(tmp_path.glob("phase*"))]
    assert (status, len(frames)) == (0, 3)
    assert "Wrote phase-1.png and phase-2.png and phase-3.png." in out
    assert run(f"convert {SCENE} --optics optics.json -o scene.json")[0] == 0
    for number, plane in enumerate(read_target("scene.json").planes, 1):
        psnr_db, share = judged(frames, OPTICS, plane.z_um, plane.pictures[0])
        printed = out.split(f"Plane {number}, picture: ")[1].split()
        assert psnr_db > 30
        assert (float(printed[0]), float(printed[2])) == pytest.approx((psnr_db, share), rel=0.04)


def test_one_hologram_for_a_stack_comes_with_the_advice_to_use_more(run):
    assert "Try --frames 4." in run(f"solve {SCENE} --optics optics.json --passes 3 -o phase.png")[1]


def test_too_many_frames_are_refused_before_any_work(run, tmp_path):
    status, _, error = run("solve photo.png --frames 17 -o phase.png")
    assert (status, "between 1 and 16" in error, list(tmp_path.glob("phase*"))) == (2, True, [])
