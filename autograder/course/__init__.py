"""The course as instructors write it: `grading.yml`, solutions, stubs and known mistakes."""

from .model import Assignment, Course
from .variants import fake, mistake

__all__ = ["Assignment", "Course", "fake", "mistake"]
