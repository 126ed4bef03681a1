"""`mlcourse serve`: the web app for the work that needs a person."""
