"""The secret, the Host header, forged requests and paths, tried on the app in this process."""

import re

import pytest

from autograder.errors import CourseError
from autograder.web.staff.access import Access
from autograder.web.staff.app import create_app
from autograder.web.staff.desk import key_of
from autograder.web.staff.server import open_term


def test_every_route_refuses_a_request_without_the_secret(app):
    client = app.test_client()
    addresses = [re.sub(r"<int:\w+>|<[\w:]+>", "1", rule.rule) for rule in app.url_map.iter_rules()]
    for address in [*addresses, "/a/toy", "/static/app.js", "/nowhere", "/?token=", "/?token=é"]:
        for method in ("GET", "POST", "OPTIONS"):
            response = client.open(address, method=method)
            assert response.status_code == 403 and "Set-Cookie" not in response.headers, address


def test_a_foreign_host_is_refused_even_with_the_secret_unless_it_is_the_proxys(app):
    proxied = Access(public_url="https://marks.example")
    for access, host, status in (
        (Access(), "localhost:9000", 200),  # the near end of a tunnel
        (Access(), "marks.example", 400),
        (proxied, "marks.example", 200),
        (proxied, "localhost.other.example", 400),
    ):
        client = create_app(app.extensions["term"], access).test_client()
        assert client.get(access.address(""), headers={"Host": host}).status_code == status


def test_a_request_forged_from_another_page_changes_nothing(ada, book):
    address, token = f"/a/toy/students/{key_of('ann')}/decide/excuse", ada.access.form_token
    for given, headers in (
        ("", {}),
        (token, {"Origin": "http://localhost:9000"}),
        (token, {"Origin": "null"}),
        (token, {"Sec-Fetch-Site": "cross-site"}),
    ):
        response = ada.client.post(address, data={"form_token": given, "attempt": 1}, headers=headers)
        assert response.status_code == 403
    assert ada.client.get(address).status_code == 405 and not book.grade("ann").excused
    assert (
        ada.client.get("/", headers={"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}).status_code
        == 403
    )
    assert "default-src 'none'" in ada.client.get("/").headers["Content-Security-Policy"]


def test_no_address_or_link_leaves_the_terms_folder(ada, folder):
    file = f"/a/toy/students/{key_of('ann')}/attempts/1"
    for address in (
        "/a/../",
        "/a/toy/export/..%2F..%2Froster.csv",
        "/static/../app.py",
        f"{file}/9/download",
    ):
        assert ada.client.get(address).status_code == 404
    (other := folder / "other").mkdir()
    (other / "toy").symlink_to(folder / "term" / "toy")
    with pytest.raises(CourseError, match="links out of the term's folder"):
        open_term(other, folder / "course")
    with pytest.raises(CourseError, match="holds no grades"):
        open_term(folder / "download", folder / "course")
