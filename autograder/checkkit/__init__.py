"""What checks are written with and run by. Handouts carry a copy, so it imports nothing above itself."""

from .tables import read_table

__all__ = ["read_table"]
