"""A strict reader for the PNG files that clythc writes: 8 bits a channel, and no filters."""

import struct
import zlib

import numpy as np


def read_png(path):
    data = path.read_bytes()
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    chunks, at = {}, 8
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        end = at + 8 + length
        assert struct.unpack_from(">I", data, end) == (zlib.crc32(data[at + 4 : end]),)
        chunks[kind] = chunks.get(kind, b"") + data[at + 8 : end]
        at = end + 4
    assert list(chunks) == [b"IHDR", b"IDAT", b"IEND"]

    width, height, depth, colour, *methods = struct.unpack(">II5B", chunks[b"IHDR"])
    assert (depth, methods) == (8, [0, 0, 0])
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, -1)
    assert not rows[:, 0].any()
    return rows[:, 1:].reshape(height, width, *{0: (), 2: (3,), 6: (4,)}[colour])
