"""Cognitive diagnosis from exam scores and a Q-matrix. The Python API is `load`, `fit` and `predict`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cdm_cli.api import Exam, Fitted, InputError, Results, fit, load, predict

__all__ = ["Exam", "Fitted", "InputError", "Results", "fit", "load", "predict"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts quickly."""
    if name in __all__:
        return getattr(import_module("cdm_cli.api"), name)
    raise AttributeError(f"module 'cdm_cli' has no attribute '{name}'")
