"""Grafana's JSON for the few kinds of panel that the dashboard uses.

Grafana's schema allows only objects in an override, so a table's columns share one unit, range and set of mappings.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

Json = dict[str, Any]

SOURCE = {"type": "prometheus", "uid": "prometheus"}
WIDTH = 24
# Grafana's default is green, which it would also give to a missing value.
_NEUTRAL = {"color": {"mode": "fixed", "fixedColor": "text"}, "noValue": "no data"}

WHOLE = {"decimals": 0}
PERCENT = WHOLE | {"min": 0, "max": 100}
BAR = {"color": {"mode": "fixed", "fixedColor": "blue"}, "custom.cellOptions": {"type": "gauge", "mode": "basic"}}
WORD = {"custom.cellOptions": {"type": "color-text"}}
FIRST_WORD = -1000
"""Numbers from here up stand for words. No reading or label is so low."""


class Column(NamedTuple):
    title: str
    query: str
    look: Json | None = None


def _panel(kind: str, title: str, about: str, targets: Sequence[Json], defaults: Json, **more: Any) -> Json:
    return {
        "type": kind,
        "title": title,
        "description": about,
        "datasource": SOURCE,
        "targets": [{"refId": chr(ord("A") + index)} | target for index, target in enumerate(targets)],
        "fieldConfig": {"defaults": _NEUTRAL | defaults, "overrides": []},
    } | more


def stat(title: str, about: str, query: str, style: Json, *, alarm: str = "", legend: str = "") -> Json:
    """With `alarm`, it takes that colour from 1 up."""
    steps = [{"value": None, "color": "text"}, {"value": 1, "color": alarm}]
    colours = {"color": {"mode": "thresholds"}, "thresholds": {"mode": "absolute", "steps": steps}} if alarm else {}
    target = {"expr": query, "instant": True, "range": False, "legendFormat": legend or title}
    options = {"graphMode": "none", "reduceOptions": {"calcs": ["last"]}}
    return _panel("stat", title, about, [target], style | colours, options=options)


def graph(title: str, about: str, unit: str, lines: Mapping[str, str]) -> Json:
    """`lines` has a query for each legend. The line named `limit` is dashed."""
    targets = [{"expr": query, "range": True, "legendFormat": legend} for legend, query in lines.items()]
    style = {"unit": unit, "color": {"mode": "palette-classic"}, "custom": {"axisSoftMin": 0}}
    # With this least step, a rate still spans four scrapes when they are a minute apart.
    panel = _panel("timeseries", title, about, targets, style, interval="1m")
    if "limit" in lines:
        dashed = {"color": {"mode": "fixed", "fixedColor": "red"}, "custom.lineStyle": {"fill": "dash", "dash": [8, 8]}}
        panel["fieldConfig"]["overrides"] = [_override("limit", dashed)]
    return panel


def table(
    title: str,
    about: str,
    labels: Sequence[str],
    columns: Sequence[Column],
    *,
    sort: str,
    lowest_first: bool = False,
    style: Json = PERCENT,
) -> Json:
    """A row for each set of labels. `sort` names a column, for largest first, or a label that holds a number."""
    targets = [{"expr": column.query, "instant": True, "range": False, "format": "table"} for column in columns]
    values = ["Value"] if len(columns) == 1 else [f"Value #{chr(ord('A') + index)}" for index in range(len(columns))]
    layout = {
        "excludeByName": {"Time": True},
        "indexByName": {name: index for index, name in enumerate([*labels, *values])},
        "renameByName": {value: column.title for value, column in zip(values, columns, strict=True)},
    }
    steps: Json = {"merge": {}}
    if sort in labels:
        steps["convertFieldType"] = {"conversions": [{"targetField": sort, "destinationType": "number"}]}
    order = {"field": sort, "desc": not (lowest_first or sort in labels)}
    steps |= {"organize": layout, "sortBy": {"sort": [order]}}
    transformations = [{"id": name, "options": options} for name, options in steps.items()]
    blank = {"type": "special", "options": {"match": "empty", "result": {"text": "-"}}}
    defaults = style | {"mappings": [*style.get("mappings", ()), blank], "custom": {"filterable": True, "minWidth": 80}}
    panel = _panel("table", title, about, targets, defaults, transformations=transformations)
    panel["fieldConfig"]["overrides"] = [_override(column.title, column.look) for column in columns if column.look]
    return panel


def _override(field: str, look: Json) -> Json:
    properties = [{"id": name, "value": value} for name, value in look.items()]
    return {"matcher": {"id": "byNames", "options": {"names": [field]}}, "properties": properties}


def words(colours: Mapping[str, str]) -> Json:
    """The style that shows these words, each in its colour, for the numbers from FIRST_WORD up."""
    numbered = enumerate(colours.items(), FIRST_WORD)
    options = {str(number): {"text": word, "color": colour} for number, (word, colour) in numbered}
    return {"mappings": [{"type": "value", "options": options}]}


def mark(name: str, colour: str, query: str, title: str) -> Json:
    """Shades the graphs for as long as the query has a row."""
    shown = {"name": name, "enable": True, "iconColor": colour, "titleFormat": title}
    return shown | {"datasource": SOURCE, "expr": query, "step": "1m"}


def variable(label: str, series: str, *, only: str = "") -> Json:
    """It picks any number of the label's values, or one if `only` gives the default."""
    common = {"type": "query", "name": label, "datasource": SOURCE, "refresh": 2, "sort": 1}
    common["query"] = f"label_values({series}, {label})"
    if only:
        return common | {"current": {"text": only, "value": only}}
    # `.*` also matches a series that lacks the label.
    return common | {"multi": True, "includeAll": True, "allValue": ".*", "current": {"text": "All", "value": "$__all"}}


def lay_out(sections: Mapping[str, Sequence[tuple[int, Sequence[Json]]]], folded: Collection[str]) -> list[Json]:
    """A section has lines, each a height and the panels that share it. A folded one asks nothing until opened."""
    ids, top = count(1), 0

    def placed(lines: Sequence[tuple[int, Sequence[Json]]]) -> Iterator[Json]:
        nonlocal top
        for height, panels in lines:
            width = WIDTH // len(panels)
            for index, panel in enumerate(panels):
                yield panel | {"id": next(ids), "gridPos": {"x": index * width, "y": top, "w": width, "h": height}}
            top += height

    laid: list[Json] = []
    for title, lines in sections.items():
        heading, *panels = placed([(1, [{"type": "row", "title": title}]), *lines])
        if title in folded:
            laid.append(heading | {"collapsed": True, "panels": panels})
            top = heading["gridPos"]["y"] + 1
        else:
            laid += [heading | {"collapsed": False, "panels": []}, *panels]
    return laid
