def prepare(reader):
    reader.own_lab()
    reader.excuse("python -m hardware run", "It goes on. The tutorial's scene in tests/pictures runs it")


def check(reader):
    assert (reader.folder / "first-backup" / "backup.json").is_file()
