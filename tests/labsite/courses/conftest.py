import pytest

from tests.support.apps.courses import Classroom


@pytest.fixture
def room(db):
    return Classroom.new()


@pytest.fixture
def bench_room(hand_rig):
    return Classroom.new(hand_rig)
