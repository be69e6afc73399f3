"""The gRPC methods whose messages are declared here."""

from __future__ import annotations

from .._core import DECLARED
from .catalogue import METHODS

__all__ = ["PATHS", "method_types"]

PATHS = list(METHODS)
method_types = DECLARED.method_types
