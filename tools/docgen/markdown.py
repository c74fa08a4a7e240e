"""Tables and names in Markdown."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(map(_cell, row))} |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def code(*names: object) -> str:
    return ", ".join(f"`{name}`" for name in names)
