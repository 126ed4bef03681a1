"""The verbs of the course's site: enrolling, opening assignments, handing in and asking for regrades."""
