import zipfile
from pathlib import Path

import yaml

from autograder.bundle.build import build_bundle
from autograder.course import Course
from autograder.course.model import SHIPPED_SEED


def test_a_bundle_has_the_courses_own_seed_and_never_the_published_one(tmp_path, monkeypatch):
    def seed(variable):
        monkeypatch.setenv("MLCOURSE_SEED", variable)
        pca = Course.open(Path(__file__).parents[2]).assignment("pca")
        with zipfile.ZipFile(build_bundle(pca, tmp_path)) as bundle:
            return yaml.safe_load(bundle.read("files/_mlcourse/course/grading.yml"))["seed"]

    assert len({SHIPPED_SEED, seed(""), seed(SHIPPED_SEED)}) == 3
    assert seed("ours") == "ours"
