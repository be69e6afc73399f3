"""Settling what an input is, through any layers of text encoding and compression.

Looks alone mislead: binary can be printable, and hex is also base64. So each reading that the input
could have is rated, and the one that makes the best messages wins. Only as much is read as that
takes: the head of a stream, and all of anything else.
"""
