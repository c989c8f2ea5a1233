"""One vector per word sense. The public API is the names below and `senselib.spark`; every other module is private."""

from typing import TYPE_CHECKING, Any

from senselib.errors import InputError, SenselibError
from senselib.version import __version__

if TYPE_CHECKING:
    from senselib.api.sense_model import SenseModel

__all__ = ["InputError", "SenseModel", "SenselibError", "__version__"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `--help` and each of Spark's workers do not pay for it.
    if name == "SenseModel":
        from senselib.api.sense_model import SenseModel

        return SenseModel
    raise AttributeError(f"module 'senselib' has no attribute {name!r}")
