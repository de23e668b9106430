from tests.support.lab import ROOT


def prepare(reader):
    reader.write("deploy/example.env", ROOT / "deploy" / "example.env")


def check(reader):
    assert (reader.folder / "deploy" / ".env").stat().st_mode & 0o777 == 0o600
