"""Every route, with every object's id, as each role, signed out, and as a student who has dropped."""

import hashlib
import re
from itertools import product

from django.urls import URLResolver, get_resolver

from autograder.db import models
from autograder.policy.decisions import Mark
from autograder.services.decide import decide
from autograder.services.site.credentials import new_token
from autograder.services.site.members import set_dropped
from autograder.web.auth.roles import Role
from autograder.web.staff.keys import key_of
from tests.campus import JSON

OPEN = ("static/", "health", "sign-in", "sign-out", "forgot", "welcome/", "lti/", "sso/")
STUDENTS = ("course/", "account", "api/")
PHOTO = b"not a picture"


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern.callback


def addresses(route, people):
    values = {
        "assignment": ["hw1"],
        "question": ["why"],
        "person": people,
        "key:key": [key_of("ada"), key_of("ben")],
        "slug:key": [hashlib.sha256(PHOTO).hexdigest()],
    }
    parts = re.split(r"<(.*?)>", route)
    choices = [
        values.get(part, values.get(part.split(":")[-1], [0, 1, 2] if part.startswith("int:") else ["zip"]))
        if place % 2
        else [part]
        for place, part in enumerate(parts)
    ]
    return ["/" + "".join(map(str, chosen)) for chosen in product(*choices)]


def test_nobody_reaches_a_route_above_their_role_or_another_students_work(open_campus):
    campus = open_campus(written=True, students=("ada", "ben", "gone"))
    for role in ("marker", "ta", "instructor"):
        campus.enrol(role, role=role)
    for percent in (10, 20):
        files = {
            "hw1.py": campus.school.source(percent),
            "answers.md": "## why\nPRIVATE",
            "PRIVATE.png": PHOTO,
        }
        campus.hand_in("ada", files=files)
    campus.hand_in("ben"), campus.hand_in("gone"), campus.work()
    decide(campus.term.book("hw1"), "ada", Mark("why", points=1), campus.people["ta"].user)
    campus.release()
    campus.post("ada", "/course/hw1/regrade", question="why", text="PRIVATE")
    assert models.RegradeRequest.objects.count() == 1
    set_dropped(campus.term, campus.people["gone"], True, "test")
    people = [row.pk for row in campus.people.values()]
    roles = {
        None: Role.PUBLIC,
        "gone": Role.PUBLIC,
        "ben": Role.STUDENT,
        "marker": Role.MARKER,
        "ta": Role.TA,
    }
    tokens = {id: new_token(campus.term, campus.people[id].user) for id in roles if id}
    revision, seen = campus.term.revision, 0
    for route, view in dict(routes()).items():
        if route.startswith(OPEN) and view.role is Role.PUBLIC:
            continue
        assert view.role >= (Role.STUDENT if route.startswith(STUDENTS) else Role.MARKER), route
        for (id, role), address in product(roles.items(), addresses(route, people)):
            client, headers = campus.client(id), JSON | {"Authorization": f"Bearer {tokens.get(id, '')}"}
            if role < view.role and (id, address) != ("ben", "/"):
                statuses = {ask(address, headers=headers).status_code for ask in (client.get, client.post)}
                assert statuses <= {401, 403}, (id, address)
            elif id == "ben":
                response, seen = client.get(address, headers=headers), seen + 1
                assert response.status_code < 500 and not re.search(b"PRIVATE|Sampleada", response.getvalue())
                assert response.status_code in (404, 405) or not re.search(r"(attempts|hw1)/2", address), (
                    address
                )
    assert seen > 30 and campus.term.revision == revision
    assert [campus.get(id, "/a/hw1/regrades/1").status_code for id in ("marker", "ta", "instructor")] == [
        404,
        200,
        200,
    ]


def test_a_ta_cannot_become_more_and_staff_only_look_as_a_student(campus):
    campus.enrol("ta", role="ta"), campus.enrol("prof", role="instructor")
    ada, ta, prof = (campus.people[id].pk for id in ("ada", "ta", "prof"))
    for address, data in (
        (f"/people/{prof}/link", {}),
        (f"/people/{ta}/role", {"role": "instructor"}),
        ("/people/invite", {"id": "friend", "role": "instructor"}),
    ):
        assert campus.post("ta", address, **data).status_code == 403
    assert campus.post("ta", "/people/invite", id="prof", role="student").status_code == 400
    links = campus.post("ta", f"/people/{ada}/link").json()["go"]
    assert "/welcome/" in campus.get("ta", links).text and campus.get("prof", links).status_code == 404

    campus.hand_in("ada", 50), campus.work()
    assert "as <bdi>Sampleada" in campus.get("ta", f"/view-as/{ada}").text
    page = campus.get("ta", "/course/hw1/attempts/1").text
    assert "A public check" in page and "HIDDEN" not in page
    assert campus.hand_in("ta").status_code == campus.post("ta", "/course/hw1/group").status_code == 403

    assert campus.post("prof", f"/people/{ada}/role", role="ta").status_code == 400  # she has work
    campus.post("prof", f"/people/{campus.people['ben'].pk}/role", role="marker")
    campus.post("prof", f"/people/{ta}/role", role="former")
    assert list(campus.scores()) == ["ada", "cy"] and campus.get("prof", "/term").status_code == 200
    assert [campus.client(id).get("/regrades").status_code for id in ("ben", "ta")] == [200, 403]
