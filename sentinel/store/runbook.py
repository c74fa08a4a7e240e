"""Where the runbook is."""

from pathlib import Path

RUNBOOK_ROUTE = "/runbook"


def runbook_path() -> Path:
    """The wheel carries it beside this module; a checkout has it under docs/."""
    packaged = Path(__file__).with_name("runbook.md")
    return packaged if packaged.exists() else Path(__file__).parents[2] / "docs" / "runbook.md"
