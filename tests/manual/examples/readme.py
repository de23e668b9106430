from tests.support.lab import ROOT


def prepare(reader):
    reader.write("tests/data/targets/letters.json", ROOT / "tests/data/targets/letters.json")
    reader.excuse(".venv\\Scripts", "It is for Windows")


def check(reader):
    assert (reader.folder / "phase.png").stat().st_size > 100_000
