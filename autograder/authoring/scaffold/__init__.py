"""An instructor's own course: starting it, moving it to a new term, and taking in a later release."""
