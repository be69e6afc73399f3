"""Bytes to messages.

`loop` reads nearly everything, by the table in a `plan`. Where it falls back, `validating` reads
the same bytes, and gives the values or the error. `jobs`, `frames`, `ids` and `maps` are fast paths
for a few of TensorFlow's shapes. `laziness` leaves some lists as bytes once `checker` has passed
them, and `materializing` builds those when they are asked for.
"""
