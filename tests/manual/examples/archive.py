def prepare(reader):
    reader.own_lab()
    reader.excuse("openssl ts", "It needs an authority. test_time_stamps.py runs it against one")
