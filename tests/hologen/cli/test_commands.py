import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch

import hologen
from hologen.cli import main
from hologen.files import read_phase, read_target
from hologen.planes import spot_fields
from tests.support.files.spot_lists import SAMPLES, THREE_SPOTS, rows_of

OPTICS = hologen.Optics(width=128, height=96)
SOLVE = "solve spots.csv --optics optics.json"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds spots.csv, moved.csv and optics.json."""
    monkeypatch.setenv("PYTHONPATH", str(SAMPLES.parents[2]), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spots.csv").write_bytes((SAMPLES / "excel-german.csv").read_bytes())
    (tmp_path / "moved.csv").write_text("-200,120,-10000,1\n0,-260,0,0.5\n1050,90,10000,2\n")
    (tmp_path / "optics.json").write_text(OPTICS.model_dump_json())

    def run(command):
        try:
            status = main(command.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def powers(phase, spots="spots.csv", beam=None):
    return abs(spot_fields(read_phase(phase, OPTICS), read_target(spots).spots, OPTICS, beam)) ** 2


def test_solve_writes_the_phase_and_prints_its_true_figures(run):
    status, out, _ = run(f"{SOLVE} -o phase.png --planes planes.png")
    printed = dict(line.split(maxsplit=1) for line in out.splitlines())
    made = powers("phase.png")
    assert (status, printed["method"]) == (0, "network")
    assert float(printed["efficiency"]) == pytest.approx(made.sum(), abs=1e-4)
    assert made / made[0] == pytest.approx([1, 0.5, 2], rel=0.03)
    assert cv2.imread("planes.png").any()


def test_solve_gives_the_phase_that_python_gives_for_the_same_options(run):
    beam = np.outer(np.hanning(96), np.hanning(128)).astype(np.float32)
    beam /= beam.max()
    np.save("beam.npy", beam)
    run(f"{SOLVE} --method superposition -o start.bmp")
    run(f"{SOLVE} --method wgs --seed 3 --beam beam.npy --start start.bmp --uniformity 0.9 -o phase.npy")
    start = read_phase("start.bmp", OPTICS)
    expected = hologen.solve(
        read_target("spots.csv"), OPTICS, "wgs", 3, beam=beam, start=start, uniformity=0.9
    )
    np.testing.assert_array_equal(np.load("phase.npy"), expected.levels)


def test_solve_says_when_the_time_ran_out_before_the_uniformity_was_reached(run):
    status, out, _ = run(f"{SOLVE} --method wgs --uniformity 0.99999 --time-budget 1e-6 -o phase.png")
    assert status == 0
    assert "falls short of the 0.99999" in out


def test_solve_says_unasked_when_the_spots_came_out_uneven(run, tmp_path):
    assert "falls short" not in run(f"{SOLVE} -o phase.png")[1]
    (tmp_path / "spots.csv").write_text("300,100,0,1\n-500,250,0,1e-12\n")
    assert "falls short of the 0.99 that network usually reaches" in run(f"{SOLVE} -o phase.png")[1]


def test_solve_warns_of_spots_that_melt_together(run, tmp_path):
    (tmp_path / "spots.csv").write_text("100,0,0\n101,0,0\n")
    status, out, _ = run(f"{SOLVE} -o phase.png")
    assert status == 0
    assert "to be told apart" in out.partition("Warning:")[2]


def test_convert_writes_a_target_file(run, tmp_path):
    assert run("convert spots.csv -o target.json")[0] == 0
    assert rows_of(read_target("target.json")) == THREE_SPOTS
    assert json.loads((tmp_path / "target.json").read_text())["version"] == 1


def test_a_command_says_which_columns_it_used_and_left_out(run, tmp_path):
    (tmp_path / "a.csv").write_text("x,y,z (mm),gain\n1,2,3,4\n")
    assert run("convert a.csv -o target.json")[1].splitlines()[:2] == [
        'a.csv: Read "x" as x in µm; "y" as y in µm; "z (mm)" as z in mm.',
        'a.csv: Left out "gain".',
    ]


def test_convert_shrinks_a_large_picture_when_asked(run):
    cv2.imwrite("large.jpg", np.full((550, 1100), 200, np.uint8))
    assert "Shrunk from 1,100 × 550 to 100 × 50" in run("convert large.jpg --shrink-to 100 -o target.json")[1]
    assert read_target("target.json").planes[0].pictures[0].pixels.shape == (50, 100)


def test_convert_places_a_stack_where_the_options_say(run):
    cv2.imwritemulti("stack.tif", [np.eye(4, dtype=np.uint8)] * 2)
    run("convert stack.tif --spacing-um 300 --pixel-um 10 -o target.json")
    assert [(p.z_um, p.pictures[0].width_um) for p in read_target("target.json").planes] == [
        (-150, 40),
        (150, 40),
    ]


def test_sequence_writes_holograms_from_one_target_to_the_other(run, tmp_path):
    assert run("sequence spots.csv moved.csv --optics optics.json -o move")[0] == 0
    first, *between, last = sorted((tmp_path / "move").iterdir())
    assert between
    assert powers(first).sum() > 0.7
    assert powers(last, "moved.csv").sum() > 0.7


def test_sequence_in_order_pairs_the_rows_of_two_tables_whatever_their_depths(run, tmp_path):
    (tmp_path / "a.csv").write_text("-900,0,-1\n900,300,1\n")
    (tmp_path / "b.csv").write_text("-900,0,1\n900,300,-1\n")
    assert "Wrote 2 frames" in run("sequence a.csv b.csv --in-order --optics optics.json -o move")[1]


def test_train_refuses_to_resume_from_another_programs_checkpoint(run, tmp_path):
    torch.save({"epoch": 3}, tmp_path / "checkpoint.pt")
    assert "is not a checkpoint" in run("train paper -o . --resume")[2]


def test_train_stops_at_its_time_limit_and_resumes(run, tmp_path):
    command = "train paper --epochs 2 --set samples=16 --set width=2 --set validation_samples=2"
    assert "after 1 of 4 steps. Add --resume" in run(f"{command} --time-limit 1e-6")[1]
    assert "after 4 of 4 steps." in run(f"{command} --resume")[1]
    assert "already had 4 steps" in run(f"{command} --resume")[2]
    written = {path.name for path in (tmp_path / "training-paper").iterdir()}
    assert written == {"checkpoint.pt", "weights.safetensors", "curves.png"}


def test_evaluate_remakes_the_table_and_the_figures(run, tmp_path):
    status, out, _ = run("evaluate --volumes 1 --optics optics.json")
    assert status == 0
    assert (tmp_path / "evaluation/table-1.md").read_text(encoding="utf-8") in out
    assert (out.count("| wgs |"), out.count("| paper's network |"), out.count("| a black image |")) == (
        4,
        2,
        4,
    )
    assert "30.35 dB, 0.59, 0.13 s" in out
    figures = {path.stem for path in tmp_path.glob("evaluation/*.png")}
    assert figures == {"figure-4", "figure-5", "figure-6-shallow", "figure-6-reference"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve gone.csv -o phase.png", "gone.csv: No such file"),
        ("solve far.csv -o phase.png --planes planes.png", "outside the field"),
        (f"{SOLVE} -o phase.jpg", "does not end in .png"),
        (f"{SOLVE} -o gone/phase.png", "not a folder"),
        (f"{SOLVE} -o a.png --planes a.png", "named twice"),
        (f"{SOLVE} -o phase.png --method best", "invalid choice"),
        (f"{SOLVE} -o phase.png --time-budget nan", "must be a finite number above 0"),
        (f"{SOLVE} -o phase.png --uniformity 99", "uniformity"),
        (f"{SOLVE} -o phase.png --seed -1", "seed"),
        (f"{SOLVE} -o phase.png --beam spots.csv", "is never resized. This one is 4 × 3"),
        (f"{SOLVE} -o phase.png --fast", "unrecognized"),
        ("solve spots.csv --optics spots.csv -o phase.png", "JSON"),
        ("convert optics.json -o target.json", "optics.json"),
        ("sequence spots.csv far.csv --optics optics.json -o move", "outside the field"),
        ("sequence spots.csv moved.csv -o .", "not empty"),
        ("train paper --set batch=many", "batch"),
        ("train paper --resume", "no checkpoint"),
        ("train paper -o spots.csv/new", "spots.csv is not a folder"),
        ("evaluate -o spots.csv", "spots.csv is not a folder"),
        (f"{SOLVE} -o phase.png --weights gone", "gone: No such file"),
        ("evaluate --weights spots.csv", "does not hold weights"),
        ("evaluate --weights gone", "gone: No such file"),
        ("", "COMMAND"),
    ],
)
def test_bad_input_gives_status_2_one_message_and_no_file(run, tmp_path, command, message):
    (tmp_path / "far.csv").write_text("3100,0,0\n0,0,0\n900,0,0\n")
    before = set(tmp_path.iterdir())
    status, out, err = run(command)
    assert (status, len(err.splitlines()), set(tmp_path.iterdir())) == (2, 1, before)
    assert all(': Read "' in line or line.startswith("optics.json: ") for line in out.splitlines())
    assert message in err


def test_a_damaged_tiff_gets_one_message_and_none_from_its_decoders(run, tmp_path):
    (tmp_path / "a.tif").write_bytes(cv2.imencode(".tif", np.eye(64, dtype=np.uint8))[1][:100])
    command = [sys.executable, "-m", "hologen", "convert", "a.tif", "-o", "a.json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "damaged" in done.stderr


def test_help_loads_no_torch(run):
    command = [sys.executable, "-X", "importtime", "-m", "hologen", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "benchmark" in done.stdout
    assert "| torch" not in " ".join(done.stderr.split())


def test_benchmark_has_options_of_its_own(run):
    status, out, _ = run("benchmark --help")
    assert status == 0
    assert out.startswith("usage: hologen benchmark")
