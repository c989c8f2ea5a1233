"""Word vectors as batches of words and rows."""
