"""Reading bytes with no schema."""
