"""Warnings about rules that are valid but probably mistaken, such as a regular expression in place of a glob."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from math import inf

from sentinel.alerting.limits import show
from sentinel.alerting.overlay import nearest
from sentinel.alerting.rules import Rule
from sentinel.baseline.comparison import THRESHOLDS
from sentinel.core.globs import any_glob
from sentinel.core.observation import ALL
from sentinel.core.signals import SIGNALS
from sentinel.probes.slices import slices_of, with_any_temperature

RuleWarning = tuple[tuple[str | int, ...], str]
"""A warning: the path to the field in the rule, and a message that says what to write instead."""

_OPPOSITE = {"below": "above", "above": "below", "at_least": "at_most", "at_most": "at_least"}
_NEGATIONS = {
    "model": "write `exclude_model: {!r}`",
    "exclude_model": "write `model: {!r}`",
    "slice": "list the slices to judge",
}
_REGEX = re.compile(
    r"^(?:\^|=~)|\S\$$|\S\|\S|\.\+"
    r"|\\\.|\\[dws](?![A-Za-z])"  # llama.cpp names a model by its path, which on Windows has backslashes.
    r"|\[(?:[!^]|\d+\]|(?:\d-\d|[a-z]-[a-z]|[A-Z]-[A-Z])+\])"  # Brackets alone may be a name's, as in `big[1m]`.
)
_DOT_STAR = re.compile(r"(?<![\d*?])\.\*")
"""A regular expression's `.*`. After a digit the dot is taken to be part of a version, as in `llama-3.*`."""
_DOTTED_VENDOR = re.compile(r"\b(?:ai21|amazon|anthropic|apac|cohere|eu|global|meta|openai|us)\.")
"""The prefixes of Bedrock's model names, whose dot is part of the name."""
_BRACES = re.compile(r"\{[^{}]*,")
_VARIABLE = re.compile(r"\$[{(A-Z]")
_TEMPLATE = re.compile(r"\{\{-? ?[$.]")
_EXPORTED_LABELS = ("rolled_up",)
"""Labels that the exported alerts set themselves. A rule that sets one gets a warning, not an error."""


def rule_warnings(rule: Rule) -> Iterator[RuleWarning]:
    if not rule.enabled:
        return
    for field in _NEGATIONS:
        for index, glob in enumerate(getattr(rule, field)):
            if cause := _syntax(field, glob) or (field == "slice" and _impossible_slice(rule.signal, glob)):
                yield (field, index), f"{field}: {cause}"
    if not rule.watched:
        yield ("exclude_model",), "exclude_model leaves no model to judge; narrow it, or write `enabled: false`"
    if cause := _wrong_way(rule):
        yield (rule.comparison or "",), cause
    elif SIGNALS[rule.signal].against_baseline:
        yield from _unrecorded(rule)
    if _TEMPLATE.search(rule.summary):
        yield ("summary",), "summary is plain text, never a template; the model and the reading are added after it"
    yield from label_warnings(rule.labels)


def label_warnings(labels: dict[str, str]) -> Iterator[RuleWarning]:
    for name, value in labels.items():
        if name in _EXPORTED_LABELS:
            yield ("labels", name), f"the exported alerts set the label {name!r} themselves; choose another name"
        elif _TEMPLATE.search(value):
            yield ("labels", name), f"the label {name!r} is plain text, never a template; write its value out"


def misspelt_override(rule: Rule, inherited: Iterable[Rule]) -> Iterator[RuleWarning]:
    """Warns of a name that looks like a typo for a built-in rule's, and so adds a rule instead of changing that one.

    A name that extends a built-in one, such as AccuracyDropEU, or a rule for some models or slices, is taken as meant.
    """
    meant = nearest(rule.name, (each.name for each in inherited if each.signal == rule.signal), 0.85)
    if not meant or meant.lower() in rule.name.lower() or rule.model or rule.slice:
        return
    if abs(len(rule.name.replace("_", "")) - len(meant)) <= 1:
        yield ("name",), f"this is a new rule, and the built-in {meant} stays as it is; to change that, write its name"


def _syntax(field: str, glob: str) -> str:
    if glob.startswith("!"):
        return f"a glob has no '!', so {glob!r} matches nothing; {_NEGATIONS[field].format(glob.lstrip('!= '))}"
    if _VARIABLE.search(glob):
        return f"variables aren't expanded, so {glob!r} matches nothing; write the name out"
    lead = f"{glob!r} is read as a glob, in which only * and ? are special"
    if _REGEX.search(glob) or _BRACES.search(glob) or (field != "slice" and "," in glob):
        return f"{lead}; {_as_globs(glob)}"
    if _DOT_STAR.search(_DOTTED_VENDOR.sub("", glob)):
        return f"{lead}; {_as_globs(glob)}, or {glob.replace('.*', '.?*')!r} if the dot is part of the name"
    return ""


def _as_globs(pattern: str) -> str:
    text = re.sub(r"\.[*+]", "*", pattern.lstrip("=~^").rstrip("$"))
    text = re.sub(r"(?:\\[dw]|\[[^]]*\])([*+]?)", lambda found: "*" if found[1] else "?", text).replace("\\.", ".")
    group = re.fullmatch(r"([^({]*)[({]([^)}]*)[)}]([^({]*)", text)
    before, choices, after = group.groups() if group else ("", text, "")
    globs = [f"{before}{choice.strip()}{after}" for choice in re.split("[|,]", choices)]
    if re.search(r"\[[!^]", pattern) or any(not glob or re.search(r"[\\(){}|^$!]", glob) for glob in globs):
        return "write a list of names or globs"
    return f"write {globs[0] if len(globs) == 1 else globs!r}"


@lru_cache(maxsize=1024)
def _impossible_slice(signal: str, glob: str) -> str:
    known = slices_of(signal)
    if known is None or any(any_glob((glob,), name) for name in with_any_temperature(known)):
        return ""
    if known == (ALL,):
        hint = "it has no slices, so leave the field out"
    elif glob.lower() == ALL and ALL not in known:
        hint = "leave the field out to judge every slice"
    elif "," in glob:
        hint = _as_globs(glob)
    elif near := get_close_matches(glob.lower(), known, n=1, cutoff=0.7):
        hint = f"did you mean {near[0]!r}?"
    else:
        hint = f"choose from {', '.join(known)}"
    return f"{signal} never has the slice {glob!r}; {hint}"


def _wrong_way(rule: Rule) -> str:
    """The warning for a limit that a healthy model would cross, or "". An `info` rule may do that on purpose."""
    word, limit, worse = rule.comparison, rule.limit or 0.0, SIGNALS[rule.signal].worse
    if word not in _OPPOSITE or rule.severity == "info":
        return ""
    if worse == ("low" if word in ("above", "at_least") else "high"):
        return (
            f"{rule.signal} is worse when {worse}, so `{word}` fires while all is well; "
            f"write `{_OPPOSITE[word]}`, or `severity: info` if that is meant"
        )
    flawless = 0.0 if worse == "high" and rule.kind in ("rate", "count") else 1.0
    if not any(side(flawless, 1.0) > rule.crossed_past for side in rule.sides):
        return ""
    if worse == "either":
        instead = f"`beyond: {show(rule.kind, abs(limit) or 0.15)}`"
    else:
        instead = f"a limit over {show(rule.kind, 1 if rule.kind == 'ratio' else 0)}"
    return f"even a flawless model's {rule.signal} is {rule.limit_words}; write {instead}"


def _unrecorded(rule: Rule) -> Iterator[RuleWarning]:
    loss = "the baseline's recorded answers go unused"
    if rule.comparison == "beyond" and rule.severity != "info":
        yield ("beyond",), f"`beyond` fires on a model that has improved too, and {loss}; write `above`"
    elif rule.uses_recording and (rule.own_evidence or inf) < (usual := THRESHOLDS["page fresh"].odds):
        yield ("evidence",), f"with less `evidence` than {usual:.0e} it pages falsely more often; leave the field out"
