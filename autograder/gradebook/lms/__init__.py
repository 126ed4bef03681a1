"""Returns grades and feedback to an LMS."""
