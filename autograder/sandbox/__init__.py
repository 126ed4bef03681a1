"""Starts processes for student code, as confined as this machine allows.

This file imports nothing, so that the zygote loads none of the course.
"""
