import csv
import io

import pytest

from labsite.accounts.models import User
from labsite.bookings import changing, maintenance
from labsite.bookings.models import Booking, State
from labsite.runs.models import Round
from tests.support.bookings import at, call, group_of
from tests.support.people import signed_in

MONDAY = {"first": "2027-03-01", "last": "2027-03-01"}


def use(operator, by, *columns, **period):
    rows = call(operator, "get", "usage", {"by": by, **period}).json()["items"]
    return {row["name"]: tuple(row[column] for column in columns) for row in rows}


def test_use_counts_the_hours_inside_the_period_per_rig_person_and_group(desk, member, outsider, operator):
    group = group_of(member)
    desk.book(member, 1, 3, group=group)
    desk.book(member, 23, 26)
    desk.book(outsider, 5, 5.5)
    changing.cancel(outsider, desk.book(outsider, 6, 7))
    Booking.objects.filter(pk=desk.book(outsider, 8, 9).pk).update(state=State.RELEASED)
    maintenance.block(operator, desk.rig, at(10), at(14))
    columns = "bookings", "booked_h", "no_shows", "maintenance_h"
    assert use(operator, "rig", *columns, **MONDAY) == {"Bench": (3, 3.5, 1, 4)}
    assert use(operator, "group", *columns, **MONDAY) == {"Optics": (2, 3, 0, 0)}
    assert use(operator, "person", *columns, **MONDAY) == {
        member.email: (2, 3, 0, 0),
        outsider.email: (1, 0.5, 1, 0),
        operator.email: (0, 0, 0, 4),
    }
    assert use(operator, "rig", "booked_h", first="2027-03-02", last="2027-03-09") == {"Bench": (2,)}


def test_use_counts_a_run_once_and_the_time_of_all_its_rounds(hand_rig, member, operator):
    run = hand_rig.finish(hand_rig.submit(member, feedback=1))
    Round.objects.update(began_at=at(1), ended_at=at(1.25))
    hours = run.rounds.count() / 4
    assert hours >= 0.5
    assert use(operator, "person", "runs", "capturing_h", "simulated_h", **MONDAY) == {
        member.email: (1, hours, hours)
    }


def test_a_name_cannot_carry_a_formula_into_the_csv_file(desk, member, operator):
    User.objects.filter(pk=member.pk).update(name='=1+1, "Ada"')
    desk.book(member, 1, 3)
    text = call(operator, "get", "usage.csv", {"by": "person", **MONDAY}).content.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["name"], float(row["booked_h"])) == ('\'=1+1, "Ada"', 2)


@pytest.mark.parametrize(
    "period", [{"first": "2027-03-02", "last": "2027-03-01"}, {"last": "9999-12-31"}, {"by": "x"}]
)
def test_a_period_that_makes_no_sense_is_refused(operator, period):
    assert call(operator, "get", "usage", period).status_code == 422
    assert "These are the last four weeks" in signed_in(operator).get("/usage", period).text
