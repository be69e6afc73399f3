"""What holds messages or other inputs: compression, HTTP and packets."""
