import os
import threading
from pathlib import Path

import pytest

from sentinel.store.text import MIB, read_lines, read_text
from tests.store.conftest import refusal, write

TEXT = "café: 5 €\n“größe”\n"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]
LOG_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
NUL = "the file holds a NUL byte, so it is damaged, or is UTF-16 with no byte-order mark; save it as UTF-8"
NOT_UTF8 = "this is not valid UTF-8, UTF-16 or Windows-1252 text; save the file as UTF-8"


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_encoding_and_line_ending_gives_the_same_text(encoding, ending):
    path = write("f", TEXT.replace("\n", ending).encode(encoding))
    assert read_text(path, 100) == TEXT


@pytest.mark.parametrize("encoding", LOG_ENCODINGS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_encoding_and_line_ending_of_a_log_gives_the_same_lines(encoding, ending):
    path = write("f", TEXT.replace("\n", ending).encode(encoding))
    assert list(read_lines(path, 100)) == [(1, "café: 5 €\n"), (2, "“größe”\n")]


@pytest.mark.parametrize("content", ["a\ncafé\n".encode("cp1252"), "a\n\ud83db\n".encode("utf-16", "surrogatepass")])
def test_a_line_of_a_log_that_is_not_unicode_is_refused(content):
    lines = read_lines(write("f", content), 100)
    assert refusal(list, lines) == "f:2: this is not valid UTF-8 or UTF-16 text; save the log as UTF-8"


@pytest.mark.parametrize("text", ["«\u00a0été\u00a0»\u00a0?", "„Größe…“", "ação, hääyö", "‘a’–‘b’"])
def test_western_punctuation_is_not_taken_for_another_alphabet(text):
    assert read_text(write("f", text.encode("cp1252")), 100) == text


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text",
    [
        "",
        "£5 5 €",
        "is answer 5 €\nprompt;expected\nis answer 5 €;1\n",
        "- prompt: µs \x07\x01\x02\n  expected: 1\n",
        "what \x1b[31mred\x1b[0m\nprompt;expected\nwhat \x1b[31mred\x1b[0m;1\n",
        "$$ #@! %^&* ~~~ ||| ± × § ½\n",
        "# coding: cp1252\nname: café\n",
        "+/v8 café",
    ],
)
def test_short_or_odd_text_is_not_taken_for_another_encoding(text, encoding):
    path = write("f", text.encode(encoding))
    assert read_text(path, 1024) == text
    assert encoding not in LOG_ENCODINGS or "".join(line for _, line in read_lines(path, 1024)) == text


@pytest.mark.parametrize("encoding", [name for name in ENCODINGS if name != "cp1252"])
@pytest.mark.parametrize("text", ["q: 鬱齉龘", "q: 👩\u200d👧🎉", "q: ∑∫√≈ ┌─┐", "q: Ã© \ufffd", "q: Привет"])
def test_unicode_is_read_however_unlikely_it_looks(text, encoding):
    assert read_text(write("f", text.encode(encoding)), 1024) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file_is_read(encoding):
    text = "a,1\n" * 3_000_000 + "é"
    assert read_text(write("f", text.encode(encoding)), 32 * MIB).removeprefix(text[:-1]) == "é"


def test_marks_left_by_joining_files_are_dropped():
    assert read_text(write("f", "\ufeffa\n\ufeffb\n\x1a"), 100) == "a\nb\n"


def test_unicode_line_separators_do_not_end_a_line():
    assert list(read_lines(write("f", "a\u2028b\x85c\n"), 100)) == [(1, "a\u2028b\x85c\n")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x" * 2049, "f: the file is larger than the limit of 2 KiB"),
        ("a\nПривет".encode("cp1251"), f"f:2: {NOT_UTF8}"),
        ("a\n日本語".encode("shift_jis"), f"f:2: {NOT_UTF8}"),
        ("café\n\n".encode() + "café".encode("cp1252"), f"f:3: {NOT_UTF8}"),
        ("a\nb".encode("utf-16")[:-1], f"f:2: {NOT_UTF8}"),
        ("\ufeffa\nb".encode("utf-16-be")[:-1], f"f:2: {NOT_UTF8}"),
        ("a\nb".encode("utf-32")[:-1], f"f:2: {NOT_UTF8}"),
        (b"\xef\xbb\xbfa\r\ncaf\xe9", f"f:2: {NOT_UTF8}"),
        ("\ufffd é\nb".encode() + b"\xe9", f"f:2: {NOT_UTF8}"),
        (b"a\nb\x81", f"f:2: {NOT_UTF8}"),
        (b"abc\n\0\0\0", f"f:2: {NUL}"),
        (TEXT.encode("utf-16-le"), f"f:1: {NUL}"),
        (TEXT.encode("utf-16-be"), f"f:1: {NUL}"),
        (b"PK\x03\x04", "f: the file is a spreadsheet or a zip archive; save it as CSV, or unpack it"),
    ],
)
def test_what_would_be_misread_is_refused(content, message):
    assert refusal(read_text, write("f", content), 2048) == message


def test_a_file_of_exactly_the_limit_is_read():
    assert read_text(write("f", "abcd"), 4) == "abcd"


def test_what_is_not_a_file_is_refused_without_waiting():
    os.mkfifo("pipe")
    assert refusal(read_text, Path("pipe"), 9) == "pipe: this is a pipe or a device, not a regular file"
    assert refusal(read_text, Path(), 9) == ".: this is a folder, not a file"
    assert refusal(read_text, Path("gone"), 9) == "gone: no such file"
    assert refusal(read_text, write("f", "") / "x", 9) == "f/x: can't read the file: Not a directory"


def test_lines_stream_from_a_pipe():
    reading, writing = os.pipe()
    threading.Thread(target=lambda: (os.write(writing, b"a\nb"), os.close(writing))).start()
    assert list(read_lines(Path(f"/dev/fd/{reading}"), 9)) == [(1, "a\n"), (2, "b")]
    os.close(reading)


def test_an_endless_line_is_refused():
    lines = read_lines(write("f", "a\n" + "b" * 5000), 1024)
    assert refusal(list, lines) == "f:2: the line is longer than the limit of 1 KiB"


def test_a_small_file_reserves_no_memory_for_its_limit(tmp_path):
    (path := tmp_path / "small").write_text("a\n")
    assert read_text(path, 2**60) == "a\n"


@pytest.mark.parametrize("limit", [10, 2**16, 2**17 - 1, 2**17])
def test_a_file_is_read_whole_at_its_limit_and_refused_one_byte_past_it(limit, tmp_path):
    (path := tmp_path / "full").write_text("a" * limit)
    assert read_text(path, limit) == "a" * limit
    assert "larger than the limit" in refusal(read_text, path, limit - 1)
