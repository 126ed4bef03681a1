"""The sheets in which staff type decisions and scores."""
