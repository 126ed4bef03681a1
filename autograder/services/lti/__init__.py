"""The term's link to an LMS course by LTI 1.3: set-up, launches, the roster and grades."""
