"""The task queue on the term's database, and the workers that empty it."""
