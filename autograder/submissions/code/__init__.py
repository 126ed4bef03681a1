"""Chooses a student's module, helpers and answers among their files."""
