"""What a checked launch does to the term."""

from ...db import models
from ...errors import CourseError
from ...lms.lti.launch import Launch
from ...lms.lti.platform import origin
from ...text import printable
from ..term import Term
from .platforms import LtiCourse, LtiPlatform
from .roster import admit

# Posts are recorded under the names that sheets and Canvas's API use, so each knows the others' values.
_PRODUCTS = {
    "canvas": "canvas",
    "moodle": "moodle",
    "desire2learn": "brightspace",
    "blackboardlearn": "blackboard",
}


def course_of(term: Term, platform: LtiPlatform, launch: Launch) -> LtiCourse:
    """Returns the linked course that a launch is from, or raises `CourseError`.

    An instructor's launch from any other course lists that one on the set-up page.
    """
    where = {"platform": platform, "deployment_id": launch.deployment_id, "context_id": launch.context.id}
    is_instructor = launch.who.role == "instructor"
    with term.database.transaction():
        course = LtiCourse.objects.filter(**where).first() or LtiCourse(**where)
        if course.linked or is_instructor:
            _describe(course, launch)
            course.save()
    if not course.linked:
        raise CourseError(
            "This LMS course is not linked to the site's term. "
            + ("To link it, open the site's LMS page." if is_instructor else "Tell its instructor.")
        )
    return course


def _describe(course: LtiCourse, launch: Launch) -> None:
    """Keeps what a launch says of its course. Not every kind of launch names the services."""
    members_url, line_items_url = launch.roster.context_memberships_url, launch.grades.lineitems
    for url in filter(None, (members_url, line_items_url, launch.grades.lineitem)):
        origin(url)
    course.title = printable(launch.context.title or launch.context.id)[:200]
    course.members_url = members_url or course.members_url
    course.line_items_url = line_items_url or course.line_items_url
    course.scopes = sorted({*course.scopes, *launch.grades.scope})
    if not course.linked:
        course.launched_by = launch.who.name
        course.lms = _PRODUCTS.get((launch.product.product_family_code or "").lower(), "lti")


def enter(term: Term, course: LtiCourse, launch: Launch) -> models.User:
    """Returns the account of whoever launched, and notes the grade column of the link that they clicked."""
    name, url = launch.assignment, launch.grades.lineitem
    if url and name in term.course.config.assignments:
        with term.database.transaction():
            column = models.LtiColumn.objects.filter(name=name).first() or models.LtiColumn(name=name)
            if not column.url:
                column.course, column.url, column.stamp = course, url, ""
                column.save()
    return admit(term, course.platform.issuer, launch.who)
