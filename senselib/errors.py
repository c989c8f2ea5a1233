"""The errors that senselib raises on purpose."""


class SenselibError(Exception):
    """A failure whose message gives the cause and the remedy. The command line exits 1."""


class InputError(SenselibError, ValueError):
    """Bad input or settings. The command line exits 2."""
