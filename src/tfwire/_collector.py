"""Pausing the cyclic collector for one large parse.

A parse makes many containers and no garbage. Left on, the collector searches them over and over,
which takes longer than the parse itself.
"""

from __future__ import annotations

import gc

_LARGE = 16384


def pause(size: int) -> bool:
    """Turn the collector off if `size` bytes of input are worth it. Give the result to `resume`."""
    paused = size > _LARGE and gc.isenabled()
    if paused:
        gc.disable()
    return paused


def resume(paused: bool) -> None:
    if paused:
        gc.enable()
