"""What the text format and JSON share."""
