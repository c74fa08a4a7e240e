"""What the comparison with a model's baseline has found, in words for the status page and the log."""

from sentinel.client.model import Model
from sentinel.monitor.lifecycle import Lifecycle, as_good


def cache_notice(model: Model, now: float) -> str:
    if not (sign := model.cache.sign(now)):
        return ""
    return (
        f"A gateway seems to answer repeated probes of {model.name!r} from its cache: {sign}. Only fresh questions "
        "are judged, and a change of server may go unseen. Exempt probes from the cache, or go around the gateway."
    )


def comparison_notice(server: Lifecycle, now: float) -> str:
    """Nothing for a server that pages, or that is unchanged and not worse."""
    model, epoch = server.model, server.epoch
    if cached := cache_notice(model, now):
        return cached
    if not (epoch and epoch.comparison) or server.fallen:
        return ""
    pairs, lead = epoch.comparison.total, f"The server of {model.name!r}"
    counts = f"Of {pairs.trials:,} of the baseline's questions it got {pairs.now:,} right, against {pairs.before:,}."
    if epoch.progress == "worse":
        return f"{lead} is worse than the baseline by enough to fail a rollout, though not yet to page. {counts}"
    if not (server.change or server.accepted_change):
        return ""
    if epoch.progress == "running" and server.change:
        return f"{lead} has changed, and is being compared with the baseline. {counts}"
    if epoch.progress != "undecided":
        accept = f"When it is here to stay, run: {model.reference.accept_command}"
        return f"{lead} has changed, and {as_good(model)}. {counts} {accept}"
    return (
        f"{lead} has changed, and the baseline's questions ran out before it proved no worse. {counts} Fresh ones go "
        "on. A baseline recorded with more --trials would settle it."
    )
