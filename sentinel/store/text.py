"""Text files as people save them: any common encoding, any line ending."""

import codecs
import io
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sentinel.core.errors import InputError

KIB = 1024
MIB = 1024 * KIB
CODE_FENCE = "remove the ``` lines that were copied with the text"

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a spreadsheet or a zip archive; save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Office document; save it as CSV or plain text",
    b"\x1f\x8b": "compressed; unpack it first",
    b"{\\rtf": "rich text; save it as plain text",
}
# Windows-1252 decodes nearly anything, so it would turn these into nonsense without a word.
_NOT_WESTERN = re.compile(
    rb"[^\0-\x7f\x84\x85\x91-\x94\xa0\xab\xbb]{4}"  # Another alphabet: a run of high bytes, other than punctuation.
    rb"|(?=(?:..){0,2}[\x82\x83\x86-\x8c\x98\x9b])(?:[\x81-\x9f][\x40-\xfc]){3}"  # Shift JIS.
    rb"|[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\x8f][\x80-\xbf]"  # UTF-8 that is damaged somewhere else.
    rb"|[\x81\x8d\x8f\x90\x9d]"  # Unassigned.
)
_SAVE_AS_UTF8 = "this is not valid UTF-8, UTF-16 or Windows-1252 text; save the file as UTF-8"


def format_size(size: int) -> str:
    return f"{size // MIB} MiB" if size >= MIB else f"{size // KIB} KiB" if size >= KIB else f"{size} bytes"


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a regular file of at most `limit` bytes."""
    with _opened(path, pipes=False) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(str(path), f"the file is larger than the limit of {format_size(limit)}")
    return data


def read_text(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes, with no byte-order mark and every line ending as LF."""
    source, data = str(path), read_bytes(path, limit)
    text = _unix_lines(_decode(data, _encoding(data[:8], source), source))
    if (nul := text.find("\0")) >= 0:
        cause = "the file holds a NUL byte, so it is damaged or not text"
        raise InputError(source, cause, text.count("\n", 0, nul) + 1)
    # Joining files leaves marks at the start of lines, and on Windows a Ctrl-Z at the end.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


def read_lines(path: Path, line_limit: int) -> Iterator[tuple[int, str]]:
    """Stream a file or pipe of any size as numbered lines. Each ends in LF, but perhaps the last."""
    source = str(path)
    with _opened(path, pipes=True) as file:
        encoding = _encoding(file.peek(8)[:8], source)
        narrow = encoding.startswith("utf-8")
        with io.TextIOWrapper(file, encoding, errors="surrogateescape" if narrow else "replace") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(line_limit + 1), ""), 1):
                if len(line) > line_limit:
                    raise InputError(source, f"the line is longer than the limit of {format_size(line_limit)}", number)
                if narrow and not line.isascii():
                    line = _decode_line(line, source, number)
                yield number, line.lstrip("\ufeff").removesuffix("\x1a")


@contextmanager
def _opened(path: Path, *, pipes: bool) -> Iterator[io.BufferedReader]:
    try:
        # Without O_NONBLOCK, opening a pipe that nobody writes to would wait for ever.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            mode = os.fstat(file.fileno()).st_mode
            if not (stat.S_ISREG(mode) or (pipes and stat.S_ISFIFO(mode))):
                raise InputError(str(path), "this is a pipe or a device, not a regular file")
            os.set_blocking(file.fileno(), True)
            yield file
    except FileNotFoundError:
        raise InputError(str(path), "no such file") from None
    except IsADirectoryError:
        raise InputError(str(path), "this is a folder, not a file") from None
    except OSError as error:
        raise InputError(str(path), f"can't read the file: {error.strerror}") from None


def _encoding(head: bytes, source: str) -> str:
    for magic, what in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(source, f"the file is {what}")
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if re.match(rb"[^\0]\0[^\0]\0", head):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"\0[^\0]\0[^\0]", head) else "utf-8"


def _decode(data: bytes, encoding: str, source: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding == "utf-8" and not _NOT_WESTERN.search(data):
            return data.decode("cp1252")
        before = _unix_lines(error.object[: error.start].decode(encoding, errors="replace"))
        raise InputError(source, _SAVE_AS_UTF8, before.count("\n") + 1) from None


def _decode_line(line: str, source: str, number: int) -> str:
    try:
        return _decode(line.encode(errors="surrogateescape"), "utf-8", source)
    except InputError as error:
        if not line.endswith("\n"):
            return line  # Cut off inside a character: whether a torn line matters is for the caller to say.
        raise InputError(source, error.cause, number) from None


def _unix_lines(text: str) -> str:
    return re.sub(r"\r\r\n|\r\n?", "\n", text)
