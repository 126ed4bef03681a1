from autograder.course.fixtures import *  # noqa: F403
