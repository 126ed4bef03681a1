"""Runs one assignment's checks on any code, in the sandbox and against the reference."""
