"""An optional transformer encoder, run on the CPU. Its libraries are imported on first use."""

from senselib.encoder.encoding import Encoder
from senselib.encoder.fetching import EncoderFiles, fetch
from senselib.encoder.passages import WINDOW

__all__ = ["WINDOW", "Encoder", "EncoderFiles", "fetch"]
