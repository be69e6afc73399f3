"""The small files beside a model's weights."""

from __future__ import annotations

from .._core import DOUBLE, STRING, UINT64, Message, field, message, repeated
from .graph import VersionDef


@message("tensorflow.FingerprintDef")
class FingerprintDef(Message):
    """The hashes in a SavedModel's fingerprint.pb."""

    saved_model_checksum: int = field(1, UINT64)
    graph_def_program_hash: int = field(2, UINT64)
    signature_def_hash: int = field(3, UINT64)
    saved_object_graph_hash: int = field(4, UINT64)
    checkpoint_hash: int = field(5, UINT64)
    version: VersionDef | None = field(6, VersionDef)
    uuid: str = field(7, STRING)


@message("tensorflow.CheckpointState")
class CheckpointState(Message):
    """The text file called `checkpoint`, which names the newest checkpoints."""

    model_checkpoint_path: str = field(1, STRING)
    all_model_checkpoint_paths: list[str] = repeated(2, STRING)
    all_model_checkpoint_timestamps: list[float] = repeated(3, DOUBLE)
    last_preserved_timestamp: float = field(4, DOUBLE)
