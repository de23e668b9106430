def prepare(reader):
    reader.own_lab()


def check(reader):
    assert "ada@example.org (member) signs in at " in reader.printed
