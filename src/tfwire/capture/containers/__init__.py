"""What holds other inputs: compression, and formats that are no message at all."""
