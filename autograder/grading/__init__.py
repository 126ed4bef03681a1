"""Takes one submission through every question, and has otter score it."""
