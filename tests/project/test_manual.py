"""The manual says what the code does."""

import doctest

import numpy as np
import pytest

from docs import reference

PUBLIC = [*reference.API, *reference.MARKS]


@pytest.mark.parametrize("member", PUBLIC, ids=lambda member: member.__name__)
def test_the_example_of_a_public_name_runs(member):
    names = {other.__name__: other for other in PUBLIC} | {"np": np, "__file__": __file__}
    example = doctest.DocTestParser().get_doctest(member.__doc__, names, member.__name__, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert tried and not failed
