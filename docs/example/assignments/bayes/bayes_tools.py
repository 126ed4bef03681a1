"""Loads the penguins."""

from autograder.checkkit import read_frame


def load_penguins():
    """Returns four measurements of each bird as a frame, and its species as a series."""
    table = read_frame("penguins", __file__)
    return table[["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]], table["species"]
