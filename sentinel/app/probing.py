"""What `run` and `check` both need before they can probe."""

import logging
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from sentinel.baseline.file import BaselineFile
from sentinel.client.endpoint import Endpoint
from sentinel.core.errors import InputError
from sentinel.core.settings import Settings, Upstream
from sentinel.probes.enabled import by_name
from sentinel.probes.trial import Family
from sentinel.relay.proxy.endpoint import load_trust
from sentinel.store.credentials import read_api_key

if TYPE_CHECKING:
    from sentinel.fleet.kube import Kube

log = logging.getLogger(__name__)


def enabled_families(settings: Settings, baseline: BaselineFile | None = None) -> list[Family]:
    enabled, models = settings.probes.enabled, baseline.models if baseline else ()
    recorded = [name for model in models for name in (*(level.probe for level in model.levels), *model.left_out)]
    named = (each for name, each in by_name(settings.probes, recorded).items() if enabled is None or name in enabled)
    chosen = list({family.name: family for each in named for family in each}.values())
    lacking = [family for family in chosen if family.needs_tasks and settings.files.tasks is None]
    if lacking and enabled is not None:
        raise InputError("probes.enabled", f"the {lacking[0].name} family needs your own questions; pass --tasks FILE")
    return [_at_levels(family, settings.probes.levels.get(family.name)) for family in chosen if family not in lacking]


def _at_levels(family: Family, levels: Collection[str] | None) -> Family:
    """A baseline chooses among the levels that are configured, if any are."""
    if not (levels and family.baseline_levels):
        return family
    return replace(family, baseline_levels=tuple(level for level in family.levels if level in levels))


def open_endpoint(settings: Settings) -> Endpoint:
    upstream = settings.upstream
    return Endpoint(upstream, settings.probes.timeout, _rotating_key(upstream), load_trust(upstream.ca_file))


def open_kube() -> "Kube":
    """Its library is loaded only for a fleet."""
    from sentinel.fleet.kube import Kube

    return Kube()


def _rotating_key(upstream: Upstream) -> Callable[[], str | None]:
    """A key file must be readable at start. Later, while it is being replaced, the last key serves."""
    key, readable = read_api_key(upstream), True

    def current() -> str | None:
        nonlocal key, readable
        try:
            key, readable = read_api_key(upstream), True
        except InputError as error:
            if readable:
                log.warning("%s; probes keep the last key", error)
            readable = False
        return key

    return current
