import json
from pathlib import Path

import pytest

from sentinel.core.observation import Example, Observation
from sentinel.store.observations import MAX_PENDING, ObservationLog, read_observations
from tests.store.conftest import example, refusal, write

RECALL = Observation("context_recall", "modèle}", "middle", 1.0, time=1_800_000_000.25, level="4k")
DROP = Observation("noise_drop", "m", "all", 0.0, 1.0, 1_800_000_001.0)
LOG = Path("log")


def record(*observations):
    log = ObservationLog(LOG)
    for observation in observations:
        log.append(observation)
    log.flush()


def replayed():
    return [observation for _, observation in read_observations(LOG)]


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


def test_lines_from_other_writers_are_understood():
    other = '{"signal": "context_recall", "model": "m", "value": true, "time": "2027-01-15T09:00:00+01:00", "new": []}'
    write(LOG, (example("settings.md", "json") + "\r\n" + other).encode("utf-16"))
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
