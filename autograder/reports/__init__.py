"""Views of results: for a student, for Gradescope and for staff."""
