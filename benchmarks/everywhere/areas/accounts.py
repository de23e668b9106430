"""Usually 50 people in 5 groups, 200 notices and 2,000 entries in the audit log."""

from benchmarks.everywhere.features import command
from benchmarks.everywhere.world import copies
from labsite.accounts.models import AuditEntry, Group, Notice


def grow(world):
    people = ({"email": f"person{number}@example.org"} for number in range(50 * world.scale))
    world.people = copies(world.outsider, people)
    world.group.members.add(*world.people[::5])
    for first in range(0, len(world.people), 10):
        Group.objects.create(name=f"Group {first}").members.set(world.people[first : first + 10])
    Notice.objects.bulk_create(Notice(user=world.owner, subject="News") for _ in range(200 * world.scale))
    copies(AuditEntry.objects.first(), ({"actor": person} for person in 40 * world.people))


FEATURES = [command("hololab adduser newcomer@example.org --token")]
