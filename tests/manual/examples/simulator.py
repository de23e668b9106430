def check(reader):
    assert reader.names["pixels"].shape == (160, 176)
