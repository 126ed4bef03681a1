"""Grades a class: shares the work out, resumes, and writes the output folder."""
