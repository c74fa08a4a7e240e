"""Rules from a file, a folder or the built-in default."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from sentinel.alerting.lint import RuleWarning, label_warnings, misspelt_override, rule_warnings
from sentinel.alerting.rules import MAX_RULES, Rule
from sentinel.core.errors import InputError
from sentinel.store.folders import files_in, is_folder
from sentinel.store.rule_file import ParsedRuleFile, built_in_rules, default_rules_path, read_rule_file
from sentinel.store.validation import Location

MAX_WARNINGS = 100
"""Warnings about rules that are shown. Later ones are not looked for."""

log = logging.getLogger(__name__)


def load_rules(path: Path | None) -> tuple[Rule, ...]:
    return _load(path)[0]


def check_rules(path: Path | None) -> tuple[tuple[Rule, ...], list[str]]:
    """The rules, and the first warnings about them, each with its file and line."""
    rules, files = _load(path)
    return rules, list(islice(_warnings(files), MAX_WARNINGS))


def load_rules_and_warn(path: Path | None) -> tuple[Rule, ...]:
    rules, warnings = check_rules(path)
    for warning in warnings:
        log.warning("%s", warning)
    return rules


def _load(path: Path | None) -> tuple[tuple[Rule, ...], list[ParsedRuleFile]]:
    path = path or default_rules_path()
    paths = files_in(path) if is_folder(path) else [path]
    if not paths:
        raise InputError(str(path), "the folder has no .yaml or .yml file")
    files: list[ParsedRuleFile] = []
    defined: dict[str, str] = {}
    for each in paths:
        files.append(read_rule_file(each, defined))
        if len(defined) > MAX_RULES:
            raise InputError(str(path), f"the folder has more than the limit of {MAX_RULES} rules")
    rules = _joined(files)
    if len(rules) > MAX_RULES:
        raise InputError(str(path), f"with the built-in ones, there are more than the limit of {MAX_RULES} rules")
    return rules, files


def _joined(files: list[ParsedRuleFile]) -> tuple[Rule, ...]:
    """Merge the files' rules. Each built-in rule is included once, and an overridden one keeps its position."""
    extending = [file.content for file in reversed(files) if file.content.extends]
    shared = {name: value for content in extending for name, value in content.labels.items()}
    rules = [_labelled(rule, shared) for rule in _inherited(files)]
    own = {rule.name.lower(): _labelled(rule, file.content.labels) for file in files for rule in file.content.rules}
    return tuple(({rule.name.lower(): rule for rule in rules} | own).values())


def _labelled(rule: Rule, labels: dict[str, str]) -> Rule:
    return rule.model_copy(update={"labels": labels | rule.labels}) if labels else rule


def _inherited(files: list[ParsedRuleFile]) -> list[Rule]:
    return [*map(Rule.model_validate, built_in_rules().values())] if any(file.content.extends for file in files) else []


def _warnings(files: list[ParsedRuleFile]) -> Iterator[str]:
    names = {rule.name.lower() for file in files for rule in file.content.rules}
    untouched = [rule for rule in _inherited(files) if rule.name.lower() not in names]
    first: dict[str, ParsedRuleFile] = {}
    for file in files:
        yield from _located(file, (), label_warnings(file.content.labels))
        for name, value in file.content.labels.items() if file.content.extends else ():
            if (winner := first.setdefault(name, file)).content.labels[name] != value:
                cause = f"the inherited rules take the label {name!r} from {winner.path}; set it on this file's rules"
                yield from _located(file, (), [(("labels", name), cause)])
        for index, rule in enumerate(file.content.rules):
            misspelt = () if rule.name.lower() in built_in_rules() else misspelt_override(rule, untouched)
            yield from _located(file, ("rules", index), (*misspelt, *rule_warnings(rule)), f"{rule.name}: ")


def _located(file: ParsedRuleFile, within: Location, found: Iterable[RuleWarning], subject: str = "") -> Iterator[str]:
    for place, cause in found:
        yield f"{file.path}:{file.root.line_of((*within, *place))}: warning: {subject}{cause}"
