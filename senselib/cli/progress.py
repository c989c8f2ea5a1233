"""The log on stderr. A file gets every line. A terminal gets one line that says what is running now."""

import logging
import shutil
import sys

from senselib.cli.printing import printable_lines

_ERASE = "\r\x1b[K"


class Progress(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._running: dict[str, str] = {}
        self._done = 0

    def emit(self, record: logging.LogRecord) -> None:
        line = ("Warning: " if record.levelno >= logging.WARNING else "") + printable_lines(record.getMessage())
        if not sys.stderr.isatty():
            return print(line, file=sys.stderr, flush=True)
        step, is_running = getattr(record, "step", None), getattr(record, "running", False)
        if step and is_running:
            self._running[step] = line
        elif step:
            self._done += self._running.pop(step, None) is not None
        status = f"Step {self._done + 1}: {'; '.join(self._running.values())}" if self._running else ""
        kept = "" if step else f"{line}\n"
        print(_ERASE + kept + status[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        """After a step that failed."""
        if self._running:
            print(_ERASE, end="", file=sys.stderr)
