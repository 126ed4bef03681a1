import shutil
from pathlib import Path

import pytest


@pytest.fixture
def written(tmp_path):
    """A fresh copy of what the first release wrote."""
    shutil.unpack_archive(Path(__file__).with_name("written.zip"), tmp_path / "written")
    return tmp_path / "written"
