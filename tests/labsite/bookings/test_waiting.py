from datetime import time

import pytest

from hologen.errors import InputError
from labsite.accounts.models import User
from labsite.bookings.changes import changing, moving, wait_list
from labsite.bookings.models import Wish
from tests.support.bookings import at, call, slot


def offers(desk, user):
    return [(start, end) for holder, start, end in desk.standing() if holder == user]


@pytest.mark.parametrize(
    ("answer", "in_the_end"),
    [(changing.accept, [(10, 10.25), (10.25, 14)]), (changing.cancel, [(10.25, 14)])],
)
def test_a_waiter_who_is_offered_a_quarter_of_an_hour_keeps_their_place_for_the_rest(
    desk, member, outsider, answer, in_the_end
):
    booking, second = desk.book(member, 10, 14), User.objects.create_user("second@example.org")
    for user in (outsider, second):
        wait_list.join(user, desk.rig, at(10), at(14))
    moving.move(member, booking, at(10.25))
    assert offers(desk, outsider) == [(10, 10.25)]
    answer(outsider, outsider.bookings.get())
    changing.cancel(member, booking)
    assert offers(desk, outsider) == in_the_end


def test_what_every_waiter_has_passed_on_is_free_and_is_not_offered_round_again(
    desk, member, outsider, operator
):
    booking = desk.book(member, 10, 14)
    for user in (outsider, operator):
        wait_list.join(user, desk.rig, at(10), at(14))
    moving.move(member, booking, at(11))
    for user in (outsider, operator):
        changing.cancel(user, user.bookings.get())
    assert (desk.standing(), Wish.objects.count()) == ([(member, 11, 14)], 2)
    changing.cancel(member, booking)
    assert (offers(desk, outsider), Wish.objects.get().user) == ([(10, 14)], operator)


@pytest.mark.parametrize(
    ("rules", "wish", "offered"),
    [
        ({"longest_h": 3}, (10, 18), (10, 13)),
        ({"person_quota_h": 2.5}, (10, 18), (10, 11.5)),
        ({"opens": time(12), "closes": time(17)}, (10, 18), (12, 17)),
        ({"opens": time(8), "closes": time(12)}, (10, 40), (32, 36)),
        ({"person_quota_h": 1}, (166, 172), (168, 169)),
    ],
)
def test_a_waiter_is_offered_as_much_as_the_rules_allow(desk, outsider, operator, rules, wish, offered):
    desk.book(outsider, 1, 2)
    desk.rules(**rules)
    booking = desk.book(operator, *wish)
    wait_list.join(outsider, desk.rig, *map(at, wish))
    changing.cancel(operator, booking)
    assert offers(desk, outsider)[1:] == [offered]
    changing.accept(outsider, outsider.bookings.last())


@pytest.mark.parametrize(
    ("rules", "rule"), [({"shortest_min": 90}, "shortest"), ({"opens": time(12)}, "opening_hours")]
)
def test_nobody_waits_for_what_could_never_be_offered(desk, member, outsider, rules, rule):
    desk.book(member, 10, 11)
    desk.rules(**rules)
    assert call(outsider, "post", "wait-list", {"rig": desk.rig.pk, **slot(10, 11)}).json()["rule"] == rule


def test_nobody_waits_behind_only_their_own_booking(desk, member, outsider):
    desk.book(member, 10, 11)
    desk.book(outsider, 11, 12)
    assert [desk.post(member, 10, end).json()["own"] for end in (11, 12)] == [True, False]
    with pytest.raises(InputError, match="by your own booking"):
        wait_list.join(member, desk.rig, at(9), at(11))
    assert wait_list.join(member, desk.rig, at(10), at(12)).place == 1
