"""From an LMS download to each student's code."""
