"""The grader and publisher behind the `mlcourse` command."""
