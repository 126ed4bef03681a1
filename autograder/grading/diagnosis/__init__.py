"""Explains a failed question. It changes no score."""
