"""Turning text into words: the analyzer, and matching lemmas to vectors."""
