def prepare(reader):
    reader.instead("(bench), take)", '(bench), take, skip=["twin"])')


def check(reader):
    assert "'round': 3" in reader.printed
