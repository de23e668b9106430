from hardware.rigfile import read_rig_file


def prepare(reader):
    reader.excuse("hololab-rig check", "It needs the example's devices. The operator's tutorial runs it")
    reader.excuse("The bench is ready", "It is what those devices would answer")


def check(reader):
    assert not read_rig_file(reader.folder / "rig.toml").can_harm_camera
