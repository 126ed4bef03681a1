"""The site that `mlcourse serve` starts."""
