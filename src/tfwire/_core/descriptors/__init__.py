"""What messages are: kinds of value, descriptors, and finding a class by name."""
