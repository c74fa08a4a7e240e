"""Text files as people save them: any common encoding, any line ending."""

import codecs
import io
import json
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import cast

from charset_normalizer import from_bytes

from sentinel.core.errors import InputError

KIB = 1024
MIB = 1024 * KIB
CODE_FENCE = "remove the ``` lines that were copied with the text"

_BLOCK = 64 * KIB
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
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
    rb"|\A(?:\xef\xbb\xbf|\xff\xfe|\0*\xfe\xff)"  # A byte-order mark, before text that is damaged.
)
_SAVE_AS_UTF8 = "this is not valid UTF-8, UTF-16 or Windows-1252 text; save the file as UTF-8"
_MARK_BAD_BYTES, _BAD_BYTES = "sentinel.mark", "\udcff"
"""An error handler, and what it puts for bytes that don't decode. Unlike U+FFFD, no valid file can hold that."""
_UNDECODED = re.compile("[\udc80-\udcff]")
codecs.register_error(_MARK_BAD_BYTES, lambda error: (_BAD_BYTES, cast(UnicodeDecodeError, error).end))


def format_size(size: int) -> str:
    return f"{size // MIB} MiB" if size >= MIB else f"{size // KIB} KiB" if size >= KIB else f"{size} bytes"


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a regular file of at most `limit` bytes."""
    with _opened(path, pipes=False) as file:
        # In blocks, since one read reserves all that it asks for, which counts against the monitor's memory.
        data = b"".join(islice(iter(lambda: file.read(_BLOCK), b""), limit // _BLOCK + 1))
    if len(data) > limit:
        raise InputError(str(path), f"the file is larger than the limit of {format_size(limit)}")
    return data


def read_text(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes, with no byte-order mark and every line ending as LF."""
    source, data = str(path), read_bytes(path, limit)
    _refuse_other_formats(data, source)
    text = _unix_lines(_decode(data, source))
    if (nul := text.find("\0")) >= 0:
        cause = "the file holds a NUL byte, so it is damaged, or is UTF-16 with no byte-order mark; save it as UTF-8"
        raise InputError(source, cause, text.count("\n", 0, nul) + 1)
    # Joining files leaves marks at the start of lines, and on Windows a Ctrl-Z at the end.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


def read_lines(
    path: Path, line_limit: int, on_fault: Callable[[InputError], None] | None = None
) -> Iterator[tuple[int, str]]:
    """Stream a JSON log, from a file or a pipe of any size, as numbered lines. All but the last end in LF.

    With `on_fault`, it goes on past a line that is too long, or that `read_text` could not decode either.
    """
    source = str(path)
    with _opened(path, pipes=True) as file:
        head = file.peek(8)
        _refuse_other_formats(head, source)
        is_utf8 = (encoding := json.detect_encoding(head)).startswith("utf-8")
        with io.TextIOWrapper(file, encoding, errors="surrogateescape" if is_utf8 else _MARK_BAD_BYTES) as stream:
            pieces = iter(lambda: stream.readline(line_limit + 1), "")
            for number, line in enumerate(pieces, 1):
                try:
                    yield number, _checked(line, line_limit, source, may_decode=is_utf8 and bool(on_fault))
                except InputError as error:
                    fault = InputError(source, error.cause, number)
                    if on_fault is None:
                        raise fault from None
                    on_fault(fault)
                    # Pass over the rest of a line that is too long.
                    next((it for it in chain([line], pieces) if it.endswith("\n")), None)


def _checked(line: str, limit: int, source: str, *, may_decode: bool) -> str:
    if len(line) > limit:
        raise InputError(source, f"the line is longer than the limit of {format_size(limit)}")
    if not line.isascii() and _UNDECODED.search(line):
        if may_decode:
            return _decode(line.encode(errors="surrogateescape"), source)
        # A last line may be cut off inside a character. Whether that matters is for the caller to say.
        if line.endswith("\n"):
            raise InputError(source, "this is not valid UTF-8 or UTF-16 text; save the log as UTF-8")
    return line.lstrip("\ufeff").removesuffix("\x1a")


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


def _refuse_other_formats(head: bytes, source: str) -> None:
    for magic, what in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(source, f"the file is {what}")


def _decode(data: bytes, source: str) -> str:
    # With no sample to score, the byte-order mark decides, then UTF-8, then Windows-1252. Scores would take a short
    # UTF-8 file with a "€" for Windows-1252, and would refuse text that is full of symbols.
    match = from_bytes(data, cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False).best()
    if match is None or (match.encoding == "cp1252" and _NOT_WESTERN.search(data)):
        readable = data.decode(json.detect_encoding(data), _MARK_BAD_BYTES).partition(_BAD_BYTES)[0]
        raise InputError(source, _SAVE_AS_UTF8, _unix_lines(readable).count("\n") + 1)
    return str(match)


def _unix_lines(text: str) -> str:
    return re.sub(r"\r\r\n|\r\n?", "\n", text)
