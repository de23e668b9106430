import re

import pytest

from tests.limits.attempts import Visitor
from tests.limits.cases import CHEAP


@pytest.fixture(scope="module")
def visitor(lab, tmp_path_factory):
    return Visitor(lab, tmp_path_factory.mktemp("limits"))


@pytest.mark.parametrize("case", CHEAP, ids=lambda case: case.name)
def test_an_input_just_past_a_limit_is_refused_by_name_and_changes_nothing(visitor, case):
    before = visitor.belongings()
    answer = case.send(visitor, case.make(case.limit + 1))
    assert answer.outcome == "refused", answer.words
    assert re.search(case.refusal, answer.words), answer.words
    assert visitor.belongings() == before
