"""tests/pictures/scenes/instructor.py follows the steps in the browser."""

from labsite.courses.people.rosters import parse_roster


def prepare(reader):
    def read(path):
        students = parse_roster(path.read_bytes()).students
        assert [each.name for each in students] == ["Ada Lind", "Ben Okoro", "Chen Wei"]

    reader.reads("ada@example.edu", read)
