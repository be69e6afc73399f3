"""Detecting a message's type from its bytes, and why it does not decode."""
