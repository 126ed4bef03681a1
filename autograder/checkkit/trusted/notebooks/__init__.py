"""Runs an imported notebook's tests here, on values and objects from the student's process."""
