"""What a capture is, and a summary of what it holds."""

from .facts import summarize
from .screen import format_summary

__all__ = ["format_summary", "summarize"]
