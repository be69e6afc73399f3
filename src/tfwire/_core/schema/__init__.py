"""What messages are: kinds of value, descriptors, classes, and finding a class by name."""
