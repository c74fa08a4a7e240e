"""Settings from flags, then variables, then the config file."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from sentinel.core.errors import InputError, unknown_name
from sentinel.core.settings import Probes, Settings
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.enabled import by_name
from sentinel.store.credentials import KEY_RULE, fits_header, header_fault
from sentinel.store.documents import json_errors, unique_keys
from sentinel.store.environment import FIELDS, SECTIONS, is_mapping
from sentinel.store.sources import GivenSetting, Origin, given_settings
from sentinel.store.text import KIB, read_text
from sentinel.store.validation import Location, unknown_key, validate
from sentinel.store.yaml_tree import Node, parse_yaml

MAX_CONFIG_BYTES = 256 * KIB
"""The config file. A larger one is refused before it is parsed."""
LISTS = ("probes.enabled", "probes.models", "probes.temperatures")
FLAGS = {
    "upstream.url": "--upstream",
    "server.listen": "--listen",
    "server.admin": "--admin",
    "probes.enabled": "--probes",
    "probes.models": "--model",
    "probes.seed": "--seed",
    "files.rules": "--rules",
    "files.tasks": "--tasks",
    "files.tasks_read_as": "--read-as",
    "files.baseline": "--baseline",
    "files.state_dir": "--state-dir",
    "files.observations": "--observations",
    "files.capture": "--capture",
    "mirror.url": "--mirror",
    "fleet.name": "--fleet",
}
"""The flag for each setting that has one, in the commands that take `--config`."""

_Fault = tuple[Location, str]


class NoEndpointError(InputError):
    pass


def load_settings(config: Path | None, flags: Mapping[str, Any]) -> Settings:
    """`flags` maps dotted names, such as `upstream.url`, to values; None stands for a flag that was not given."""
    passed = {
        name: GivenSetting(it, Origin.FLAG, FLAGS.get(name, name)) for name, it in flags.items() if it is not None
    }
    given = given_settings(_from_file(config) if config else {}, passed)
    if "upstream.url" not in given:
        cause = (
            "no endpoint is set; pass --upstream URL, or set SENTINEL_UPSTREAM__URL or upstream.url in a config file"
        )
        raise NoEndpointError(str(config or "settings"), cause)
    data: dict[str, dict[str, Any]] = {}
    for name, each in given.items():
        section, key = name.split(".")
        data.setdefault(section, {})[key] = _convert(name, each, config.parent if config and each.node else Path())

    def locate(location: Location) -> tuple[str, int | None]:
        origin = given.get(".".join(map(str, location[:2])))
        return origin.place(location[2:]) if origin else (str(config or "settings"), None)

    settings = validate(Settings, data, locate)
    for location, cause in (*_credential_faults(settings), *_probe_faults(settings.probes)):
        source, line = locate(location)
        raise InputError(source, f"{location[0]}.{location[1]}: {cause}", line)
    return settings


def load_run_settings(config: Path | None, flags: Mapping[str, Any]) -> Settings:
    """Like `load_settings`, but `files.state_dir` gets its default."""
    settings = load_settings(config, flags)
    return settings.with_("files", state_dir=settings.files.state_dir or _default_state_dir(settings))


def _default_state_dir(settings: Settings) -> Path | None:
    """One folder for each endpoint and address. The URL's path may be a secret, so the name holds only its hash."""
    url, address = settings.upstream.url, settings.server.listen or settings.server.admin
    digest = hashlib.sha256(f"{url} {address}".encode(errors="replace")).hexdigest()[:8]
    host = re.sub(r"[^\w.]+", "-", urlsplit(url).netloc, flags=re.ASCII)[:80]
    try:
        return platformdirs.user_state_path("sentinel") / f"{host}-{digest}"
    except RuntimeError:  # The user has no home folder, as in some containers.
        return None


def _from_file(path: Path) -> dict[str, GivenSetting]:
    source = str(path)
    root = parse_yaml(read_text(path, MAX_CONFIG_BYTES), source)
    given = {}
    for section, body in _pairs(root, source, "sections such as 'upstream:' and 'probes:'").items():
        if section not in SECTIONS:
            raise InputError(source, _misplaced(section) or unknown_key("section", section, SECTIONS), body.line)
        for key, node in _pairs(body, source, f"indented 'name: value' lines under '{section}:'").items():
            name = f"{section}.{key}"
            if name not in FIELDS:
                cause = _misplaced(key) or unknown_key(f"{section} setting", key, SECTIONS[section].model_fields)
                raise InputError(source, cause, node.line)
            if not node.is_null:
                # Only the body is passed on as JSON. Elsewhere the field knows its type, and a key of 007 stays 007.
                given[name] = GivenSetting(node.data(typed=name == "upstream.body"), Origin.FILE, source, node)
    return given


def _pairs(node: Node | None, source: str, wanted: str) -> dict[str, Node]:
    if node is None or node.is_null:
        return {}
    if not isinstance(node.value, dict):
        raise InputError(source, f"expected {wanted}", node.line)
    return node.value


def _misplaced(key: str) -> str | None:
    homes = [section for section, model in SECTIONS.items() if key in model.model_fields]
    if homes:
        return f"{key!r} belongs under '{homes[0]}:', indented"
    return f"'{key}:' is a section, so it can't be indented" if key in SECTIONS else None


def _convert(name: str, given: GivenSetting, folder: Path) -> Any:
    """Parse what pydantic wouldn't: comma-separated lists, JSON text, percentages and relative paths."""
    value = given.value
    if name == "probes.levels":
        levels = _json(given) if isinstance(value, str) else value
        if isinstance(levels, dict):
            return {family: _split(each) if isinstance(each, str) else each for family, each in levels.items()}
        return levels
    if not isinstance(value, str):
        return value
    if is_mapping(name) or (name in LISTS and value.lstrip().startswith("[")):
        return _json(given)
    if name in LISTS:
        return _split(value)
    if FIELDS[name].annotation == Path | None:
        return _path(name, given, folder)
    return _single(name, given)


def _single(name: str, given: GivenSetting) -> Any:
    text = given.value.strip()
    try:
        if name.endswith(".url"):
            _ = urlsplit(text).port  # Its own error would quote part of the URL, which may be a password.
        if name == "sampling.rate" and text.endswith("%"):
            return float(text[:-1]) / 100
    except ValueError:
        wanted = "a URL such as http://127.0.0.1:8000" if name.endswith(".url") else "a share such as 0.1 or 10%"
        raise given.error(f"{name}: expected {wanted}") from None
    return text


def _path(name: str, given: GivenSetting, folder: Path) -> Path:
    text: str = given.value.strip()
    if not text or "\0" in text:
        raise given.error(f"{name}: expected a path")
    return folder / os.path.expanduser(text)  # noqa: PTH111 (Path.expanduser raises on an unknown ~name)


def _split(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _json(given: GivenSetting) -> Any:
    if given.node and not given.value.lstrip().startswith(("{", "[")):
        raise given.error("expected 'name: value' pairs, with a space after each colon")
    with json_errors(*given.place()):
        return json.loads(given.value, object_pairs_hook=unique_keys)


def _credential_faults(settings: Settings) -> Iterator[_Fault]:
    for section, key in (("upstream", settings.upstream.api_key), ("mirror", settings.mirror.api_key)):
        if key and not fits_header(key.get_secret_value()):
            yield (section, "api_key"), KEY_RULE
    for name, value in settings.upstream.headers.items():
        if fault := header_fault(name, value.get_secret_value()):
            yield ("upstream", "headers", name), fault


def _probe_faults(probes: Probes) -> Iterator[_Fault]:
    known = by_name(probes)
    for index, name in enumerate(probes.enabled or ()):
        if name not in known:
            yield ("probes", "enabled", index), unknown_name("probe family", name, known)
    for name, levels in probes.levels.items():
        if name not in FAMILIES:
            yield ("probes", "levels", name), unknown_name("probe family", name, FAMILIES)
            continue
        if not levels:
            yield ("probes", "levels", name), f"list at least one level for {name}, or remove it"
        for index, level in enumerate(levels):
            if level not in FAMILIES[name].levels:
                yield ("probes", "levels", name, index), unknown_name(f"{name} level", level, FAMILIES[name].levels)
