"""Compiling kernels with Numba, cached even where the package cannot be written to."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba

# Reordering sums lets loops vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def _cache_elsewhere_if_read_only() -> None:
    if numba.config.CACHE_DIR or os.access(os.path.dirname(__file__), os.W_OK):
        return
    # An executor's home is often read-only too. Cached code is executed, so the folder must be ours alone.
    folder = os.path.join(tempfile.gettempdir(), f"senselib-kernels-{os.getuid()}")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    private = os.stat(folder).st_uid == os.getuid()
    os.environ["NUMBA_CACHE_DIR"] = numba.config.CACHE_DIR = folder if private else tempfile.mkdtemp()
    if not os.access(os.path.expanduser("~"), os.W_OK):  # for a package in a zip, Numba looks only here
        os.environ.setdefault("XDG_CACHE_HOME", numba.config.CACHE_DIR)


def _compile(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError):  # Numba has no cache for a package in an archive that is not named .zip
        compiled.enable_caching()
    return compiled


_cache_elsewhere_if_read_only()
kernel = partial(_compile, fastmath=_FAST_MATH)
ordered_kernel = _compile  # adds in the order written, so the result does not depend on how the work is cut up
