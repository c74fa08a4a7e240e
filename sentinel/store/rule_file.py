"""Reads one rules file, and merges it with the built-in rules if it extends them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from sentinel.alerting.overlay import lay_over, nearest
from sentinel.alerting.rules import MAX_RULES, Rule, RuleFile
from sentinel.core.errors import InputError
from sentinel.store.text import KIB, read_text
from sentinel.store.validation import validate
from sentinel.store.yaml_tree import Node, parse_yaml

MAX_RULES_BYTES = 256 * KIB
"""One rules file. A larger one is refused before it is parsed."""

_parse = lru_cache(maxsize=1)(parse_yaml)
"""Parsing is most of the cost of loading rules, and the same file is often loaded again."""


@dataclass(frozen=True, slots=True)
class ParsedRuleFile:
    path: Path
    root: Node
    content: RuleFile


def default_rules_path() -> Path:
    """The wheel carries the built-in rules beside this module; a checkout has them under rules/."""
    packaged = Path(__file__).with_name("default.yaml")
    return packaged if packaged.exists() else Path(__file__).parents[2] / "rules" / "default.yaml"


@cache
def built_in_rules() -> Mapping[str, Mapping[str, Any]]:
    """The built-in rules before validation, since an absent field can mean something other than its default."""
    return {rule["name"].lower(): rule for rule in _read(default_rules_path()).data()["rules"]}


def read_rule_file(path: Path, defined: dict[str, str]) -> ParsedRuleFile:
    """`defined` maps rule names in a folder's earlier files to their places. This file's names are added to it."""
    root = _read(path)
    _claim_names(root, path, defined)
    return ParsedRuleFile(path, root, _validate(root, path))


def _read(path: Path) -> Node:
    """An editor empties a file before it writes it. Taking that for "no rules" would resolve every alert."""
    source = str(path)
    root = _parse(read_text(path, MAX_RULES_BYTES), source)
    if root is None:
        raise InputError(source, "the file is empty; for no rules, write 'version: 1' and 'rules: []'")
    if not isinstance(root.value, dict):
        raise InputError(source, "expected 'version: 1' and a 'rules:' list", root.line)
    if "groups" in root.value or "apiVersion" in root.value:
        raise InputError(source, "this is a file for Prometheus, Grafana or Kubernetes, not Sentinel's rules")
    listed = root.value.get("rules")
    if "extends" not in root.value and (listed.is_null if listed else root.value.keys() <= {"version"}):
        raise InputError(
            source, "the file lists no rules; if that is meant, write 'rules: []'", root.line_of(["rules"])
        )
    return root


def _listed(root: Node) -> list[Node]:
    listed = root.value.get("rules") if isinstance(root.value, dict) else None
    return listed.value if listed and isinstance(listed.value, list) else []


def _name(rule: Node) -> str | None:
    name = rule.value.get("name") if isinstance(rule.value, dict) else None
    return name.value if name and isinstance(name.value, str) else None


def _validate(root: Node, path: Path) -> RuleFile:
    written = root.data()
    if written.get("extends") == "default":
        # The rest of the file comes first: a newer version's rules are not mistakes.
        listed = _listed(root)
        rest = written | {"rules": []} if listed or written.get("rules") is None else written
        head = validate(RuleFile, rest, lambda location: (str(path), root.line_of(location)))
        return head.model_copy(update={"rules": tuple(_overridden(rule, path) for rule in listed[: MAX_RULES + 1])})
    try:
        return validate(RuleFile, written, lambda location: (str(path), root.line_of(location)))
    except InputError as error:
        named = (_name(rule) or "" for rule in _listed(root) if rule.line == error.line)
        if error.cause == "signal is missing" and any(name.lower() in built_in_rules() for name in named):
            cause = "signal is missing; to change the built-in rule of this name, add `extends: default` to this file"
            raise InputError(error.source, cause, error.line) from None
        raise


def _overridden(rule: Node, path: Path) -> Rule:
    name, source, written = _name(rule) or "", str(path), rule.data()
    fields = rule.value if isinstance(rule.value, dict) else {}
    built_in = built_in_rules().get(name.lower(), {})
    if name and not built_in and "signal" not in fields and fields.keys() <= Rule.model_fields.keys():
        meant = nearest(name, (each["name"] for each in built_in_rules().values()), 0.6)
        hint = f"did you mean {meant!r}? A new rule needs a signal" if meant else "a new rule needs a signal"
        raise InputError(source, f"no built-in rule is named {name[:80]!r}; {hint}", fields["name"].line)
    for field, value in fields.items():
        if field in Rule.model_fields and value.is_null:
            # A forgotten value would otherwise turn AccuracyDrop into a warning.
            if not value.value:
                raise InputError(source, f"{field} has no value; to clear it, write `{field}: null`", value.line)
            if field not in built_in:
                del written[field]
    merged = lay_over(built_in, written) if built_in else written
    try:
        return validate(Rule, merged, lambda location: (source, rule.line_of(location)))
    except InputError as error:
        raise InputError(source, error.cause + _inheritance(built_in, written, error.cause), error.line) from None


def _inheritance(built_in: Mapping[str, Any], own: Mapping[str, Any], cause: str) -> str:
    """A hint for an error that may be caused by a field inherited from the built-in rule."""
    kept = [field for field in built_in if field not in own and field != "severity"]
    if built_in and own.get("signal", built_in["signal"]) != built_in["signal"] and kept:
        return f" (the built-in rule is on {built_in['signal']}, and its {' and '.join(kept)} would be inherited)"
    return (
        ", and write `slice: null` to clear the built-in one" if "slice" in built_in and "to match all" in cause else ""
    )


def _claim_names(root: Node, path: Path, defined: dict[str, str]) -> None:
    for rule in _listed(root):
        if (name := _name(rule)) is not None:
            line = rule.line_of(["name"])
            if name.lower() in defined:
                cause = f"a rule named {name[:80]!r} is already defined at {defined[name.lower()]}"
                raise InputError(str(path), cause, line)
            defined[name.lower()] = f"{path}:{line}"
