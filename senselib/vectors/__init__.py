"""Texts as the words of a model, and those as vectors: global, by topic, or by an encoder."""
