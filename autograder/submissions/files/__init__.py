"""Opens folders and archives that nobody has vouched for, within limits."""
