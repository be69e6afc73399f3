"""All that the binary codec needs, with `wire` and `errors`: one folder to copy."""
