from django.urls import path

from labsite.courses import staff_views, views
from labsite.courses.lti import views as lti

app_name = "courses"
urlpatterns = [
    path("courses", views.course_list, name="list"),
    path("join/<slug:code>", views.join, name="join"),
    path("courses/<int:course_id>", views.course_page, name="course"),
    path("courses/<int:course_id>/gradebook", staff_views.gradebook, name="gradebook"),
    path("courses/<int:course_id>/people", staff_views.people, name="people"),
    path("courses/<int:course_id>/assignments/new", staff_views.new_assignment, name="new-assignment"),
    path("assignments/<int:assignment_id>", views.assignment_page, name="assignment"),
    path("assignments/<int:assignment_id>/edit", staff_views.edit_assignment, name="edit"),
    path("assignments/<int:assignment_id>/marking", staff_views.marking, name="marking"),
    path("assignments/<int:assignment_id>/board", staff_views.live_board, name="board"),
    path("assignments/<int:assignment_id>/projector", staff_views.projector, name="projector"),
    path("submissions/<int:submission_id>", views.submission_page, name="submission"),
    path("lti/keys", lti.keys, name="lti-keys"),
    path("lti/login", lti.login, name="lti-login"),
    path("lti/launch", lti.launch, name="lti-launch"),
    path("lti/link", lti.link, name="lti-link"),
    path("lti/choose/<slug:ticket>", lti.choose, name="lti-choose"),
    path("lti/chosen/<slug:ticket>", lti.chosen, name="lti-chosen"),
]
