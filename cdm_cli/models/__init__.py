"""The table of models. Each is imported on first use, since several load compiled code."""

from importlib import import_module

from cdm_cli.errors import require
from cdm_cli.models.contract import Model

MODELS = {
    "fuzzycdf_pooled": "PooledFuzzyCDF",
    "fuzzycdf": "FuzzyCDF",
    "aenmcf": "AENMCF",
    "dina": "DINA",
    "irt": "IRT",
    "pmf": "PMF",
    "nmf": "NMF",
    "item_mean": "ItemMean",
}


def model_class(name: str) -> type[Model]:
    require(name in MODELS, f"There is no model '{name}'. Choose from: {', '.join(MODELS)}.")
    return getattr(import_module(f"{__name__}.{name}"), MODELS[name])


def models_that(capability: type) -> list[str]:
    """The names of the models that follow one of the protocols in `contract`."""
    return [name for name in MODELS if isinstance(model_class(name), capability)]
