"""What `sentinel baseline` says: what a baseline holds, and what a new one gives up."""

from collections.abc import Iterator

from sentinel.baseline.file import BaselineLevel, ModelBaseline
from sentinel.report.origin import origin_words
from sentinel.report.view import Report
from sentinel.report.wording import moment, plural

_FEWEST_FOR_A_SHARE = 10


def baseline_lines(baseline: ModelBaseline, *, is_learnt: bool) -> Iterator[str]:
    when = moment(baseline.created)
    saved = f"Sentinel began to learn it at {when}, and nobody has vouched for it." if is_learnt else ""
    also = f" (also {', '.join(baseline.stands_for)})" if baseline.stands_for else ""
    yield f"{baseline.model}{also}: {origin_words(baseline) or saved or f'It was recorded at {when}.'}"
    if baseline.server:
        yield "  Server: " + ", ".join(f"{name} {value}" for name, value in baseline.server.items())
    names = [_name(level) for level in baseline.levels]
    for name, level in zip(names, baseline.levels, strict=True):
        yield f"  {name:<{max(map(len, names))}}  {level.accuracy:>4.0%} of {plural(level.trials, 'question')}"
    for name, why in baseline.left_out.items():
        yield f"  Left out: {name}, since {why.rstrip('.')}"


def losses(compared: Report) -> list[str]:
    """On the baseline's own questions, the worst first."""
    return [
        f"{it.probe} {_fall(it.before, it.trials, it.now, it.trials)}" for it in compared.families if it.now < it.before
    ]


def given_up(old: ModelBaseline, new: ModelBaseline) -> list[str]:
    """From one recording to the next, the largest first. Their questions differ, so a point or two may be chance."""
    now, found = {level.probe: level for level in new.levels}, list[tuple[float, str]]()
    for before in old.levels:
        name, after = before.probe, now.get(before.probe)
        if after is None:
            found.append((before.accuracy, f"{name} ({before.accuracy:.0%}, no longer watched)"))
        elif after.level != before.level:
            if _is_easier(after, before):
                levels = f"{before.accuracy:.0%} at {before.level} to {after.accuracy:.0%} at the easier {after.level}"
                found.append((before.accuracy / 2, f"{name} {levels}"))
        elif round(100 * after.accuracy) < round(100 * before.accuracy):
            fall = _fall(before.right, before.trials, after.right, after.trials)
            found.append((before.accuracy - after.accuracy, f"{name} {fall}"))
    return [words for _, words in sorted(found, key=lambda it: -it[0])]


def _is_easier(level: BaselineLevel, other: BaselineLevel) -> bool:
    if level.family.is_shaped:
        return not level.shape.contains(other.shape)
    order = level.family.levels
    return other.level in order and order.index(level.level) < order.index(other.level)


def _fall(before: int, of_before: int, now: int, of_now: int) -> str:
    if min(of_before, of_now) < _FEWEST_FOR_A_SHARE:
        return f"{before} of {of_before} to {now} of {of_now}"
    return f"{before / of_before:.0%} to {now / of_now:.0%}"


def _name(level: BaselineLevel) -> str:
    return level.probe if level.is_path else f"{level.probe} {level.level}"
