"""What a path is, and every file that reading it will open. No other code looks at paths."""
