"""What a capture is, and a summary of what it holds."""

from .screen import format_summary
from .shards import combine
from .summary import summarize

__all__ = ["combine", "format_summary", "summarize"]
