"""An LMS's downloads, sheets and API. It stores nothing."""
