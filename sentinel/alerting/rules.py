"""The schema of a rules file."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)
from pydantic_core import InitErrorDetails, ValidationError

from sentinel.alerting.limits import OPERATORS, parse_limit, parse_number, show
from sentinel.alerting.views import SEVERITIES, Severity
from sentinel.core.duration import Duration, format_duration
from sentinel.core.errors import unknown_name
from sentinel.core.globs import any_glob, names_model
from sentinel.core.observation import OTHER
from sentinel.core.signals import CORRUPTION, LIVE, SIGNALS, Kind
from sentinel.stats.detector import TIE, Excess, Operator, sides

VERSION = 1
MAX_RULES = 500
"""Rules, in all files together. More are refused."""
DEFAULT_EVIDENCE = 10_000.0
DEFAULT_WINDOW = 900.0
RESERVED_LABELS = frozenset(
    {"alertname", "rule", "severity", "signal", "model", "slice", "scope"}
    | {"job", "instance", "namespace", "pod", "revision"}
)
"""Exported alerts are told apart by these, so a rule that set one would merge alerts."""

_IDENTIFIER = "^[A-Za-z][A-Za-z0-9_]{0,99}$"
_SHARE_SCHEMA = {"anyOf": [{"type": "number"}, {"type": "string", "pattern": r"^[-+]?[0-9.]+ ?%?$"}]}
_GLOBS_SCHEMA = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}, "minItems": 1}]}

Number = Annotated[float | None, WithJsonSchema(_SHARE_SCHEMA)]
Globs = Annotated[tuple[str, ...], WithJsonSchema(_GLOBS_SCHEMA)]
Evidence = Annotated[
    float | Literal["none"], WithJsonSchema({"anyOf": [{"type": "number", "minimum": 10}, {"const": "none"}]})
]


def _refusal(where: tuple[str | int, ...], cause: str) -> ValidationError:
    """An error that points at one field, so that the message can name its line."""
    details = InitErrorDetails(type="value_error", loc=where, input=None, ctx={"error": ValueError(cause)})
    return ValidationError.from_exception_data("rules", [details], hide_input=True)


def _labels(written: object) -> dict[str, str]:
    if not isinstance(written, Mapping) or len(written) > 20:
        raise ValueError("write up to 20 labels as a mapping, such as {team: search}")
    for name, value in written.items():
        if not re.fullmatch(_IDENTIFIER, str(name)):
            raise _refusal((str(name),), "a label's name is a letter, then letters, digits or underscores")
        if name in RESERVED_LABELS:
            raise _refusal((name,), f"Sentinel or Prometheus sets the label {name!r}; choose another name")
        if not _is_text(value) or len(str(value)) > 200:
            raise _refusal((str(name),), "a label's value is text of up to 200 characters; put it in quotes")
    return {str(name): str(value) for name, value in written.items()}


Labels = Annotated[dict[str, str], BeforeValidator(_labels)]


class _Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, hide_input_in_errors=True, allow_inf_nan=False
    )

    @classmethod
    def _refuse_unknown_fields(cls, written: Mapping[Any, Any]) -> None:
        for key in written:
            if key not in cls.model_fields:
                raise _refusal((str(key),), unknown_name("field", str(key), cls.model_fields))


class Rule(_Strict):
    """One limit on one signal, judged for each model and slice."""

    name: Annotated[str, WithJsonSchema({"type": "string", "pattern": _IDENTIFIER})]
    """The alert's name: a letter, then letters, digits or underscores. Unique, whatever the case."""
    signal: Annotated[str, WithJsonSchema({"enum": sorted(SIGNALS)})]
    """What is measured."""
    below: Number = None
    """Fire when the reading is under this. Write a share as 80% or 0.8."""
    above: Number = None
    """Fire when the reading is over this."""
    at_least: Number = None
    """Fire when the reading is this or more."""
    at_most: Number = None
    """Fire when the reading is this or less."""
    beyond: Number = None
    """Fire when a gap or a drop is larger than this in either direction."""
    absent_for: Duration | None = None
    """In place of a limit: fire when the signal has had no trial for this long."""
    severity: Severity = "warning"
    """`critical` is meant to page, `warning` to be read the same day, and `info` to describe."""
    enabled: bool = True
    """False keeps the rule in the file without judging it."""
    model: Globs = ()
    """The models to judge: a name or a glob (`*`, `?`), or a list of them. By default, all."""
    exclude_model: Globs = ()
    """The models to leave out, even if `model` matches them: a name or a glob, or a list of them."""
    slice: Globs = ()
    """The slices to judge: a name or a glob, or a list of them. By default, all."""
    evidence: Evidence = DEFAULT_EVIDENCE
    """The least mean number of trials between false alerts, or `none` for a plain threshold over `window`.

    On `accuracy_drop` it sets the threshold of a page, which by default is 1e8, or 1e6 on the baseline's questions.
    """
    rise: Annotated[float | None, WithJsonSchema({"type": ["number", "null"], "minimum": 1.5})] = None
    """For a check of live replies: also fire when its rate climbs to this many times its usual one, from 1.5.

    It needs the detector, so `evidence: none` turns it off.
    """
    window: Duration | None = None
    """How far back a rule on a count, or one with `evidence: none`, looks. By default, 15m."""
    min_trials: Annotated[int, Field(strict=True, ge=1, le=10**9)] = 1
    """Don't fire on fewer trials than this."""
    min_share: Number = None
    """For a count: the share of requests in the window that must cross the limit. By default, any one."""
    labels: Labels = Field(default_factory=dict)
    """Added to the exported alert, for routing. Names that Sentinel or Prometheus sets are refused."""
    summary: Annotated[str, Field(max_length=500)] = ""
    """Your own words, put before the reading and the limit. Plain text, never a template."""

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, written: Any) -> Any:
        if not isinstance(written, Mapping):
            raise ValueError("a rule is a mapping with a name, a signal and a limit")
        cls._refuse_unknown_fields(written)
        return written

    @field_validator("name")
    @classmethod
    def _name(cls, name: str) -> str:
        if not re.fullmatch(_IDENTIFIER, name):
            raise ValueError("a name is a letter, then up to 99 letters, digits or underscores, such as RecallLow")
        return name

    @field_validator("signal")
    @classmethod
    def _signal(cls, signal: str) -> str:
        if signal not in SIGNALS:
            raise ValueError(unknown_name("signal", signal, SIGNALS))
        return signal

    @field_validator("severity", mode="before")
    @classmethod
    def _severity(cls, severity: object) -> object:
        if severity not in SEVERITIES:
            raise ValueError(unknown_name("severity", str(severity), SEVERITIES))
        return severity

    @field_validator(*OPERATORS, mode="before")
    @classmethod
    def _limit(cls, written: object, info: ValidationInfo) -> float | None:
        if written is None or "signal" not in info.data:
            return None
        return parse_limit(SIGNALS[info.data["signal"]], str(info.field_name), written)

    @field_validator("absent_for", "window")
    @classmethod
    def _duration(cls, seconds: float | None) -> float | None:
        if seconds is not None and not 0.001 <= seconds <= 365 * 86400:
            raise ValueError("write a duration longer than zero and no longer than 365d")
        return seconds

    @field_validator("model", "exclude_model", "slice", mode="before")
    @classmethod
    def _globs(cls, written: object, info: ValidationInfo) -> tuple[str, ...]:
        items = written if isinstance(written, list | tuple) else [written]
        if written == [] or len(items) > 100 or not all(_is_text(item) and 0 < len(str(item)) <= 300 for item in items):
            purpose = "exclude none" if info.field_name == "exclude_model" else "match all"
            raise ValueError(f"write a name or a glob, or a list of up to 100; leave the field out to {purpose}")
        globs = tuple(str(item) for item in items)
        if OTHER in globs:
            raise ValueError(f"{OTHER!r} pools everything past a cap on labels, and is never judged")
        if info.field_name == "slice" and "signal" in info.data:
            _check_slices(globs, SIGNALS[info.data["signal"]].slices)
        return globs

    @field_validator("evidence", mode="before")
    @classmethod
    def _evidence(cls, written: object) -> object:
        if isinstance(written, str) and written.lower() == "none":
            return "none"
        try:
            evidence = parse_number(written, share=False)
        except ValueError:
            evidence = math.nan
        if not 10 <= evidence <= 1e15:
            raise ValueError("write none, or the mean trials between false alerts, from 10 to 1e15 (default 10000)")
        return evidence

    @field_validator("rise", mode="before")
    @classmethod
    def _rise(cls, written: object) -> float | None:
        factor = None if written is None else parse_number(written, share=False)
        if factor is not None and factor < 1.5:
            raise ValueError("write how many times the usual rate, such as 3, and at least 1.5; null turns it off")
        return factor

    @field_validator("min_share", mode="before")
    @classmethod
    def _min_share(cls, written: object) -> float | None:
        share = None if written is None else parse_number(written, share=True)
        if share is not None and not 0 < share <= 1:
            raise ValueError("a share of requests is above 0% and at most 100%")
        return share

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        given = [field for field in (*OPERATORS, "absent_for") if getattr(self, field) is not None]
        if not given:
            raise ValueError(f"{self.name} needs a limit ({', '.join(OPERATORS)}) or absent_for")
        if len(given) > 1:
            raise _refusal((given[1],), f"{self.name} has both {given[0]} and {given[1]}; write a rule for each")
        for field, cause in self._unused().items():
            if getattr(self, field) != Rule.model_fields[field].default:
                raise _refusal((field,), f"{field} {cause}")
        return self

    def _unused(self) -> dict[str, str]:
        """The fields that would do nothing on this rule, with the reason."""
        is_live_check = (
            SIGNALS[self.signal].source == LIVE and self.kind == "rate" and SIGNALS[self.signal].worse == "high"
        )
        unused = {} if is_live_check else {"rise": f"is for the checks of live replies, and {self.signal} is not one"}
        if self.absent_for is not None:
            fields = "evidence", "window", "min_trials", "min_share"
            return unused | dict.fromkeys(fields, "does nothing with absent_for")
        if self.kind == "count":
            return unused | (
                {} if self.evidence == "none" else {"evidence": "does nothing on a count; use window and min_share"}
            )
        unused["min_share"] = f"is for counts, and {self.signal} is a {self.kind}"
        if self.evidence != "none":
            unused["window"] = "needs `evidence: none`; without it, the detector weighs every trial"
        return unused

    @property
    def kind(self) -> Kind:
        return SIGNALS[self.signal].kind

    @property
    def comparison(self) -> Operator | None:
        """None for `absent_for`."""
        return next((word for word in OPERATORS if getattr(self, word) is not None), None)

    @property
    def limit(self) -> float | None:
        """None for `absent_for`."""
        return float(getattr(self, self.comparison)) if self.comparison else None

    @property
    def limit_words(self) -> str:
        """Such as `below 80%`."""
        if self.comparison is None or self.limit is None:
            return f"absent for {format_duration(self.absent_for or 0)}"
        words = f"{self.comparison.replace('_', ' ')} {show(self.kind, self.limit)}"
        words += f", or {self.rise:g} times its usual rate" if self.rise and self.span is None else ""
        return f"{words} in {show('rate', self.min_share)} of requests" if self.min_share else words

    @property
    def sides(self) -> tuple[Excess, ...]:
        return () if self.comparison is None or self.limit is None else sides(self.kind, self.comparison, self.limit)

    @property
    def crossed_past(self) -> float:
        """The excess past which the limit is crossed: `at_least` and `at_most` count a tie."""
        return -TIE if self.comparison in ("at_least", "at_most") else TIE

    @property
    def span(self) -> float | None:
        """The seconds over which a plain threshold is judged; None where the detector or `absent_for` decides."""
        plain = self.absent_for is None and (self.kind == "count" or self.evidence == "none")
        return self.window or DEFAULT_WINDOW if plain else None

    @property
    def is_on_fall(self) -> bool:
        """Whether it limits a fall from the baseline, and so gives the gate a limit."""
        return self.enabled and self.signal == "accuracy_drop" and self.comparison in ("above", "at_least")

    @property
    def is_on_corruption(self) -> bool:
        return self.enabled and self.signal == CORRUPTION and self.comparison in ("above", "at_least")

    @property
    def uses_recording(self) -> bool:
        """Whether `PageTest` decides its alert. A plain threshold and a limit of 0% need no test."""
        return self.is_on_fall and self.span is None and 0 < (self.limit or 0) < 1

    @property
    def own_evidence(self) -> float | None:
        return self.evidence if "evidence" in self.model_fields_set and self.evidence != "none" else None

    @property
    def definition(self) -> str:
        """All that decides the state of a series. Evidence gathered under one definition is void under another."""
        parts = self.signal, self.comparison, self.limit, self.evidence, self.span, self.min_trials, self.min_share
        return " ".join(map(str, (*parts, self.absent_for)))

    def matches(self, model: str, slice_: str) -> bool:
        return OTHER not in (model, slice_) and self.judges(model) and any_glob(self.slice, slice_)

    def judges(self, model: str) -> bool:
        return names_model(self.model, model) and not self.excludes(model)

    def excludes(self, model: str) -> bool:
        return bool(self.exclude_model) and names_model(self.exclude_model, model)

    @property
    def watched(self) -> tuple[str, ...]:
        """Each glob of `model` that `exclude_model` leaves something of, or "" for all models."""
        left = (glob for glob in self.model or ("",) if not _takes_all(self.exclude_model, glob or "*"))
        return tuple(dict.fromkeys(left))


def _takes_all(globs: tuple[str, ...], inner: str) -> bool:
    """Whether the globs match every model that `inner` does. A `?` is too short to stand for its `*`."""
    able = tuple(glob for glob in globs if glob == inner or "*" not in inner or "?" not in glob)
    return bool(able) and names_model(able, inner)


def _is_text(written: object) -> bool:
    return isinstance(written, str | int) and not isinstance(written, bool)


def _check_slices(globs: tuple[str, ...], fixed: tuple[str, ...]) -> None:
    for glob in globs:
        if fixed and not any(any_glob((glob,), name) for name in fixed):
            raise ValueError(unknown_name("slice", glob, fixed))


class RuleFile(_Strict):
    """Sentinel's alert rules."""

    version: Literal[1] = 1
    """The version of this format."""
    extends: Annotated[Literal["default"] | None, WithJsonSchema({"const": "default"})] = None
    """With `default`, this file's rules are laid over the built-in ones, by name and field. `null` clears a field."""
    labels: Labels = Field(default_factory=dict)
    """Labels for every rule of this file, and those that it inherits. A rule's own win."""
    rules: Annotated[tuple[Rule, ...], Field(max_length=MAX_RULES)]
    """Each rule is one limit on one signal. Required, unless the file has `extends`."""

    @model_validator(mode="before")
    @classmethod
    def _readable(cls, written: Any) -> Any:
        if not isinstance(written, Mapping):
            raise ValueError("a rules file is a mapping with `version: 1` and a list under `rules:`")
        # The version comes first: a newer file's unknown fields are not misspellings.
        version = written.get("version", VERSION)
        if isinstance(version, int) and version > VERSION:
            raise _refusal(("version",), f"this file is newer than version {VERSION}; upgrade Sentinel to read it")
        if version != VERSION or isinstance(version, bool):
            raise _refusal(("version",), f"write `version: {VERSION}`")
        cls._refuse_unknown_fields(written)
        if written.get("extends", "default") != "default":
            cause = (
                "write `extends: default`; only the built-in rules can be extended, and a folder joins your own files"
            )
            raise _refusal(("extends",), cause)
        rules = written.get("rules")
        if not isinstance(rules, list | tuple) or len(rules) > MAX_RULES:
            raise _refusal(("rules",), f"write a list of up to {MAX_RULES} rules, or [] for none")
        return written

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        seen: set[str] = set()
        for index, rule in enumerate(self.rules):
            # Runbook anchors are lower case.
            if rule.name.lower() in seen:
                raise _refusal(("rules", index, "name"), f"another rule is already named {rule.name}")
            seen.add(rule.name.lower())
        return self
