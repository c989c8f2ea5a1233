"""An optional transformer encoder, run on the CPU."""
