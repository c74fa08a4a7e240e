"""The page of simulated faults."""

from collections.abc import Iterator

from sentinel.demo import serving, simulated
from tools.docgen.markdown import code, table


def blocks() -> Iterator[str]:
    faults = sorted(simulated.FAULTS.items())
    yield "Each is a value for `sentinel simulate --fault`."
    yield "## Faults of the model"
    yield table(("Fault", "The model"), ((code(name), it) for name, it in faults if name not in serving.FAULTS))
    yield "## Faults of the server"
    yield table(("Fault", "The server"), ((code(name), it) for name, it in faults if name in serving.FAULTS))
