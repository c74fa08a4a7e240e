"""Rules from a file, a folder or the built-in default."""

from pathlib import Path

from sentinel.alerting.rules import MAX_RULES, Rule, RuleFile
from sentinel.core.errors import InputError
from sentinel.store.folders import files_in, is_folder
from sentinel.store.text import KIB, read_text
from sentinel.store.validation import validate
from sentinel.store.yaml_tree import Node, parse_yaml

MAX_RULES_BYTES = 256 * KIB
"""One rules file. A larger one is refused before it is parsed."""


def default_rules_path() -> Path:
    """The wheel carries the built-in rules beside this module; a checkout has them under rules/."""
    packaged = Path(__file__).with_name("default.yaml")
    return packaged if packaged.exists() else Path(__file__).parents[2] / "rules" / "default.yaml"


def load_rules(path: Path | None) -> tuple[Rule, ...]:
    path = path or default_rules_path()
    files = files_in(path) if is_folder(path) else [path]
    if not files:
        raise InputError(str(path), "the folder has no .yaml or .yml file")
    rules: list[Rule] = []
    defined: dict[str, str] = {}
    for file in files:
        root = _read(file)
        _claim_names(root, file, defined)
        rules += _validate(root, file).rules
        if len(rules) > MAX_RULES:
            raise InputError(str(path), f"the folder has more than the limit of {MAX_RULES} rules")
    return tuple(rules)


def _read(path: Path) -> Node:
    """An editor empties a file before it writes it. Taking that for "no rules" would resolve every alert."""
    source = str(path)
    root = parse_yaml(read_text(path, MAX_RULES_BYTES), source)
    if root is None:
        raise InputError(source, "the file is empty; for no rules, write 'version: 1' and 'rules: []'")
    if not isinstance(root.value, dict):
        raise InputError(source, "expected 'version: 1' and a 'rules:' list", root.line)
    if "groups" in root.value or "apiVersion" in root.value:
        raise InputError(source, "this is a file for Prometheus, Grafana or Kubernetes, not Sentinel's rules")
    listed = root.value.get("rules")
    if listed.is_null if listed else root.value.keys() <= {"version"}:
        raise InputError(
            source, "the file lists no rules; if that is meant, write 'rules: []'", root.line_of(["rules"])
        )
    return root


def _validate(root: Node, path: Path) -> RuleFile:
    return validate(RuleFile, root.data(), lambda location: (str(path), root.line_of(location)))


def _claim_names(root: Node, path: Path, defined: dict[str, str]) -> None:
    listed = root.value.get("rules") if isinstance(root.value, dict) else None
    for rule in listed.value if listed and isinstance(listed.value, list) else ():
        name = rule.value.get("name") if isinstance(rule.value, dict) else None
        if name and isinstance(name.value, str):
            if name.value.lower() in defined:
                cause = f"a rule named {name.value[:80]!r} is already defined at {defined[name.value.lower()]}"
                raise InputError(str(path), cause, name.line)
            defined[name.value.lower()] = f"{path}:{name.line}"
