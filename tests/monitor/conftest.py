import pytest

from tests import virtual_time
from tests.simulation import SimulatedCaller, saved_baseline, settings

FAMILIES = ["arithmetic", "tools", "context"]


@pytest.fixture(scope="package")
def pinned():
    """Short questions, tools and a context of 5,000 tokens, all answered rightly."""
    config = settings(probes={"enabled": FAMILIES}, baseline={"trials": 40})
    return virtual_time.run(saved_baseline(config, SimulatedCaller()))
