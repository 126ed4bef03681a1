"""All that is kept in an output folder, and the only code that knows its layout."""
