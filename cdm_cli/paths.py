"""Where the files that ship with the package, and the user's cache, are."""

from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent
# A wheel holds conf/ and datasets/ inside the package; a checkout holds them beside it.
_ROOT = PACKAGE if (PACKAGE / "conf").is_dir() else PACKAGE.parent
CONF = _ROOT / "conf"
DATASETS = _ROOT / "datasets"


def cache_folder() -> Path:
    return user_cache_path("cdm", appauthor=False)
