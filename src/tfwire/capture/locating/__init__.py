"""What a path is, and every file that reading it will open."""
