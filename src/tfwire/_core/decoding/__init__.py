"""Bytes to messages.

`loop` reads nearly everything, by the table in a `plan`. Where it gives up, `careful` reads the
same bytes, and gives the values or the error. `jobs`, `frames`, `ids` and `maps` are direct paths
for a few of TensorFlow's shapes. `waiting` leaves some lists as bytes once `checker` has passed
them, and `unread` builds those when they are asked for.
"""
