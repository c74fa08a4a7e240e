"""A generated image whose content is known: two blocks of colour, side by side."""

import base64
import struct
import zlib
from functools import cache

COLOURS = {
    "red": (255, 0, 0),
    "green": (0, 160, 0),
    "blue": (0, 0, 255),
    "yellow": (255, 255, 0),
    "black": (0, 0, 0),
    "orange": (255, 140, 0),
    "purple": (128, 0, 160),
    "white": (255, 255, 255),
}
_SIDE = 224


@cache
def picture(left: str, right: str) -> str:
    """A PNG file, as a data URL."""
    row = b"\0" + bytes(COLOURS[left]) * (_SIDE // 2) + bytes(COLOURS[right]) * (_SIDE // 2)
    chunks = b"IHDR" + struct.pack(">2I5B", _SIDE, _SIDE, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(row * _SIDE), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(framed)).decode()
