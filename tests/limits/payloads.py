"""Inputs of any size `n`, sound in every other way."""

import base64
import io
import json
import struct
import zipfile
import zlib

import numpy as np
import tifffile
from scipy.io import savemat

SPOT = b'{"x_um":1,"y_um":2}'
DARK = b'{"x_um":1,"y_um":2,"width_um":3,"height_um":4}'


def listed(item, n):
    return b"[" + b",".join([item] * n) + b"]"


def plane_with(key, items):
    return b'{"planes":[{"z_um":0,"%b":%b}]}' % (key, items)


def spots(n):
    """In four planes, so that no one plane is past the limit before the whole is."""
    planes = [b'{"z_um":0,"spots":%b}' % listed(SPOT, len(range(k, n, 4))) for k in range(4)]
    return b'{"planes":[%b]}' % b",".join(planes)


def planes(n):
    return b'{"planes":%b}' % listed(b'{"z_um":0}', n)


def dark_regions(n):
    return plane_with(b"dark", listed(DARK, n))


def named(length):
    return as_json(name="a" * length, planes=[])


def nested(depth):
    return b"[" * depth + b"]" * depth


def long_key(size):
    return (b"a." * size)[: size - 3] + b"a=1"


def table(n):
    return b"1.5,2,3\n" * n


def sparse_table(length):
    """Markdown fills each short row up to the header's width."""
    return ("|a" * 3000 + "\n" + "|-" * 3000 + "\na" * length)[:length]


def unknown_fields(n):
    return b'{%b"planes":[]}' % b"".join(b'"%d":0,' % k for k in range(n))


def png(side):
    """A white square. It is packed row by row, so that a huge one needs no memory here."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    packer, row = zlib.compressobj(1), b"\0" + b"\xff" * -(-side // 8)
    rows = b"".join(packer.compress(row) for _ in range(side)) + packer.flush()
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def picture(side):
    return plane_with(b"pictures", b'[{"png":"%b"}]' % base64.b64encode(png(side)))


def pages(n):
    file = io.BytesIO()
    tifffile.imwrite(file, np.ones((n, 8, 8), np.uint8), photometric="minisblack")
    return file.getvalue()


def npy(n):
    file = io.BytesIO()
    np.save(file, np.ones((n, 3), np.uint8))
    return file.getvalue()


def swelling_mat(megabytes):
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(bytes(2**20)) for _ in range(megabytes)) + packer.flush()
    return b"MATLAB 5.0".ljust(124) + b"\0\1IM" + struct.pack("<II", 15, len(packed)) + packed


def hollow_mat(millions):
    """A few hundred bytes that declare a cell array of that size."""
    file = io.BytesIO()
    savemat(file, {"cells": np.ones((1, 1), object)})
    return file.getvalue()[:160] + struct.pack("<II", millions, 10**6) + file.getvalue()[168:]


def wide_table(row_length):
    return b"x,y,z" + b",n" * ((row_length - 5) // 2) + b" " * ((row_length - 5) % 2) + b"\n1,2,3\n"


def padded_table(megabytes):
    """As many cells as a file of its size can hold, in a spot list that is short enough."""
    header, row = wide_table(8191).partition(b"\n")[0] + b"\n", b"1,2,3" + b",77" * 2728 + b"  \n"
    return header + row * (128 * megabytes - 1)


def roster(students):
    return b"\n".join(
        b" ".join(b"s%d@b.org" % k for k in range(start, min(start + 10, students)))
        for start in range(0, students, 10)
    )


def empty_entries(n):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for k in range(n):
            archive.writestr(f"a/{k}", b"")
    return file.getvalue()


def swelling_zip(megabytes):
    """An index that declares that much, in entries of 1 GB at most."""
    sizes = [min(megabytes - start, 1024) << 20 for start in range(0, megabytes, 1024)]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for k, size in enumerate(sizes):
            archive.writestr(f"a/{k}", b"")
            archive.getinfo(f"a/{k}").file_size = size
    return file.getvalue()


def as_json(**fields):
    return json.dumps(fields).encode()
