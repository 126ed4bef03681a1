"""Questions on a student's own code, with answers found by running it."""
