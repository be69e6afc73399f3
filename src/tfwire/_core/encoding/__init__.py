"""Messages to bytes. A field that is still lazy is written back as the bytes that it came in.

`writers` can write anything, and holds every rule. `names`, `jobs`, `frames` and `ids` are direct
paths in front of it, for a few of TensorFlow's shapes.
"""
