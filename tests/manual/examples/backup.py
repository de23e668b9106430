def prepare(reader):
    reader.own_lab("/var/lib/hololab-new")
    reader.own_lab("/var/lib/hololab")
    reader.excuse("/backups/move", "It needs PostgreSQL. test_backup.py moves a lab there")


def check(reader):
    assert (reader.folder / "backups" / "2027-03-01" / "backup.json").exists()
