"""Which source gives each setting: a flag, else a variable, else the config file."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from pydantic import create_model
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from sentinel.core.errors import InputError
from sentinel.store.environment import FIELDS, PREFIX, refuse_misspelt_variables, variable_for
from sentinel.store.validation import Location
from sentinel.store.yaml_tree import Node

_KEYS = [(f"{section}.api_key", f"{section}.api_key_file") for section in ("upstream", "mirror")]


class Origin(IntEnum):
    FILE = 0
    VARIABLE = 1
    FLAG = 2


@dataclass(frozen=True, slots=True)
class GivenSetting:
    """One setting's value before validation, and where it came from."""

    value: Any
    origin: Origin
    source: str
    """The name of the file, variable or flag."""
    node: Node | None = None

    def place(self, inside: Location = ()) -> tuple[str, int | None]:
        return self.source, self.node.line_of(inside) if self.node else None

    def error(self, cause: str, inside: Location = ()) -> InputError:
        source, line = self.place(inside)
        return InputError(source, cause, line)


def given_settings(file: Mapping[str, GivenSetting], flags: Mapping[str, GivenSetting]) -> dict[str, GivenSetting]:
    """The value in force for each setting that any source gives, by its dotted name."""

    class Sources(BaseSettings):
        # A template that has nothing to fill in leaves a variable empty, which should not mask the file.
        model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

        @classmethod
        def settings_customise_sources(
            cls,
            settings_cls: type[BaseSettings],
            init_settings: PydanticBaseSettingsSource,
            env_settings: PydanticBaseSettingsSource,
            dotenv_settings: PydanticBaseSettingsSource,
            file_secret_settings: PydanticBaseSettingsSource,
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            return init_settings, env_settings, InitSettingsSource(settings_cls, _as_fields(file))

    refuse_misspelt_variables()
    # One flat, untyped field a setting, so that a mapping is replaced whole and a value keeps its origin.
    model = create_model("Given", __base__=Sources, **_as_fields(dict.fromkeys(FIELDS, (Any, None))))
    found = ((field.replace("__", "."), it) for field, it in model(**_as_fields(flags)) if it is not None)
    return _with_one_key(
        {
            name: GivenSetting(it, Origin.VARIABLE, variable_for(name)) if isinstance(it, str) else it
            for name, it in found
        }
    )


def _as_fields(by_setting: Mapping[str, Any]) -> dict[str, Any]:
    return {name.replace(".", "__"): it for name, it in by_setting.items()}


def _with_one_key(given: dict[str, GivenSetting]) -> dict[str, GivenSetting]:
    """The key and its file are two ways to give one setting, so either overrides both."""
    for keys in (it for it in _KEYS if all(name in given for name in it)):
        lower, higher = sorted(keys, key=lambda name: given[name].origin)
        if given[lower].origin == given[higher].origin:
            raise given[higher].error(f"set {' or '.join(keys)}, not both")
        del given[lower]
    return given
