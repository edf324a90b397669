"""The decorator for compiled kernels, and their cache on disk."""

import hashlib
import inspect
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from cdm_cli.paths import cache_folder

_SHARED_KERNELS = Path(__file__).parent / "sampling"


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, without the GIL and cached. A kernel may call those of its own folder and `sampling/`."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        config: Any = numba.config
        users_choice = config.CACHE_DIR
        config.CACHE_DIR = str(_cache_for(Path(inspect.getfile(function)).parent))
        with suppress(RuntimeError):  # no folder is writable, so each run compiles afresh
            compiled.enable_caching()
        config.CACHE_DIR = users_choice
        return compiled

    return compile_lazily


@cache
def _cache_for(folder: Path) -> Path:
    """A cache named after all the code within a kernel's reach: numba sees changes to one file only."""
    sources = (path.read_bytes() for each in (folder, _SHARED_KERNELS) for path in sorted(each.glob("*.py")))
    digest = hashlib.sha256(b"".join(sources))
    return Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels") / digest.hexdigest()[:16]


class _Announcer(event.Listener):
    """Says once why the first run is slow."""

    announced = False

    def on_start(self, _: event.Event) -> None:
        if not self.announced:
            self.announced = True
            logging.getLogger(__name__).info("Compiling the model for this machine. Later runs skip this.")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
