"""What a capture is, and a summary of it."""

from __future__ import annotations

from .facts import summarize, summarize_tf_config
from .report import format_summary

__all__ = ["format_summary", "summarize", "summarize_tf_config"]
