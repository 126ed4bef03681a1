"""The one error that staff are shown without a traceback."""


class CourseError(Exception):
    """Something staff can fix. The message names the place and the fix."""
