"""`mlcourse demo`: a synthetic class, taken from the download to the gradebook."""
