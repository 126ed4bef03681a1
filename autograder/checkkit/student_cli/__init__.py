"""The student's own tools: `check.py` and pytest in a handout."""
