"""Makes and marks questions. It stores nothing."""
