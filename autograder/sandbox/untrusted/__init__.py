"""The zygote, and the confinement that each fork of it enters. It never loads a check or a reference."""
