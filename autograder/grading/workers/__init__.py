"""Grades many submissions, on this machine or a cluster."""
