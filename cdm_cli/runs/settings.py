"""The settings of each pipeline, with their valid ranges."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from cdm_cli.config import typed
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import require
from cdm_cli.models import model_class

DEFAULT_TRAIN_RATIO = 0.8


@dataclass
class ScoringSettings:
    """For the commands that use a finished run."""

    data: DataSettings
    seed: int
    workers: int | None

    def __post_init__(self) -> None:
        require(self.seed >= 0, f"seed must be 0 or more, not {self.seed}.")
        require(self.workers is None or self.workers >= 1, f"workers must be at least 1, not {self.workers}.")


@dataclass
class TrainSettings(ScoringSettings):
    model: dict[str, Any]  # `name`, and that model's own settings
    train_ratio: float | None
    test: str | None
    report: bool | None
    check_fit: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.train_ratio is None or 0 < self.train_ratio <= 1,
            f"train_ratio must be above 0 and at most 1, not {self.train_ratio}.",
        )
        require(
            self.train_ratio is None or self.test is None,
            "--test names the cells to hold out, so leave out train_ratio.",
        )
        self.model_settings()

    @property
    def model_name(self) -> str:
        return str(self.model.get("name"))

    def model_settings(self) -> Any:
        own = {key: value for key, value in self.model.items() if key != "name"}
        return typed(model_class(self.model_name).settings_type, own, "model.")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def train_settings(values: Mapping[Any, Any], in_sweep: bool = False) -> TrainSettings:
    """Checked settings, with the defaults that depend on the kind of run filled in."""
    settings = typed(TrainSettings, values)
    for path in (settings.data.scores, settings.data.q_matrix, settings.test):
        require(path is None or Path(path).exists(), f"There is no file {path}.")
    if not settings.data.scores:
        as_published = DataSettings(settings.data.name, encoding=settings.test and settings.data.encoding)
        require(settings.data == as_published, "--q-matrix, --sheet, --encoding and data.* go with --scores.")
    if settings.train_ratio is None and settings.test is None:
        uses_every_answer = settings.data.scores and not in_sweep
        settings = replace(settings, train_ratio=1.0 if uses_every_answer else DEFAULT_TRAIN_RATIO)
    return replace(settings, report=not in_sweep) if settings.report is None else settings
