"""Single sign-on against npm's oidc-provider, in a browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from autograder.lms.matching import Person
from autograder.services.site.members import enrol
from autograder.services.site.opening import open_or_start

pytestmark = [pytest.mark.platforms, pytest.mark.browser]


def test_only_the_roster_gets_in(installed, start, address, serve, new_page, tmp_path, toy_root):
    enrol(open_or_start(tmp_path / "term", toy_root), [Person(["s1", "ada@example.edu"], "Synthetic Ada")])
    serve(
        MLCOURSE_OIDC_ISSUER=start(
            "node", Path(__file__).with_name("provider.mjs"), installed / "oidc", address
        ),
        MLCOURSE_OIDC_CLIENT_ID="mlcourse",
        MLCOURSE_OIDC_CLIENT_SECRET="synthetic",
        MLCOURSE_PASSWORDS="off",
    )
    for name, sees in (("stranger", "not on this course's roster"), ("ada", "Synthetic Ada")):
        page = new_page()
        page.goto("/account")
        expect(page.locator("[type=password]")).to_have_count(0)
        page.get_by_text("Use your institution's account").click()
        page.fill("[name=login]", name)
        page.fill("[name=password]", "any")
        page.get_by_role("button", name="Sign-in").click()
        page.get_by_role("button", name="Continue").click()
        expect(page.locator("main")).to_contain_text(sees)
    assert page.url == f"{address}/account"
