from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from threading import Barrier

import pytest

from tests.support.lab import MANAGE, Lab, Person, running, wait_for
from tests.support.processes.ports import free_port
from tests.support.processes.services import listens, postgres_server

PEOPLE, SLOTS = 20, 3
FURNISH = f"""
from labsite.accounts.auth.tokens import issue_token
from labsite.core.database import migrate
from labsite.serving.embedded import simulated_rig
migrate()
print(simulated_rig().pk)
for number in range({PEOPLE}):
    print(issue_token(User.objects.create_user(f"person{{number}}@example.org"), "test"))
"""


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_twenty_requests_for_one_slot_from_two_processes_give_one_booking(database, tmp_path):
    with ExitStack() as stack:
        services = {"DATABASE_URL": stack.enter_context(postgres_server())} if database != "SQLite" else {}
        lab, ports = Lab.at(tmp_path, **services), [free_port(), free_port()]
        rig, *tokens = lab.manage("shell", "-v0", "-c", FURNISH).split()
        for port in ports:
            stack.enter_context(
                running([*MANAGE, "serve", "--port", str(port)], tmp_path / f"{port}.log", env=lab.env)
            )
        wait_for(lambda: all(map(listens, ports)), "both servers")
        people = [Person(f"http://127.0.0.1:{ports[i % 2]}", "", "", token) for i, token in enumerate(tokens)]
        together, now = Barrier(PEOPLE), datetime.now(UTC)

        def ask(person, hour):
            start, end = ((now + timedelta(hours=hours)).isoformat() for hours in (hour, hour + 1))
            together.wait()
            return person.call("bookings", {"rig": int(rig), "start": start, "end": end})[0]

        with ThreadPoolExecutor(PEOPLE) as threads:
            for hour in range(SLOTS):
                assert sorted(threads.map(ask, people, [hour] * PEOPLE)) == [200] + [409] * (PEOPLE - 1)
        assert sum(person.api("bookings")["count"] for person in people) == SLOTS
