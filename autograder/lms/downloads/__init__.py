"""Finds each student's attempts in a download, with one reader for each LMS."""
