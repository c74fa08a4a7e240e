"""Where a baseline came from, in words."""

from sentinel.baseline.file import ModelBaseline
from sentinel.report.phrases import listed
from sentinel.report.wording import moment


def origin_words(baseline: ModelBaseline | None) -> str:
    """Nothing for one that was saved or learnt in the usual way."""
    if not (baseline and (origin := baseline.origin)):
        return ""
    when = moment(baseline.created)
    if not origin.is_accepted:
        lacks = f" It has no {listed(list(baseline.left_out))}, so those can't page." if baseline.left_out else ""
        return f"Pod {origin.by} recorded it for the fleet at {when}, and nobody has vouched for it yet.{lacks}"
    was = f", in place of that of {origin.was!r}" if origin.was else ""
    gave_up = f" It gave up: {origin.gave_up}." if origin.gave_up else ""
    return f"It was accepted on {origin.by} at {when}{was}.{gave_up}"
