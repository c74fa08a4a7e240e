import os
from pathlib import Path

import pytest
from pydantic import BaseModel

from sentinel.core.observation import Observation
from sentinel.store.documents import load_json_model
from sentinel.store.observations import ObservationLog, read_observations
from sentinel.store.state import StateFolder, write_atomic
from tests.store.conftest import disk_full_at, refusal, write

FOLDER = Path("state")


def loaded():
    found = []
    StateFolder(FOLDER).load("a", found.append)
    return found


def files():
    return sorted(path.name for path in FOLDER.iterdir())


def test_a_document_survives_a_restart():
    assert loaded() == []
    StateFolder(FOLDER).save("a", {"x": [1, 0.1, "é", None]})
    write("state/.a.json.1234abcd.tmp", "left by a kill")
    assert loaded() == [{"x": [1, 0.1, "é", None]}]
    assert files() == ["a.json"]


@pytest.mark.parametrize(
    "content", [b"", b'{"version": 1, "sta', b"\0" * 9, b"[]", b'{"version": 1}', b"[" * 9999], ids=len
)
def test_a_damaged_file_is_set_aside_with_a_warning(content, caplog):
    write("state/a.json.damaged-1", "earlier")
    write("state/a.json", content)
    assert loaded() == []
    assert files() == ["a.json.damaged-1", "a.json.damaged-2"]
    assert (FOLDER / "a.json.damaged-2").read_bytes() == content
    assert "kept as a.json.damaged-2" in caplog.text


def test_a_document_that_restore_refuses_is_set_aside_unquoted(caplog):
    folder = StateFolder(FOLDER)
    folder.save("a", {"x": "private"})
    folder.load("a", lambda saved: float(saved["x"]))
    assert files() == ["a.json.damaged-1"]
    assert "private" not in caplog.text


@pytest.mark.parametrize("load_first", [True, False])
def test_a_newer_file_is_never_overwritten(load_first):
    write("state/a.json", '{"version": 2}')
    folder = StateFolder(FOLDER)
    if load_first:
        folder.load("a", pytest.fail)
    folder.save("a", {"x": 1})
    assert (FOLDER / "a.json.newer-1").read_text() == '{"version": 2}'
    assert loaded() == [{"x": 1}]


def test_a_full_disk_leaves_the_last_document():
    folder = StateFolder(FOLDER)
    folder.save("a", {"x": 1})
    with pytest.raises(OSError, match="too large"), disk_full_at(100):
        folder.save("a", {"x": "y" * 200})
    assert files() == ["a.json"]
    assert loaded() == [{"x": 1}]


def test_a_full_disk_neither_tears_nor_doubles_the_log():
    log = ObservationLog(Path("log"))
    for value in range(5):
        log.append(Observation("prompt_digits", "m", "all", value))
    with pytest.raises(OSError, match="too large"), disk_full_at(200):
        log.flush()
    log.flush()
    assert [observation.value for _, observation in read_observations(log.path)] == [0, 1, 2, 3, 4]


def test_a_replaced_file_keeps_its_mode_and_its_links():
    real = write("real", "old")
    real.chmod(0o600)
    Path("link").symlink_to(real)
    write_atomic(Path("link"), b"new")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    reading = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_atomic(Path("pipe"), b"report")
    assert os.read(reading, 9) == b"report"
    os.close(reading)


class Document(BaseModel, extra="forbid"):
    trials: int


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "f: the file is empty"),
        ('{\n"trials" 1}', "f:2: not valid JSON: expecting ':' delimiter at column 10"),
        ('{"trails": 1}', "f: unknown key 'trails'; did you mean 'trials'?"),
        ("{}", "f: trials is missing"),
    ],
)
def test_a_bad_json_document_is_refused(text, message):
    assert refusal(load_json_model, write("f", text), Document) == message


def test_a_json_document_from_powershell_loads():
    assert load_json_model(write("f", '{"trials": 3}\r\n'.encode("utf-16")), Document).trials == 3
