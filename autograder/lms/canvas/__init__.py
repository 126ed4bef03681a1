"""Pulls submissions from Canvas, and pushes grades and feedback to it, through its API."""
