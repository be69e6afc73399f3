"""The tensors in a TensorFlow checkpoint."""

from .reader import Checkpoint, Variable, load

__all__ = ["Checkpoint", "Variable", "load"]
