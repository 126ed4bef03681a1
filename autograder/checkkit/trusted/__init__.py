"""Runs beside the checks and reaches verdicts. Student code never runs in this process."""
