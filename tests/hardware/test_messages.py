import json
import struct

import numpy as np
import pytest

from hardware.messages import (
    Capture,
    CaptureList,
    Frame,
    ProtocolError,
    decode_from_rig,
    decode_from_site,
    encode,
)

FRAME = {"type": "frame", "id": "a", "index": 0, "z_um": 0, "exposure_ms": 1}
PIXELS = {"dtype": "uint16", "shape": [2, 2], "offset": 0}


def wire(header, body=b"\0" * 8):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack(">I", len(text)) + text + body


def test_patterns_and_frames_cross_the_wire_unchanged():
    patterns = np.random.default_rng(0).integers(256, size=(3, 5, 7), dtype=np.uint8)
    sent = CaptureList(
        id="a", patterns=[patterns[0].T, *patterns], captures=[Capture(pattern=3, z_um=-1.5, exposure_ms=2)]
    )
    heard = decode_from_site(encode(sent))
    assert heard.captures == sent.captures
    assert [p.tolist() for p in heard.patterns] == [p.tolist() for p in sent.patterns]
    pixels = patterns[0].astype(np.float32) / 3
    assert (decode_from_rig(encode(Frame(**FRAME, pixels=pixels))).pixels == pixels).all()


def test_a_rig_of_another_version_is_told_how_to_upgrade_whatever_else_it_says():
    with pytest.raises(ProtocolError, match=r"protocol 99 .*pip install --upgrade"):
        decode_from_rig(wire({"type": "hello", "protocol": 99, "unheard_of": True}))


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\xff\xff\xff\xff{}",
        wire(b"[" * 100_000),
        wire([1]),
        wire({"type": "stop"}),
        wire(FRAME | {"pixels": PIXELS}, b"short"),
        wire(FRAME | {"pixels": PIXELS | {"shape": [10**8, 10**8]}}),
        wire(FRAME | {"pixels": PIXELS | {"shape": [4]}}),
        wire(FRAME | {"pixels": PIXELS | {"dtype": "object"}}),
        wire(FRAME | {"pixels": PIXELS, "z_um": float("nan")}),
    ],
    ids=range(10),
)
def test_anything_else_is_a_protocol_error(data):
    with pytest.raises(ProtocolError):
        decode_from_rig(data)


def test_a_list_takes_only_eight_bit_patterns_and_captures_that_name_one():
    captures = [Capture(pattern=1, z_um=0, exposure_ms=1)]
    with pytest.raises(ValueError, match="past the 1 sent"):
        CaptureList(id="a", patterns=[np.zeros((2, 2), np.uint8)], captures=captures)
    with pytest.raises(ValueError, match="array of uint8"):
        CaptureList(id="a", patterns=[np.full((2, 2), np.nan)] * 2, captures=captures)
