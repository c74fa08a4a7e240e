"""Alert events, and questions that were asked again, as text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from textwrap import indent

from sentinel.alerting.event import AlertEvent, ask_command
from sentinel.alerting.views import SEVERITIES
from sentinel.core.duration import format_duration
from sentinel.core.observation import UNKNOWN, Example, Outcome
from sentinel.core.signals import SIGNALS
from sentinel.report.wording import plural


@dataclass(frozen=True, slots=True)
class Asked:
    example: Example
    outcome: Outcome | None
    """None if the reply can't be graded by itself."""

    @property
    def is_wrong(self) -> bool:
        return self.outcome not in (None, Outcome.CORRECT)


@dataclass(frozen=True, slots=True)
class Incident:
    """The last time that one alert fired on one host."""

    first: AlertEvent
    """Its firing, if the log goes back that far."""
    last: AlertEvent
    times: int


def incidents(events: Iterable[AlertEvent]) -> list[Incident]:
    """The most severe first, and of those the earliest."""
    found: dict[tuple[str, ...], Incident] = {}
    for event in sorted(dict.fromkeys(events), key=lambda event: event.time):
        earlier = found.get(key := (event.host, event.rule, event.model, event.slice))
        if earlier and earlier.last.is_firing and not event.is_firing:
            found[key] = Incident(earlier.first, event, earlier.times)
        else:
            found[key] = Incident(event, event, earlier.times + 1 if earlier else 1)
    return sorted(found.values(), key=lambda it: (-SEVERITIES.index(it.first.severity), it.first.fired))


def most_severe(every: Sequence[Incident]) -> list[Incident]:
    """With any change of the server, which may have been seen only after the page that it explains."""
    return [it for it in every if it.first.severity == every[0].first.severity or it.first.signal == "server_change"]


def incident_lines(incident: Incident) -> Iterator[str]:
    first, last = incident.first, incident.last
    subject = "" if first.model in ("", UNKNOWN) else f" for {first.model}"
    yield f"{first.rule} ({first.severity}){subject} on {first.host}"
    ending = "had not resolved when the log ends"
    if not last.is_firing:
        ending = f"resolved {format_duration(max(round(last.time - first.fired), 1))} later"
        ending += f": {last.reason}" if last.reason else ""
    again = f" It had fired {plural(incident.times - 1, 'time')} before." if incident.times > 1 else ""
    yield f"  Fired at {datetime.fromtimestamp(first.fired, UTC):%Y-%m-%d %H:%M:%S} UTC, and {ending}.{again}"
    yield _field("Finding" if first.is_firing else "At the end", first.summary)
    if first.signal in SIGNALS and (advice := SIGNALS[first.signal].advice):
        yield _field("What to do", advice)


def example_lines(example: Example, event: AlertEvent | None = None) -> Iterator[str]:
    """With its `event`, it says how to ask it again."""
    fields = {
        "Question": " ".join(filter(None, [example.probe, example.level])),
        "Asked": example.question,
        "Expected": example.expected,
        "Reply": example.reply or ("(none)" if example.question else ""),
        "Note": example.note,
        "Ask again": ask_command(example.name, event.model, event.upstream) if event and example.name else "",
    }
    return (_field(name, text) for name, text in fields.items() if text)


def again_lines(asked: Asked, before: Example) -> Iterator[str]:
    reply = asked.example.reply
    alike = "the same as before" if reply == before.reply else "not the same as before"
    yield _field("Reply now", reply or "(none)")
    yield _field("Result", f"{verdict(asked)}. {asked.example.note}" if asked.outcome else f"Not graded; {alike}.")


def verdict(asked: Asked) -> str:
    return "Not asked" if asked.outcome is None else "Wrong" if asked.is_wrong else "Right"


def score_line(asked: Iterable[Asked], url: str) -> str:
    graded = [it.is_wrong for it in asked if it.outcome]
    right = f"{url} got {graded.count(False)} of {plural(len(graded), 'question')} right."
    return f"{right} A few questions don't settle whether a server is worse; `sentinel compare` does."


def _field(name: str, text: str) -> str:
    """Later lines are indented, so that a reply can't pass for a line of the report."""
    return f"  {name + ':':<12}{indent(text.strip(), ' ' * 14).lstrip()}"
