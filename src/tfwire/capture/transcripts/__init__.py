"""Streams of messages as text format or JSON: telling, parsing and printing them."""
