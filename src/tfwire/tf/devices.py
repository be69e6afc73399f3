"""Devices, as one task describes them to another."""

from __future__ import annotations

from .._kinds import (
    FIXED64,
    INT32,
    INT64,
    STRING,
)
from .._message import Message, field, message, repeated


@message("tensorflow.InterconnectLink")
class InterconnectLink(Message):
    """A direct connection to another device."""

    device_id: int = field(1, INT32)
    type: str = field(2, STRING)
    strength: int = field(3, INT32)


@message("tensorflow.LocalLinks")
class LocalLinks(Message):
    """All of a device's direct connections."""

    link: list[InterconnectLink] = repeated(1, InterconnectLink)


@message("tensorflow.DeviceLocality")
class DeviceLocality(Message):
    """Where in its machine a device sits."""

    bus_id: int = field(1, INT32)
    numa_node: int = field(2, INT32)
    links: LocalLinks | None = field(3, LocalLinks)


@message("tensorflow.DeviceAttributes")
class DeviceAttributes(Message):
    """One device. Its `incarnation` changes when its task restarts."""

    name: str = field(1, STRING)
    device_type: str = field(2, STRING)
    memory_limit: int = field(4, INT64)
    locality: DeviceLocality | None = field(5, DeviceLocality)
    incarnation: int = field(6, FIXED64)
    physical_device_desc: str = field(7, STRING)
    xla_global_id: int = field(8, INT64)
