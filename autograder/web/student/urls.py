"""The addresses of the students' pages. A number in one counts the student's own attempts or files."""

from django.urls import path

from . import api, assignments, attempts

_ASSIGNMENT = "course/<slug:assignment>"
_ATTEMPT = f"{_ASSIGNMENT}/attempts/<int:number>"

urlpatterns = [
    path("course/", assignments.home, name="student.home"),
    path("view-as/<int:person>", assignments.view_as, name="student.view_as"),
    path("view-as/staff", assignments.stop_viewing, name="student.stop_viewing"),
    path(f"{_ASSIGNMENT}/", assignments.show, name="student.assignment"),
    path(f"{_ASSIGNMENT}/handout.<slug:kind>", assignments.handout, name="student.handout"),
    path(f"{_ASSIGNMENT}/group", assignments.group, name="student.group"),
    path(f"{_ASSIGNMENT}/regrade", assignments.ask_for_regrade, name="student.regrade"),
    path(f"{_ASSIGNMENT}/hand-in", attempts.receive, name="student.hand_in"),
    path(_ATTEMPT, attempts.show, name="student.attempt"),
    path(f"{_ATTEMPT}/feedback", attempts.feedback, name="student.feedback"),
    path(f"{_ATTEMPT}/files/<int:index>", attempts.file, name="student.file"),
    path(f"{_ATTEMPT}/pages", attempts.assign_pages, name="student.pages"),
    path(f"{_ATTEMPT}/pages/<slug:key>/<int:index>.png", attempts.picture, name="student.picture"),
    path("api/hand-in/<slug:assignment>", api.hand_in, name="api.hand_in"),
    path("api/hand-in/<slug:assignment>/<int:number>", api.result, name="api.result"),
]
