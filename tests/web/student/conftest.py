from functools import partial

import pytest

from tests.campus import Campus


@pytest.fixture
def open_campus(school, monkeypatch):
    return partial(Campus, school, monkeypatch)


@pytest.fixture
def campus(open_campus):
    return open_campus()
