"""What the comparison with a model's bank has found, for the status page and the log."""

from sentinel.client.model import Model
from sentinel.experiments.change import News
from sentinel.report.view import ServerChange


def cleared(model: Model) -> str:
    """Why the warning of a change has ended."""
    return f"the server has changed, and {_as_good(model)} on the baseline's questions"


def _as_good(model: Model) -> str:
    return "is no worse" if model.reference.pinned else "does as well as when Sentinel learnt it"


def server_change(model: Model, news: News, time: float) -> ServerChange:
    if change := model.watched.change:
        return ServerChange(time, model.name, "changed", change.cause, change.words)
    if news == "cleared":
        return ServerChange(time, model.name, "no_worse" if model.reference.pinned else "as_learnt")
    return ServerChange(time, model.name, "restored")


def cache_notice(model: Model, now: float) -> str:
    if not (sign := model.cache.sign(now)):
        return ""
    return (
        f"A gateway seems to answer repeated probes of {model.name!r} from its cache: {sign}. Only fresh questions "
        "are judged, and a change of server may go unseen. Exempt probes from the cache, or go around the gateway."
    )


def comparison_notice(model: Model, now: float) -> str:
    """Nothing for a server that has not changed, or that pages."""
    watched, bank = model.watched, model.era.bank if model.era else None
    if cached := cache_notice(model, now):
        return cached
    if bank is None or bank.status in ("worse", "recovered") or not (watched.change or watched.cleared):
        return ""
    pairs = bank.gate.total
    counts = f"Of {pairs.trials:,} of the baseline's questions it got {pairs.now:,} right, against {pairs.before:,}."
    lead = f"The server of {model.name!r} has changed"
    if bank.status == "running":
        return f"{lead}, and is being compared with the baseline. {counts}"
    if bank.status == "no_worse":
        return f"{lead}, and {_as_good(model)}. {counts} Record a new baseline when it is here to stay."
    return (
        f"{lead}, and the baseline's questions ran out before it proved no worse. {counts} Fresh ones go on. "
        "A baseline recorded with more --trials would settle it."
    )
