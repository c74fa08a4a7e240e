"""An exported alert, in a form that belongs to neither Prometheus nor Grafana."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Group = Literal["page", "pod", "fleet", "health"]
READING = "{{ reading }}"
"""Stands in a summary for the value of `reading`. The operator's own text can't hold it, once escaped."""
OWN = "__own__"
"""Stands among a lookup's matchers for those that keep it to the alert's own series."""


class Lookup(NamedTuple):
    """A query that an alert's text quotes. It gives one series for each alert, which has all of the alert's labels."""

    query: str
    keys: tuple[str, ...] = ()
    """The labels that `OWN` stands for."""


@dataclass(frozen=True, slots=True)
class ExportedAlert:
    name: str
    group: Group
    condition: str
    """PromQL that is positive for each series that should alert."""
    summary: str
    """A Go template, as are the description, the notes and the labels' values."""
    description: str
    labels: Mapping[str, str] = field(default_factory=dict)
    """Without a severity here, the series' own carries through."""
    reading: str = ""
    """PromQL for the number in the summary, with the same labels as the condition."""
    is_share: bool = False
    hold: str = ""
    """How long the condition must last."""
    lookups: Mapping[str, Lookup] = field(default_factory=dict)
    """By name. One called `host` gives the pod to link to, where that is not the alert's own."""
    notes: Mapping[str, str] = field(default_factory=dict)
    """More annotations."""
    has_model: bool = False


def as_text(text: str) -> str:
    """A Go template that yields the text unchanged."""
    return text.replace("{{", '{{ "{{" }}')


def opening(lookup: str) -> str:
    """Stands for the action that makes a lookup's series the dot. The operator's own text can't hold it."""
    return f"{{{{ lookup {lookup} }}}}"


def quoting(lookup: str, found: str, otherwise: str = "") -> str:
    """A template in whose `found` part `.Labels` and `.Value` are those of the lookup's series."""
    return opening(lookup) + found + (otherwise and "{{ else }}" + otherwise) + "{{ end }}"


def pod_of(labels: str) -> str:
    return f"{{{{ or {labels}.pod {labels}.instance }}}}"


REVISION = "{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}"
