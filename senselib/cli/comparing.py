"""The command that compares two models."""

COMMANDS: dict = {}
