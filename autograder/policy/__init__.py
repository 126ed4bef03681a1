"""Results, decisions, lateness, totals and what a student may see. It reads and writes nothing."""
