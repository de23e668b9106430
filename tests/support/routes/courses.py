"""Owner and teammate are a team of students, and the operator is the instructor."""

from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from hologen.errors import checked
from hologen.procedures.options import Options
from labsite.accounts.models import User
from labsite.courses import assignments
from labsite.courses.access import get_enrolment
from labsite.courses.courses import create_course
from labsite.courses.people import enrolling
from labsite.courses.work import starting, submitting, working
from labsite.runs.models import Frame
from tests.support.apps.courses import DRAFT
from tests.support.walk import ANYONE, NOBODY, OPERATOR, SIGNED_IN, TEAM, Route

STAFF = OPERATOR
CLASS = TEAM | STAFF


def furnish(world):
    world.course = create_course(world.operator, "Optics")
    teacher = get_enrolment(world.operator, world.course.pk)
    for user in (world.teammate, world.owner):
        world.enrolment = enrolling.enrol(world.operator, world.course, user)
        enrolling.place(world.operator, world.enrolment, team="Red")
    world.assignment = assignments.save(teacher, checked(assignments.Draft, DRAFT))
    working.save_answers(world.enrolment, world.assignment, {1: "212"})
    world.hand_rig.report()
    run = starting.run_part(world.enrolment, world.assignment, 1, world.rig, Options(method="wgs"))
    world.attempt = world.hand_rig.finish(run)
    world.capture = Frame.objects.filter(round__run=run).exclude(preview_sha256="").first()
    world.submission = submitting.hand_in(world.enrolment, world.assignment, [run.pk])
    world.saved_comment = world.assignment.saved_comments.create(
        text="Give the unit of every number, and say which formula of the handout you used.", points=-0.5
    )
    world.platform = world.course.platforms.create(issuer="https://moodle.example.org", title="Optics 201")
    world.other_course = create_course(
        User.objects.create_user("lecturer@example.org", "instructor"), "Other"
    )


def on_the_rig(world):
    return {"rig": world.rig.pk}


def class_time(world):
    start = timezone.now() + timedelta(days=5)
    return on_the_rig(world) | {"start": start, "end": start + timedelta(hours=1)}


COURSE, ASSIGNMENT = "/api/v1/courses/{course.pk}", "/api/v1/assignments/{assignment.pk}"
ROUTES = {
    "GET /courses": SIGNED_IN,
    "GET /join/{course.join_code}": ANYONE,
    "GET /courses/{course.pk}": CLASS,
    "GET /courses/{other_course.pk}": NOBODY,
    "GET /courses/{course.pk}/gradebook": STAFF,
    "GET /courses/{course.pk}/people": STAFF,
    "GET /courses/{course.pk}/assignments/new": STAFF,
    "GET /assignments/{assignment.pk}": CLASS,
    "GET /assignments/{assignment.pk}/edit": STAFF,
    "GET /assignments/{assignment.pk}/marking": STAFF,
    "GET /assignments/{assignment.pk}/board": STAFF,
    "GET /assignments/{assignment.pk}/projector": STAFF,
    "GET /submissions/{submission.pk}": CLASS,
    # These exist only in a lab that has a learning platform.
    "GET /lti/keys": NOBODY,
    "POST /lti/login": NOBODY,
    "POST /lti/launch": NOBODY,
    "GET /lti/link": NOBODY,
    "GET /lti/choose/ticket": NOBODY,
    "GET /lti/chosen/ticket": NOBODY,
    f"GET {COURSE}/platforms": STAFF,
    f"POST {COURSE}/platforms/{{platform.pk}}/roster": Route(STAFF, json={}),
    f"POST {ASSIGNMENT}/platform-link": Route(STAFF, json={"ticket": "expired"}),
    "GET /api/v1/courses": SIGNED_IN,
    "POST /api/v1/courses": Route(OPERATOR, json={"name": "Waves"}),
    "POST /api/v1/courses/join": Route(SIGNED_IN, json=lambda world: {"code": world.course.join_code}),
    "GET /api/v1/courses/due": SIGNED_IN,
    f"GET {COURSE}": CLASS,
    f"POST {COURSE}/archive": Route(STAFF, json={"archived": False}),
    f"GET {COURSE}/gradebook": STAFF,
    f"PATCH {COURSE}": Route(STAFF, json={"name": "Waves"}),
    f"POST {COURSE}/copy": Route(STAFF, json={"name": "Waves"}),
    f"POST {COURSE}/roster": Route(STAFF, form=lambda _: {"file": SimpleUploadedFile("r", b"a@example.org")}),
    f"GET {COURSE}/people": STAFF,
    f"POST {COURSE}/people": Route(STAFF, json={"email": "a@example.org"}),
    f"PATCH {COURSE}/people/{{enrolment.pk}}": Route(STAFF, json={"role": "assistant"}),
    f"DELETE {COURSE}/people/{{enrolment.pk}}": STAFF,
    f"POST {COURSE}/people/{{enrolment.pk}}/link": STAFF,
    f"PATCH {COURSE}/teams/{{enrolment.team_id}}": Route(STAFF, json={"name": "Crimson"}),
    f"POST {COURSE}/class-time": Route(STAFF, json=class_time),
    f"GET {COURSE}/assignments": CLASS,
    f"POST {COURSE}/assignments": Route(STAFF, json=DRAFT | {"title": "Another"}),
    f"POST {COURSE}/labs": Route(STAFF, json={"lab": "depth"}),
    f"POST {COURSE}/handout": Route(STAFF, json={"markdown": "$x$"}),
    f"GET {COURSE}/marks/canvas.csv": STAFF,
    f"GET {ASSIGNMENT}": CLASS,
    f"PUT {ASSIGNMENT}": Route(STAFF, json=DRAFT),
    f"PATCH {ASSIGNMENT}": Route(STAFF, json={"published": False}),
    f"DELETE {ASSIGNMENT}": STAFF,
    f"GET {ASSIGNMENT}/source": STAFF,
    f"PUT {ASSIGNMENT}/extensions/{{enrolment.team_id}}": Route(STAFF, json={"extra_attempts": 1}),
    f"PATCH {ASSIGNMENT}/extensions/{{enrolment.team_id}}": Route(STAFF, json={"extra_attempts": 1}),
    f"GET {ASSIGNMENT}/work": CLASS,
    f"PATCH {ASSIGNMENT}/work": Route(CLASS, json={"answers": {}}),
    f"POST {ASSIGNMENT}/parts/1/design": CLASS,
    f"POST {ASSIGNMENT}/parts/1/runs": Route(CLASS, json=on_the_rig),
    f"POST {ASSIGNMENT}/parts/1/solution": Route(STAFF, json=on_the_rig),
    f"GET {ASSIGNMENT}/board": STAFF,
    f"POST {ASSIGNMENT}/submission": Route(CLASS, json={}),
    f"GET {ASSIGNMENT}/saved-comments": STAFF,
    f"POST {ASSIGNMENT}/saved-comments": Route(STAFF, json={"text": "Well argued."}),
    f"PATCH {ASSIGNMENT}/saved-comments/{{saved_comment.pk}}": Route(STAFF, json={"points": -1}),
    f"DELETE {ASSIGNMENT}/saved-comments/{{saved_comment.pk}}": STAFF,
    f"POST {ASSIGNMENT}/release": Route(STAFF, json={}),
    "GET /api/v1/submissions/{submission.pk}": CLASS,
    "PUT /api/v1/submissions/{submission.pk}/mark": Route(STAFF, json={}),
    "PATCH /api/v1/submissions/{submission.pk}/mark": Route(STAFF, json={"comment": "Good"}),
    "POST /api/v1/submissions/{submission.pk}/reopen": Route(STAFF, json={}),
    "GET /api/v1/runs/{attempt.pk}/frames/{capture.pk}.png": CLASS,
}
