def prepare(reader):
    reader.sign_in()


def check(reader):
    assert reader.names["stack"].images.shape == (2, 160, 176)
