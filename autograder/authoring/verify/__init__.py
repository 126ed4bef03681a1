"""Proves an assignment's checks by grading answers whose worth is known."""
