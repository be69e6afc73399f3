"""Streams of messages, as one table of framings. One frame is in memory at a time."""
