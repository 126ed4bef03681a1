import pytest

from autograder.lms.lti import client
from tests.lms.lti.mock_platform import MockPlatform


@pytest.fixture
def lms(request, monkeypatch):
    monkeypatch.setattr(client, "PAUSE", 0)
    with MockPlatform(getattr(request, "param", "canvas")) as platform:
        yield platform
