"""The names of settings and of their `SENTINEL_SECTION__KEY` variables."""

import os
import re
from difflib import get_close_matches
from typing import Any, get_origin

from pydantic.fields import FieldInfo

from sentinel.core.errors import InputError
from sentinel.core.settings import Settings

PREFIX = "SENTINEL_"
SECTIONS: dict[str, Any] = {name: field.annotation for name, field in Settings.model_fields.items()}
FIELDS: dict[str, FieldInfo] = {
    f"{section}.{name}": field for section, model in SECTIONS.items() for name, field in model.model_fields.items()
}
"""Every setting, by its dotted name."""

# What Kubernetes sets for each Service. One whose name holds two hyphens gets two underscores.
_SERVICE_LINK = re.compile(r"_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT(_\d+_[A-Z]+(_[A-Z]+)?)?)$")


def variable_for(setting: str) -> str:
    return PREFIX + setting.replace(".", "__").upper()


def is_mapping(setting: str) -> bool:
    return get_origin(FIELDS[setting].annotation) is dict


def refuse_misspelt_variables() -> None:
    """Raises InputError for a variable that looks like a setting's, which would otherwise be ignored."""
    names = {name.upper() for name in os.environ}
    valid = {variable_for(setting): setting for setting in FIELDS}
    one_underscore = {name.replace("__", "_"): name for name in valid.keys() - names}
    for name in sorted(names - valid.keys()):
        if name in one_underscore:
            raise InputError(name, f"unknown variable; did you mean {one_underscore[name]}, with two underscores?")
        if not name.startswith(PREFIX) or "__" not in name:
            continue
        if name.removeprefix(PREFIX).partition("__")[0].lower() not in SECTIONS and _SERVICE_LINK.search(name):
            continue
        parent = "__".join(name.split("__")[:2])
        if parent in valid and is_mapping(valid[parent]):
            raise InputError(name, f"unknown variable; set {parent} to a JSON object")
        nearest = get_close_matches(name[:80], valid, n=1, cutoff=0)[0]
        raise InputError(name, f"unknown variable; did you mean {nearest}?")
