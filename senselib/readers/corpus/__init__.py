"""Corpora as batches of documents."""
