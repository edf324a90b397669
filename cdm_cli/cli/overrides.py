"""The hand-over to Hydra: KEY=VALUE overrides in, plain settings out, and Hydra's errors cut to a line."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, ConfigKeyError, OmegaConfBaseException
from yaml import YAMLError, safe_dump

from cdm_cli.config import literal, suggest, typed
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError, require
from cdm_cli.paths import CONF

Values = dict[str, Any]


def quoted(text: object) -> str:
    """Any text as an override's value."""
    return QuotedString(literal(str(text)), Quote.single).with_quotes()


@dataclass(frozen=True)
class Configs:
    """A primary config in conf/, and perhaps the user's own --config-dir beside it."""

    name: str
    user_folder: Path | None = None

    def __post_init__(self) -> None:
        if self.user_folder is None:
            return
        require(self.user_folder.is_dir(), f"There is no folder {self.user_folder} (--config-dir).")
        for built_in in CONF.rglob("*.yaml"):
            theirs = self.user_folder / built_in.relative_to(CONF)
            require(
                not theirs.exists() or theirs.samefile(built_in),
                f"{theirs} has the name of a built-in config, so Hydra would ignore it. Rename it.",
            )

    @property
    def search_path(self) -> list[str]:
        """The override that adds the user's folder."""
        return (
            [f"hydra.searchpath=[{quoted(f'file://{self.user_folder.resolve()}')}]"]
            if self.user_folder
            else []
        )

    @contextmanager
    def opened(self) -> Iterator[None]:
        with hydra_errors(), initialize_config_dir(str(CONF), version_base="1.3"):
            yield

    def compose(self, overrides: Sequence[str]) -> tuple[Values, DictConfig]:
        """The resolved settings, and Hydra's own."""
        with self.opened():
            config = compose(self.name, [*self.search_path, *overrides], return_hydra_config=True)
            own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
            return cast(
                Values, OmegaConf.to_container(own, resolve=True, throw_on_missing=True)
            ), config.hydra

    def parse(self, overrides: Sequence[str]) -> list[Override]:
        with self.opened():
            parser = OverridesParser.create(GlobalHydra.instance().config_loader())
            parsed = []
            for override in overrides:
                require(
                    "=" in override or override.startswith("~"), f"'{override}' is not a KEY=VALUE setting."
                )
                parsed.append(parser.parse_override(override))
            return parsed


class _WithoutGroups(Configs):
    """Here `model=dina` sets a value, where with conf/ in sight it would choose a file."""

    @contextmanager
    def opened(self) -> Iterator[None]:
        with hydra_errors(), initialize(config_path=None, version_base="1.3"):
            yield


def overridden(values: Values, overrides: Sequence[str]) -> Values:
    """Overrides applied to settings that have no config groups, such as a saved run's."""
    ConfigStore.instance().store("given", literal(values))
    configs = _WithoutGroups("given")
    for override in configs.parse(overrides):
        require(not override.is_sweep_override(), f"'{override.input_line}' has several values. Give one.")
    return configs.compose(overrides)[0]


def config_text(part: str, job: Values, hydra_config: DictConfig) -> str:
    """What --cfg shows: the `job`'s settings, `hydra`'s or `all`."""
    own = {"hydra": OmegaConf.to_container(hydra_config)} if part != "job" else {}
    return safe_dump(own | (job if part != "hydra" else {}), sort_keys=False, allow_unicode=True)


def absolute(path: Path | None) -> str | None:
    """Paths bypass the override grammar, and hold for a job that starts in another folder."""
    return None if path is None else os.path.abspath(path.expanduser())  # noqa: PTH100 (links stay as named)


def with_files(values: Values, **data: str | None) -> Values:
    """Settings with the options that were given (--scores, --sheet ...) put in under `data`."""
    require(isinstance(values.get("data"), dict), "data=NAME does not apply here. Use --scores FILE.")
    return values | {
        "data": values["data"] | {key: value for key, value in data.items() if value is not None}
    }


def data_settings(overrides: Sequence[str], data_options: dict[str, str | None]) -> DataSettings:
    """For a command that takes only the `data.*` keys."""
    values = with_files(overridden({"data": asdict(DataSettings())}, overrides), **data_options)
    require(len(values) == 1, "Only data.* settings apply here.")
    return typed(DataSettings, values["data"], "data.")


@contextmanager
def hydra_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise InputError(_explain(error)) from error


def _explain(error: Exception) -> str:
    text, cause = str(error).strip(), error.__cause__
    if isinstance(error, MissingConfigException) and error.missing_cfg_file:
        group, _, name = error.missing_cfg_file.rpartition("/")
        if name.startswith("submitit_"):
            return f"{group}={name} needs the slurm extra: run `pip install '.[slurm]'` in a clone of cdm."
        return f"There is no {group or 'config'} '{name}'. {suggest(name, list(error.options or []))}"
    if isinstance(error, OverrideParseException):
        return f"Cannot read {error.override}. Write KEY=VALUE, and quote unusual values: KEY=\"'a b'\"."
    if isinstance(cause, ConfigAttributeError | ConfigKeyError) and (
        key := re.search(r"override '(.*)'", text)
    ):
        known = [str(each) for each in cause.parent_node] if isinstance(cause.parent_node, DictConfig) else []
        wrong = str(cause.key)
        return (
            f"There is no setting '{key[1]}'. {suggest(wrong, [each for each in known if each != 'hydra'])}"
        )
    if isinstance(error, YAMLError):
        return f"A config file is not valid YAML: {' '.join(text.split())}"
    return " ".join(
        str(each).strip().splitlines()[0] for each in (error, cause) if each and str(each).strip()
    )
