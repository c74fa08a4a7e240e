"""What a replay found, for people."""

import textwrap
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from sentinel.alerting.replay import Account, Episode, Moment
from sentinel.alerting.views import SEVERITIES
from sentinel.core.duration import format_duration
from sentinel.core.observation import ALL

_MAX_EPISODES = 3
"""Of one rule on one model. The latest are shown."""
_MAX_SLICES = 4
_WIDTH = 100


def replay_summary(account: Account) -> str:
    first, last, count = account.first, account.last, account.observations
    extent = f"from {_span(first, last)}" if last.time else "with no times, so no window empties and no silence shows"
    by_alert: dict[tuple[str, str], list[Episode]] = {}
    for episode in sorted(account.episodes, key=lambda each: -SEVERITIES.index(each.first.severity)):
        by_alert.setdefault((episode.first.rule, episode.first.model), []).append(episode)
    firing = [line for each in by_alert.values() if not each[-1].ended for line in _alert(each, last)]
    ended = [line for each in by_alert.values() if each[-1].ended for line in _alert(each, last)]
    parts = [
        f"{count:,} observation{'' if count == 1 else 's'} {extent}.",
        "" if account.episodes else "No rule fired.",
        "\n".join(["Still firing at the end:", *firing]) if firing else "",
        "\n".join(["Fired and ended:", *ended]) if ended else "",
        _names("Over the limit at the end, but not proven", account.pending),
        _names("Never fired", account.quiet),
        _names("Had trials, but could not be judged on them", account.unjudged),
        _names("Never had data", account.without_data),
    ]
    return "\n\n".join(filter(None, parts))


def _alert(episodes: Sequence[Episode], last: Moment) -> Iterator[str]:
    alert, earlier = episodes[0].first, episodes[:-_MAX_EPISODES]
    yield f"  {alert.rule} ({alert.severity})" + (f" for {_plain(alert.model)}" if alert.model else "")
    if earlier:
        yield f"    {len(earlier):,} earlier time{'' if len(earlier) == 1 else 's'}, from {_when(earlier[0].began)}"
    for episode in episodes[-_MAX_EPISODES:]:
        began, ended = episode.began, episode.ended
        when = _span(began, ended) if ended else f"since {_when(began)}{_lasting(began, last)}"
        yield f"    {when}{_slices(episode)}" + ("; ended for lack of data" if episode.went_silent else "")


def _slices(episode: Episode) -> str:
    names = [name for name, is_firing in episode.slices.items() if is_firing or episode.ended]
    if names in ([""], [ALL]):
        return ""
    more = f" and {len(names) - _MAX_SLICES} more" if len(names) > _MAX_SLICES else ""
    return f" on {', '.join(map(_plain, names[:_MAX_SLICES]))}{more}"


def _span(began: Moment, ended: Moment) -> str:
    start, end = _when(began), _when(ended)
    if began.time and start[:10] == end[:10]:
        start, end = start.removesuffix(" UTC"), end[11:]
    return f"{start} to {end}{_lasting(began, ended)}"


def _when(moment: Moment) -> str:
    return f"{datetime.fromtimestamp(moment.time, UTC):%Y-%m-%d %H:%M:%S} UTC" if moment.time else f"line {moment.line}"


def _lasting(began: Moment, ended: Moment) -> str:
    return f" ({format_duration(int(ended.time) - int(began.time))})" if began.time else ""


def _names(heading: str, names: Sequence[str]) -> str:
    text = f"{heading} ({len(names)}): {', '.join(names)}"
    return textwrap.fill(text, _WIDTH, subsequent_indent="  ", break_long_words=False) if names else ""


def _plain(name: str) -> str:
    """A log's names may hold a terminal's escapes."""
    return name if name.isprintable() else repr(name)
