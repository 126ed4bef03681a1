"""The course as instructors write it: `grading.yml`, solutions, stubs and known mistakes."""

from .model import Assignment, Course
from .variants import alternative, fake, harmless, mistake

__all__ = ["Assignment", "Course", "alternative", "fake", "harmless", "mistake"]
