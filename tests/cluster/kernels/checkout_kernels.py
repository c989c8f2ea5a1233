"""Lets a zipped or installed senselib use the checkout's compiled kernels, which Numba finds by path."""

from pathlib import Path

from numba.core.caching import InTreeCacheLocator


class InTheCheckout:
    @staticmethod
    def from_function(function, file):
        source = Path(__file__).parents[3] / "senselib" / file.rpartition("/senselib/")[2]
        return InTreeCacheLocator.from_function(function, str(source))
