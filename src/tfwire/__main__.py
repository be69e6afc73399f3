"""`python -m tfwire`."""

from .cli import run

run()
