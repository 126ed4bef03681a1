"""The students' pages. They get what `services.site` discloses, and never a result."""
