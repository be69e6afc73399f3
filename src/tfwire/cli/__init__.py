"""The command line. Exit status: 0 done, 1 bad input, 2 bad usage. No failure shows a traceback."""

from .running import main, run

__all__ = ["main", "run"]
