"""Usually 30 students, who have each run and submitted one of 5 assignments."""

from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.everywhere.areas.runs import run_copies
from benchmarks.everywhere.features import request
from benchmarks.everywhere.world import copies
from labsite.courses import enrolling


def grow(world):
    students = world.people[: 30 * world.scale]
    teams = [enrolling.enrol(world.operator, world.course, student).team for student in students]
    titles = (f"Week {number}" for number in range(5 * world.scale - 1))
    keys = type(world.assignment)._meta.get_field("lti_key")
    copies(world.assignment, ({"title": title, "lti_key": keys.get_default()} for title in titles))
    work = world.submission.work
    works = copies(work, ({"team": team} for team in teams))
    runs = run_copies(world.attempt, ({"owner": student} for student in students), parts=True)
    copies(work.attempts.get(), ({"work": work, "run": run} for work, run in zip(works, runs, strict=True)))
    submissions = copies(world.submission, ({"work": work} for work in works))
    pairs = zip(submissions, runs, strict=True)
    copies(world.submission.runs.get(), ({"submission": submission, "run": run} for submission, run in pairs))
    for submission, student in zip(submissions, students, strict=True):
        submission.members.add(student)


def roster(world):
    lines = (f"Student {number},student{number}@example.edu\n" for number in range(30 * world.scale))
    return {"file": SimpleUploadedFile("roster.csv", "".join(["Name,Email\n", *lines]).encode())}


FEATURES = [request("POST /api/v1/courses/{course.pk}/roster", "operator", form=roster)]
