from tests.support.phases import grating


def prepare(reader):
    reader.sign_in()
    reader.names["phases"] = [grating(9), grating(19)]
    reader.instead("range(60, 180, 30) for y in range(60, 180, 30)", "(60, 90) for y in (60, 90)")
    reader.instead('"occupied": loaded}', '"occupied": loaded, "dwell_ms": 2, "picture_every": 20}')


def check(reader):
    result = reader.person.api(f"runs/{reader.names['run'].id}/result")
    figures = {figure["key"]: figure["value"] for figure in result["figures"]}
    assert figures["kept_traps"] == reader.names["loaded"].sum()
