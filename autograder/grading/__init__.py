"""Grades one submission, and keeps the result."""
