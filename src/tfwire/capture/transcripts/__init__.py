"""Streams of messages as text format or JSON: detecting, parsing and printing them."""
