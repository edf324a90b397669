"""Settings: YAML in conf/ holds the values, and dataclasses hold their types and valid ranges."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, TypeVar, cast

import numpy as np
from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf.errors import ConfigKeyError, OmegaConfBaseException

from cdm_cli.errors import InputError
from cdm_cli.models import model_class
from cdm_cli.paths import CONF

Schema = TypeVar("Schema")


def typed(schema: type[Schema], values: Mapping[Any, Any], prefix: str = "") -> Schema:
    """Check values against a fresh schema, which also catches keys that were added with `+`."""
    try:
        merged = OmegaConf.merge(OmegaConf.structured(schema), literal(values))
        return cast(Schema, OmegaConf.to_object(merged))
    except ConfigKeyError as error:
        known = list(getattr(error.object_type, "__dataclass_fields__", ()))
        raise InputError(
            f"There is no setting '{prefix}{error.full_key}'. {suggest(str(error.key), known)}"
        ) from error
    except OmegaConfBaseException as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"Bad value for '{prefix}{error.full_key or ''}': {cause}") from error


def literal(value: Any) -> Any:
    """What OmegaConf takes as it is: every `${` escaped, and NumPy's numbers as Python's."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        return {key: literal(each) for key, each in value.items()}
    if isinstance(value, list | ListConfig):
        return [literal(each) for each in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


def suggest(wrong: str, known: list[str]) -> str:
    if close := get_close_matches(wrong, known, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(known)}." if known else ""


def model_settings(name: str, **overrides: Any) -> Any:
    """A model's default settings, with any overrides; nested ones as dictionaries."""
    schema = model_class(name).settings_type
    values = cast(
        DictConfig, OmegaConf.merge(OmegaConf.load(CONF / "model" / f"{name}.yaml"), literal(overrides))
    )
    del values["name"]
    return typed(schema, values, "model.")
