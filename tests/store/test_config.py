import shlex
from pathlib import Path

import pytest

from sentinel.core.settings import Address
from sentinel.probes.catalogue import FAMILIES
from sentinel.store.config import load_settings
from sentinel.store.credentials import read_api_key
from tests.store.conftest import example, refusal, write

URL = {"upstream.url": "http://127.0.0.1:1"}


def load(text, flags=URL):
    return load_settings(write("c.yaml", text), flags)


def test_a_flag_beats_a_variable_which_beats_the_file(monkeypatch):
    monkeypatch.setenv("SENTINEL_PROBES__SEED", "2")
    monkeypatch.setenv("SENTINEL_PROBES__CONCURRENCY", "2")
    monkeypatch.setenv("SENTINEL_PROBES__TIMEOUT", "")
    flags = URL | {"probes.seed": 3, "probes.concurrency": None}
    probes = load("probes: {seed: 1, concurrency: 1, timeout: 1m}", flags).probes
    assert (probes.seed, probes.concurrency, probes.timeout) == (3, 2, 60)


@pytest.mark.parametrize("text", ["", "# later\n", "probes:\nsampling:\n  # rate: 1\n", "probes: {concurrency: }"])
def test_empty_parts_leave_the_defaults(text):
    assert load(text) == load_settings(None, URL)


@pytest.mark.parametrize(
    ("text", "setting", "value"),
    [
        ("sampling: {rate: 10%}", "sampling.rate", 0.1),
        ("sampling: {rate: 1e-2}", "sampling.rate", 0.01),
        ("probes: {interval: off}", "probes.interval", None),
        ("probes: {interval: false}", "probes.interval", None),
        ("probes: {paused: yes}", "probes.paused", True),
        ("probes: {enabled: []}", "probes.enabled", ()),
        ("probes: {models: [1.10, no]}", "probes.models", ("1.10", "no")),
        ("probes:\n  enabled: context, arithmetic", "probes.enabled", ("context", "arithmetic")),
        ("probes: {tokens_per_hour: 200_000}", "probes.tokens_per_hour", 200_000),
        ("server: {listen: ':81'}", "server.listen", Address("0.0.0.0", 81)),
        ("upstream: {body: {priority: 5, a: {b: false}}}", "upstream.body", {"priority": 5, "a": {"b": False}}),
    ],
)
def test_values_are_read_as_people_write_them(text, setting, value):
    section, key = setting.split(".")
    assert getattr(getattr(load(text), section), key) == value


def test_only_paths_in_the_file_are_relative_to_it(monkeypatch):
    monkeypatch.setenv("SENTINEL_FILES__TASKS", "t.csv")
    files = load_settings(write("etc/c.yaml", "files: {rules: r.yaml, state_dir: /s}"), URL).files
    assert (files.rules, files.state_dir, files.tasks) == (Path("etc/r.yaml"), Path("/s"), Path("t.csv"))


@pytest.mark.parametrize("text", ["context,arithmetic", " context , arithmetic,", '["context", "arithmetic"]'])
def test_a_list_in_a_variable_is_json_or_comma_separated(monkeypatch, text):
    monkeypatch.setenv("SENTINEL_PROBES__ENABLED", text)
    assert load_settings(None, URL).probes.enabled == ("context", "arithmetic")


def test_levels_are_checked_against_their_family():
    level = FAMILIES["arithmetic"].levels[0]
    assert load(f"probes: {{levels: {{arithmetic: {level}}}}}").probes.levels == {"arithmetic": (level,)}
    assert refusal(load, f"probes:\n  levels:\n    arithmetic:\n      - {level}q") == (
        f"c.yaml:4: probes.levels: unknown arithmetic level '{level}q'; did you mean '{level}'?"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("probe:\n  paused: true", "1: unknown section 'probe'; did you mean 'probes'?"),
        ("probes:\n  intervall: 1m", "2: unknown probes setting 'intervall'; did you mean 'interval'?"),
        ("probes:\npaused: true", "2: 'paused' belongs under 'probes:', indented"),
        ("upstream: http://x", "1: expected indented 'name: value' lines under 'upstream:'"),
        ("- a", "1: expected sections such as 'upstream:' and 'probes:'"),
        ("sampling:\n  rate: 10", "2: sampling.rate: must be at most 1"),
        ("sampling:\n  rate: 0,5", "2: sampling.rate: expected a number, such as 0.5"),
        ("sampling:\n  rate: ten%", "2: sampling.rate: expected a share such as 0.1 or 10%"),
        ("sampling:\n  content: shapes", "2: unknown sampling.content 'shapes'; did you mean 'shape'?"),
        ("probes:\n  paused: maybe", "2: probes.paused: expected true or false"),
        ("probes:\n  seed: 20k", "2: probes.seed: expected a whole number, with no separators or units"),
        (
            "probes:\n  enabled:\n    - context\n    - aritmetic",
            "4: probes.enabled: unknown probe family 'aritmetic'; did you mean 'arithmetic'?",
        ),
        ("probes:\n  levels: {context: []}", "2: probes.levels: list at least one level for context, or remove it"),
        ("upstream:\n  headers:\n    X-A:", "3: upstream.headers.X-A: the value is missing"),
        ("upstream:\n  headers:\n    Content-Length: 5", "3: upstream.headers: Sentinel sets Content-Length itself"),
        (
            'upstream:\n  headers:\n    X-A: "a\\r\\nX-B: b"',
            "3: upstream.headers: the value of X-A must be one line of printable ASCII",
        ),
        ("upstream:\n  api_key: a\n  api_key_file: b", "3: set upstream.api_key or upstream.api_key_file, not both"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, message):
    assert refusal(load, text) == f"c.yaml:{message}"


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("SENTINEL_PROBES__INTERVALL", "1m", "unknown variable; did you mean SENTINEL_PROBES__INTERVAL?"),
        ("SENTINEL_PROBE__PAUSED", "1", "unknown variable; did you mean SENTINEL_PROBES__PAUSED?"),
        (
            "SENTINEL_PROBES_PAUSED",
            "1",
            "unknown variable; did you mean SENTINEL_PROBES__PAUSED, with two underscores?",
        ),
        ("SENTINEL_UPSTREAM__HEADERS__A", "b", "unknown variable; set SENTINEL_UPSTREAM__HEADERS to a JSON object"),
        ("SENTINEL_PROBES__CONCURRENCY", "0", "probes.concurrency: must be at least 1"),
        (
            "SENTINEL_PROBES__TEMPERATURES",
            "0.3,hot",
            "probes.temperatures: expected a temperature from 0 to 5, or the word default",
        ),
        ("SENTINEL_PROBES__TEMPERATURES", "1," * 9, "probes.temperatures: may have at most 8 items"),
        ("SENTINEL_PROBES__MODELS", "['a']", 'JSON needs straight double quotes (")'),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    assert refusal(load_settings, None, URL) == f"{name}: {cause}"


def test_kubernetes_service_variables_are_ignored(monkeypatch):
    plain = load_settings(None, URL)
    for name in ("PORT", "SERVICE_HOST", "PORT_8080_TCP_ADDR", "UPSTREAM_PORT", "A__B_SERVICE_PORT_HTTP"):
        monkeypatch.setenv(f"SENTINEL_{name}", "tcp://127.0.0.1:8080")
    assert load_settings(None, URL) == plain


def test_a_bad_or_missing_flag_is_named():
    assert refusal(load_settings, None, {"upstream.url": "localhost:8000"}) == (
        "--upstream: upstream.url: write the endpoint as a URL that starts with http:// or https://"
    )
    assert refusal(load_settings, None, URL | {"server.admin": "9464"}).startswith("--admin: server.admin: '9464'")
    assert refusal(load_settings, None, URL | {"probes.enabled": ["x"]}).startswith("--probes: ")
    assert "pass --upstream" in refusal(load_settings, None, {"upstream.url": None})


@pytest.mark.parametrize(
    "line",
    [
        "api_key: [hunter2]",
        "api_key: *hunter2",
        "api_key: !hunter2 x",
        "api_key: 'hunter2",
        "api_key: hunter2é",
        "api_key:hunter2",
        "api_key=hunter2: x",
        "api_key hunter2: x",
        "apikey: hunter2",
        "headers: Bearer hunter2",
        "headers: {Bearer hunter2: x}",
        "headers: {X-Key:hunter2}",
        "headers: {X-Key:hunter2, X-Key:hunter2}",
        "url: http://me:hunter2@127.0.0.1",
        "url: http://me:hunter2/x@127.0.0.1",
    ],
)
def test_no_message_repeats_a_secret(line):
    assert "hunter2" not in refusal(load, f"upstream:\n  {line}\n", {} if line.startswith("url") else URL)


def test_a_key_keeps_its_spelling():
    assert read_api_key(load("upstream: {api_key: 007e1}").upstream) == "007e1"
    assert read_api_key(load("").upstream) is None


def test_a_key_file_overrides_a_lower_key_and_can_be_rotated(monkeypatch):
    monkeypatch.setenv("SENTINEL_UPSTREAM__API_KEY_FILE", str(write("key", "one\r\n".encode("utf-16"))))
    upstream = load("upstream: {api_key: old}").upstream
    assert read_api_key(upstream) == "one"
    write("key", "two\n")
    assert read_api_key(upstream) == "two"
    write("key", "two\nlines")
    assert refusal(read_api_key, upstream) == "key: a key must be one line of printable ASCII"
    write("key", "\n")
    assert refusal(read_api_key, upstream) == "key: the key file is empty"


def test_the_examples_in_the_docs_load(monkeypatch):
    assert load(example("settings.md", "yaml"), {}).sampling.rate == 0.05
    for assignment in shlex.split(example("settings.md", "sh")):
        monkeypatch.setenv(*assignment.split("=", 1))
    assert load_settings(None, {}).upstream.headers["X-Team"].get_secret_value() == "search"
