"""The verbs: hand in, grade, decide, import and export. Nothing else writes to a term."""
