import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from sentinel.core.observation import Example, Observation
from sentinel.store.observations import MAX_PENDING, ObservationLog, read_observations
from sentinel.store.text import MIB
from tests.store.conftest import disk_full_at, example, refusal, write

RECALL = Observation("context_recall", "modèle}", "middle", 1.0, time=1_800_000_000.25, level="4k")
DROP = Observation("noise_drop", "m", "all", 0.0, 1.0, 1_800_000_001.0)
LOG, ROTATED = Path("log"), Path("log.1")


def record(*observations):
    log = ObservationLog(LOG)
    for observation in observations:
        log.append(observation)
    log.flush()


def replayed():
    return [observation for _, observation in read_observations(LOG)]


def count(log, numbers, model="m"):
    """Each line is some 90 bytes, so 1 MiB holds about 12,000."""
    for number in numbers:
        log.append(Observation("prompt_digits", model, "all", number, time=1_800_000_000))
    log.flush()


def counted(*paths):
    return [int(observation.value) for path in paths for _, observation in read_observations(path)]


def on_disk():
    return sum(path.stat().st_size for path in Path().iterdir())


def test_what_is_logged_is_read_back_without_its_example():
    record(RECALL._replace(example=Example(0, question="private")))
    record(DROP)
    assert list(read_observations(LOG)) == [(1, RECALL), (2, DROP)]
    assert "private" not in LOG.read_text()


def test_a_kill_at_any_byte_loses_only_that_line():
    record(DROP, RECALL)
    whole = LOG.read_bytes()
    for end in range(whole.index(b"\n") + 1, len(whole)):
        write(LOG, whole[:end])
        kept = [DROP, RECALL] if end == len(whole) - 1 else [DROP]
        assert replayed() == kept
        record(DROP)
        assert replayed() == [*kept, DROP]


def test_someone_elses_unfinished_line_is_not_removed():
    write(LOG, "my notes")
    record(DROP)
    assert LOG.read_text().startswith('my notes\n{"signal"')


def test_observations_wait_within_a_bound_while_the_disk_refuses():
    log = ObservationLog(Path("later/log"))
    log.append(RECALL)
    with pytest.raises(FileNotFoundError):
        log.flush()
    for _ in range(MAX_PENDING + 2):
        log.append(DROP)
    Path("later").mkdir()
    log.flush()
    assert next(read_observations(log.path)) == (1, RECALL)
    assert (log.path.read_bytes().count(b"\n"), log.dropped) == (MAX_PENDING, 3)


def test_a_disk_that_fills_up_inside_a_line_gets_each_line_once():
    log = ObservationLog(LOG)
    with disk_full_at(10_000), pytest.raises(OSError, match="too large"):
        count(log, range(500))
    log.flush()
    assert counted(LOG) == list(range(500))


@pytest.mark.parametrize("batch", [700, 35_000])
def test_a_capped_log_keeps_its_newest_lines_whole_and_once_within_the_cap(batch):
    log = ObservationLog(LOG, 1)
    for start in range(0, 35_000, batch):
        count(log, range(start, start + batch))
        assert on_disk() <= MIB
    kept = counted(ROTATED, LOG)
    assert kept == list(range(kept[0], 35_000))
    assert on_disk() > MIB // 2


def test_a_log_already_over_the_cap_is_rotated_whole_and_lasts_until_the_next_rotation():
    count(ObservationLog(LOG), range(20_000))
    for start in range(20_000, 25_000, 1000):
        count(ObservationLog(LOG, 1), range(start, start + 1000))
    assert counted(ROTATED, LOG) == list(range(25_000))
    count(ObservationLog(LOG, 1), range(25_000, 27_000))
    assert counted(ROTATED, LOG) == list(range(20_000, 27_000))


def test_a_log_under_a_new_cap_never_passes_it():
    count(ObservationLog(LOG), range(10_000))
    for start in range(10_000, 20_000, 500):
        count(ObservationLog(LOG, 1), range(start, start + 500))
        assert on_disk() <= MIB


def test_two_writers_of_a_capped_log_lose_no_line_at_a_rotation():
    def writer(first):
        log = ObservationLog(LOG, 1)
        for start in range(first, first + 5000, 10):
            count(log, range(start, start + 10))

    with ThreadPoolExecutor() as pool:
        list(pool.map(writer, (0, 5000)))
    assert sorted(counted(ROTATED, LOG)) == list(range(10_000))


def test_a_symlink_is_not_rotated_and_the_log_says_so_once(caplog):
    LOG.symlink_to(write("real", ""))
    log = ObservationLog(LOG, 1)
    count(log, range(7000))
    count(log, range(7000, 14_000))
    assert (LOG.is_symlink(), ROTATED.exists(), counted(Path("real"))) == (True, False, list(range(14_000)))
    assert caplog.text.count("has no cap") == 1


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("elsewhere")], ids=["pipe", "symlink"])
def test_rotation_waits_rather_than_replace_what_is_not_a_plain_file(make):
    make(ROTATED)
    log = ObservationLog(LOG, 1)
    with pytest.raises(OSError, match=r"log\.1 is not a plain file"):
        count(log, range(7000))
    ROTATED.unlink()
    log.flush()
    assert counted(ROTATED, LOG) == list(range(7000))


@pytest.mark.parametrize(("lines", "model"), [(14_000, "m"), (100, "m" * 10_000)], ids=["short", "over PIPE_BUF"])
def test_a_pipe_that_fills_up_gets_each_line_once_and_is_never_rotated(lines, model):
    os.mkfifo(LOG)
    log, received = ObservationLog(LOG, 1), b""
    with os.fdopen(os.open(LOG, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:
        with pytest.raises(BlockingIOError):
            count(log, range(lines), model)
        while (read := pipe.read(50_000)) and len(received) < 2 * MIB:
            received += read
            with suppress(BlockingIOError):
                log.flush()
    assert counted(write("received", received)) == list(range(lines))
    assert (LOG.is_fifo(), ROTATED.exists()) == (True, False)


def test_lines_from_other_writers_are_understood():
    other = '{"signal": "context_recall", "model": "m", "value": true, "time": "2027-01-15T09:00:00+01:00", "new": []}'
    write(LOG, (example("formats.md", "json") + "\r\n" + other).encode("utf-16"))
    assert replayed() == [
        Observation("context_recall", "m", "middle", 1, None, 1_800_000_000.5, "4k"),
        Observation("context_recall", "m", "all", 1, None, 1_800_000_000),
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"signal": "context_recal"}, "unknown signal 'context_recal'; did you mean 'context_recall'?"),
        ({"signal": "noise_drop"}, "control is missing"),
        ({"model": None}, "model is missing"),
        ({"slice": []}, "slice must be text"),
        ({"value": 80}, "value must be a number from 0 to 1, without quotes"),
        ({"time": 1.8e12}, "time must be Unix time in seconds, or a date such as 2026-03-14T09:30:00Z"),
    ],
)
def test_a_bad_line_is_refused_with_its_number(change, cause):
    write(LOG, "\n" + json.dumps({"signal": "context_recall", "model": "m", "value": 1} | change))
    assert refusal(replayed) == f"log:2: {cause}"


def test_a_whole_last_line_with_a_mistake_is_not_taken_for_a_torn_one():
    write(LOG, '{"signal": context_recall}')
    assert refusal(replayed).startswith("log:1: not valid JSON")


def test_a_broken_line_before_the_last_is_an_error():
    write(LOG, '{"signal": \n{}\n')
    assert refusal(replayed) == "log:1: the JSON ends too early"
