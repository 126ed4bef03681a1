"""Runs in the student's process. Student code can change any of it, so nothing it says is believed."""
