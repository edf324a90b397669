"""The demo and the published data sets: where each one is, and fetching it."""

import hashlib
import logging
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from cdm_cli.config import suggest
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError, require
from cdm_cli.paths import DATASETS, cache_folder

if TYPE_CHECKING:
    from cdm_cli.data.reader import Reading

log = logging.getLogger(__name__)

DEMO = "demo"
TIMEOUT_SECONDS = (3, 10)  # to connect, and between two parts of a file


@dataclass(frozen=True)
class Dataset:
    name: str
    title: str
    examinees: int
    items: int
    skills: int
    terms: str
    citation: str
    files: dict[str, dict[str, str]]  # file name: its url and sha256
    scores: str = "."
    q_matrix: str | None = None
    skill_names: list[str] | None = None

    @property
    def cache(self) -> Path:
        return cache_folder() / "datasets" / self.name

    @property
    def user_folders(self) -> list[Path]:
        """Where the user may have put the files. These are only ever read."""
        roots = [os.environ.get("CDM_DATA_DIR"), "datasets"]
        return [Path(root).expanduser().absolute() / self.name for root in roots if root]

    def lacking(self, folder: Path) -> list[str]:
        return [name for name in self.files if not (folder / name).is_file()]

    def damaged(self, folder: Path) -> list[str]:
        return [
            name
            for name, source in self.files.items()
            if (folder / name).is_file()
            and hashlib.sha256((folder / name).read_bytes()).hexdigest() != source["sha256"]
        ]

    def at_hand(self) -> Path | None:
        """The first folder that holds every file, whole. A changed file of the user's is an InputError."""
        for folder in self.user_folders:
            if damaged := self.damaged(folder):
                raise InputError(
                    f"{folder / damaged[0]} is not the published file: it is cut short or was changed. "
                    f"Replace it with {self.files[damaged[0]]['url']}, or move the folder away to have "
                    "cdm download its own copy. To use changed data, pass it with --scores."
                )
            if not self.lacking(folder):
                return folder
        return None if self.lacking(self.cache) or self.damaged(self.cache) else self.cache


@cache
def published_datasets() -> dict[str, Dataset]:
    entries = yaml.safe_load((DATASETS / "catalogue.yaml").read_text(encoding="utf-8"))
    return {name: Dataset(name, **entry) for name, entry in entries.items()}


def dataset_names() -> list[str]:
    return [DEMO, *published_datasets()]


def find_dataset(name: str) -> Dataset:
    require(name in published_datasets(), f"There is no data set '{name}'. {suggest(name, dataset_names())}")
    return published_datasets()[name]


def load_dataset(name: str) -> "Reading":
    """A data set by name, downloaded first if it is not at hand."""
    from cdm_cli.data.reader import Reading, read_exam

    if name == DEMO:
        return Reading(
            read_exam(DATASETS / DEMO / "scores.csv", DATASETS / DEMO / "q.csv", DataSettings()).exam
        )
    dataset = find_dataset(name)
    folder = dataset.at_hand() or download(dataset)
    q_matrix = folder / dataset.q_matrix if dataset.q_matrix else None
    exam = read_exam(folder / dataset.scores, q_matrix, DataSettings()).exam
    # The reader's notes are about choices in reading, and a published set leaves none.
    return Reading(replace(exam, skills=tuple(dataset.skill_names or exam.skills)))


def download(dataset: Dataset) -> Path:
    """Fetch whatever the cache lacks. A file gets its name only once its checksum is right."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    log.info("Downloading %s to %s.", dataset.name, dataset.cache)
    log.info("Terms: %s", dataset.terms)
    log.info("Source: %s", dataset.citation)
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    for name, source in dataset.files.items():
        try:
            pooch.retrieve(
                source["url"], f"sha256:{source['sha256']}", name, dataset.cache, downloader=downloader
            )
        except (OSError, ValueError) as error:
            addresses = "".join(f"\n  {source['url']}" for source in dataset.files.values())
            raise InputError(
                f"Could not download {name} of {dataset.name}: {_cause(error)}. Try again, or put these "
                f"files in {dataset.user_folders[0]}:{addresses}\ndata=demo works offline."
            ) from error
    return dataset.cache


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "no connection to the server"
    if isinstance(error, requests.RequestException | ValueError):
        return "the file arrived cut short or changed"
    return f"the cache cannot be written ({error})"
