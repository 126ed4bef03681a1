"""The addresses of practice and sittings. While a student sits, only those with that `sitting` answer."""

from django.urls import path

from . import staff, student

_SITTING = "course/quizzes/sittings/<slug:sitting>"

urlpatterns = [
    path("course/quizzes/list", student.listing, name="student.quizzes"),
    path(
        "course/quizzes/practice/<slug:assignment>/<str:problem>", student.practise, name="student.practice"
    ),
    path("course/quizzes/math.woff2", student.font, name="student.math_font"),
    path(_SITTING, student.show, name="student.sitting"),
    path(f"{_SITTING}/start", student.start, name="student.start_sitting"),
    path(f"{_SITTING}/answers", student.save, name="student.save_answers"),
    path(f"{_SITTING}/regrade", student.regrade, name="student.sitting_regrade"),
    *staff.routes.patterns(),
]
